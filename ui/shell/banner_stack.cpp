#include "ui/shell/banner_stack.h"

#include "ui/shell/array_page.h"
#include "ui/widgets/banner.h"

#include <QEvent>

namespace tg::ui {

BannerStack::BannerStack(QWidget& host, ArrayPage& page) : QObject(&page), m_host(host), m_page(page) {
    host.installEventFilter(this);
    page.viewArea().installEventFilter(this);
    connect(&page, &ArrayPage::viewChanged, this, &BannerStack::arrange);
    // Once the plot has laid out its axes.
    connect(&page, &ArrayPage::displayChanged, this, &BannerStack::arrange, Qt::QueuedConnection);
}

void BannerStack::add(Banner* banner) {
    banner->setParent(&m_host);
    banner->installEventFilter(this);
    connect(banner, &QObject::destroyed, this, [this, banner] { std::erase(m_shown, banner); });
}

bool BannerStack::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    auto* banner = dynamic_cast<Banner*>(watched);
    if (banner && type == QEvent::ShowToParent && std::ranges::count(m_shown, banner) == 0)
        m_shown.push_back(banner);
    if (banner && type == QEvent::HideToParent)
        std::erase(m_shown, banner);
    if (banner ? type == QEvent::ShowToParent || type == QEvent::HideToParent || type == QEvent::LayoutRequest
               : type == QEvent::Resize || type == QEvent::Show)
        arrange();
    return false;
}

void BannerStack::arrange() {
    if (m_shown.empty())
        return;
    constexpr int gap = 6;
    const int widest = std::min(m_host.width() - 4 * gap, 56 * m_host.fontMetrics().height());
    int floor =
        m_page.isVisible() ? m_page.mapTo(&m_host, QPoint(0, m_page.pictureBottom())).y() : m_host.height();
    for (Banner* banner : m_shown) {
        const int width = std::min(widest, banner->unwrappedWidth());
        const int height = banner->heightForWidth(width);
        floor -= height + gap;
        banner->setGeometry((m_host.width() - width) / 2, std::max(floor, 0), width, height);
        banner->raise();
    }
}

} // namespace tg::ui
