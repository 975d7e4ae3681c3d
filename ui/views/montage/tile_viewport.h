#pragma once

#include "core/render/montage/montage_layout.h"
#include "ui/state/display_settings.h"

namespace tg::ui {

/// Zoom and scroll over the tiles of a montage, in the screen's own pixels.
class TileViewport {
public:
    /// Keeps the zoom, and the tile at the top. A tile of `comfortable` pixels can be made out.
    void setPage(const MontagePage& page, int64_t comfortable);
    /// Shows all the tiles if that leaves them large enough, and otherwise the first ones.
    void reset();

    const MontagePage& page() const { return m_page; }
    const MontageLayout& layout() const { return m_layout; }
    /// The height in the layout that is at the top of the room.
    int64_t top() const;
    int64_t lowestTop() const { return std::max<int64_t>(0, m_layout.height() - m_page.room.height); }
    Range tilesInSight() const { return m_layout.tilesBetween(top(), top() + m_page.room.height); }

    void scrollTo(int64_t top);
    /// Scrolls as little as will bring the tile into sight.
    void reveal(int64_t tile);
    /// Keeps the tile `anchor` at its height on the screen.
    void zoom(double factor, int64_t anchor);

    /// Its row is the position of the tile at the top, plus the part of a row that is scrolled past.
    Zoom state() const;
    void setState(const Zoom& zoom);

private:
    void layOut();

    MontagePage m_page{1, {0, 0, 1, 1}};
    int64_t m_comfortable = 1;
    MontageLayout m_layout;
    int64_t m_fittingWidth = 1;
    /// At most one of these is set. A width outlasts a change of the room.
    std::optional<double> m_factor;
    std::optional<int64_t> m_width;
    double m_topTile = 0;
};

} // namespace tg::ui
