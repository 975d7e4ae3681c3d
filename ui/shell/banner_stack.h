#pragma once

#include <QObject>

#include <vector>

namespace tg::ui {

class ArrayPage;
class Banner;

/// Keeps the banners that are in sight at the foot of the picture. A new one goes above the others, so that
/// those stay where they are.
class BannerStack : public QObject {
public:
    /// `host` holds the page, or something else in its place.
    BannerStack(QWidget& host, ArrayPage& page);

    /// The host takes ownership.
    void add(Banner* banner);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void arrange();

    QWidget& m_host;
    ArrayPage& m_page;
    /// The oldest first.
    std::vector<Banner*> m_shown;
};

} // namespace tg::ui
