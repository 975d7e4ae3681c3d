#pragma once

#include <QPointer>
#include <QPushButton>

#include <functional>

namespace tg::ui {

/// "Read all 2 GiB"
QString readAllText(int64_t bytes);

/// Says on a canvas that its picture is only a sample, or is missing, and offers to read the rest. The offers
/// of one canvas share a button.
class ReadOffer {
public:
    /// While a part is in sight, only that is offered, as the whole may be far larger.
    enum class Extent { Whole, InSight };

    ReadOffer() = default;
    ~ReadOffer() { withdraw(); }
    ReadOffer(const ReadOffer&) = delete;
    ReadOffer& operator=(const ReadOffer&) = delete;

    void placeOn(QWidget& canvas, Extent extent, std::function<void()> accepted);
    void show(int64_t bytes, bool hasSample);
    void withdraw();
    bool isShown() const { return m_button != nullptr; }

private:
    class Button;

    QWidget* m_canvas = nullptr;
    Extent m_extent = Extent::Whole;
    std::function<void()> m_accepted;
    QPointer<QPushButton> m_button; ///< Null unless it is shown.
    int64_t m_bytes = 0;
    bool m_hasSample = false;
};

} // namespace tg::ui
