#pragma once

#include "ui/state/view_kind.h"

#include <algorithm>

namespace tg::test {

/// A view without a widget. It is the guess for slices of `rank` axes.
class RankedView final : public ui::ViewKind {
public:
    RankedView(const char* id, ui::ViewAxes axes, int rank = -1) : ViewKind({id, id, axes}), m_rank(rank) {}

    bool accepts(const ui::ArrayRef&) const override { return isOffered; }
    int suitability(const ui::ArrayRef&, const Slice& slice) const override {
        return std::ssize(slice.shape()) == m_rank ? 5 : otherwise;
    }

    bool isOffered = true;
    int otherwise = 0;

private:
    int m_rank;
};

/// Stand-ins for the window's views. The first is the guess when no other suits.
struct ViewKinds {
    RankedView heatmap{"heatmap", ui::ViewAxes::Plane, 2};
    RankedView line{"line", ui::ViewAxes::Line, 1};
    RankedView table{"table", ui::ViewAxes::Table, 0};
    RankedView montage{"montage", ui::ViewAxes::Montage};
    RankedView gallery{"gallery", ui::ViewAxes::Own};

    std::vector<const ui::ViewKind*> all() const { return {&heatmap, &line, &table, &montage, &gallery}; }
};

} // namespace tg::test
