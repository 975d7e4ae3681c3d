#include "ui/views/montage/tile_viewport.h"

#include <algorithm>

namespace tg::ui {

void TileViewport::setPage(const MontagePage& page, int64_t comfortable) {
    m_page = page;
    m_comfortable = comfortable;
    layOut();
}

void TileViewport::reset() {
    m_factor.reset();
    m_width.reset();
    m_topTile = 0;
    layOut();
}

void TileViewport::layOut() {
    m_fittingWidth = m_page.widthToShow(m_page.tiles);
    const int64_t columns = m_page.cells.columns;
    // Whole pixels for each cell look best.
    int64_t width =
        columns <= 2 * m_comfortable ? divideUp(m_comfortable, columns) * columns : 2 * m_comfortable;
    if (m_factor)
        width = std::llround(std::min(*m_factor, 1e6) * static_cast<double>(m_fittingWidth));
    else if (m_width)
        width = *m_width;
    else if (3 * m_fittingWidth >= m_comfortable)
        width = m_fittingWidth;
    m_layout = m_page.layOut(std::max(m_fittingWidth, std::min(width, m_page.widthToShow(1))));
}

int64_t TileViewport::top() const {
    const double rows = m_topTile / static_cast<double>(m_layout.columns);
    return std::min<int64_t>(lowestTop(), std::llround(rows * static_cast<double>(m_layout.rowPitch())));
}

void TileViewport::scrollTo(int64_t top) {
    m_topTile = static_cast<double>(std::clamp<int64_t>(top, 0, lowestTop())) /
                static_cast<double>(m_layout.rowPitch()) * static_cast<double>(m_layout.columns);
}

void TileViewport::reveal(int64_t tile) {
    const int64_t itsTop = m_layout.topOf(tile);
    scrollTo(std::min(itsTop - m_layout.caption,
                      std::max(top(), itsTop + m_layout.tile.height - m_page.room.height)));
}

void TileViewport::zoom(double factor, int64_t anchor) {
    const auto middle = [&] { return m_layout.topOf(anchor) + m_layout.tile.height / 2; };
    const int64_t onScreen = middle() - top();
    const double width = static_cast<double>(m_layout.tile.width) * factor;
    m_factor.reset();
    m_width = std::llround(factor > 1 ? std::ceil(width) : std::floor(width));
    layOut();
    scrollTo(middle() - onScreen);
    reveal(anchor);
}

Zoom TileViewport::state() const {
    return {static_cast<double>(m_layout.tile.width) / static_cast<double>(m_fittingWidth), m_topTile};
}

void TileViewport::setState(const Zoom& zoom) {
    if (zoom.factor != state().factor) {
        m_width.reset();
        m_factor = zoom.factor;
    }
    m_topTile = std::clamp(zoom.row, 0.0, static_cast<double>(m_page.tiles));
    layOut();
}

} // namespace tg::ui
