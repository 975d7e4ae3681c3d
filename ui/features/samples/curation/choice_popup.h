#pragma once

#include <QFrame>

class QLineEdit;
class QListWidget;

namespace tg::ui {

/// A box to type in, above a list of what the text may mean. It deletes itself when it closes.
class ChoicePopup : public QFrame {
public:
    struct Entry {
        QString text;
        std::function<void()> take;
    };
    /// The likeliest first.
    using Offers = std::function<std::vector<Entry>(const QString& typed)>;

    /// A list that is longer is cut, and typing brings the rest.
    static constexpr size_t mostEntries = 200;

    ChoicePopup(const QString& title, const QString& hint, Offers offers, QWidget* parent);

    /// With the middle of its upper edge there, as far as the screen allows.
    void showAt(const QPoint& point);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fill();
    void takeCurrent();

    Offers m_offers;
    std::vector<Entry> m_entries;
    QLineEdit* m_box;
    QListWidget* m_list;
};

/// How well a name fits what was typed: 0 if it is that, then by its case, its start and its middle. Nothing
/// if it does not.
std::optional<int> fitOf(const QString& name, const QString& typed);

} // namespace tg::ui
