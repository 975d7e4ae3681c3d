#pragma once

#include "core/analysis/derive/reduction.h"
#include "core/render/named_axes.h"
#include "ui/state/weights.h"

#include <QStringList>

#include <algorithm>
#include <cstdint>

namespace tg::ui {

enum class AxisRole {
    Index,  ///< An integer in the slice, which its slider changes.
    Frames, ///< A range in the slice, which its slider steps through.
    Rows,
    Columns,
    Channels,
    Tiles,
    Reduced, ///< A range in the slice, over which the values are reduced.
};

/// What the slice text does not say about an axis.
struct AxisUse {
    AxisRole role = AxisRole::Index;
    int64_t frame = 0; ///< For Frames: the slider's position in the range.
    bool operator==(const AxisUse&) const = default;
};

/// An item in the list that an axis and --axes offer, which has each reduction in the place of Reduced.
struct RoleChoice {
    AxisRole role = AxisRole::Index;
    Reduction reduction = Reduction::Mean; ///< If `role` is Reduced.

    static QStringList names() {
        QStringList all{"index", "frames", "rows", "columns", "channels", "tiles"};
        for (int each = 0; each <= static_cast<int>(Reduction::AbsMax); ++each)
            all << QString::fromUtf8(reductionName(static_cast<Reduction>(each)));
        return all;
    }

    static RoleChoice at(int item) {
        const int plain = std::min(item, static_cast<int>(AxisRole::Reduced));
        return {static_cast<AxisRole>(plain), static_cast<Reduction>(item - plain)};
    }

    int index() const {
        return static_cast<int>(role) + (role == AxisRole::Reduced ? static_cast<int>(reduction) : 0);
    }
};

/// Which axes a view lays out.
enum class ViewAxes {
    Own,     ///< It has controls of its own, and ignores the slice.
    Line,    ///< Columns.
    Plane,   ///< Rows and columns.
    Table,   ///< The same, but a lone axis runs down.
    Image,   ///< Rows, columns and perhaps colour channels.
    Montage, ///< The same, and tiles.
};

/// Whether the slice is best seen as a colour picture: HWC, CHW, NHWC or NCHW.
bool looksLikeColourImage(DType dtype, const Slice& slice, const std::vector<AxisKind>& kinds = {});

/// How many axes of the slice have more than one position.
int64_t longAxes(const Slice& slice);
/// Whether one side of its first plane is over eight times the other.
bool isStrip(const Array& array);

/// A slice of an array, and the role of each axis in it. The slice text and the axis controls both show it.
class SliceState {
public:
    SliceState() = default;
    /// Starts with the first plane of the array.
    SliceState(DType dtype, Shape shape, std::vector<AxisKind> kinds = {});
    /// The same, where the names of the axes have a say in which plane that is.
    explicit SliceState(const Array& array);

    DType dtype() const { return m_dtype; }
    const Shape& shape() const { return m_shape; }
    const Slice& slice() const { return m_slice; }
    const std::vector<AxisKind>& kinds() const { return m_kinds; }
    ViewAxes viewAxes() const { return m_viewAxes; }
    /// Whether a view is to show indices where an axis has coordinates.
    bool prefersIndices() const { return m_prefersIndices; }
    void setPrefersIndices(bool prefers) { m_prefersIndices = prefers; }
    /// What is on screen: the slice at its current frames. Of a montage, its first tile.
    PlaneSpec plane() const;
    /// A box inside `plane()` as a slice that lacks the axes which are not on screen.
    Slice sliceOf(Box box) const;

    void setSlice(Slice slice);
    /// Gives roles to the axes that the slice keeps. If they are too few and `mayWiden`, an index
    /// becomes its whole axis.
    void layOut(ViewAxes axes, bool mayWiden);

    /// If the array holds convolution filters, slices out all of them, in colour or for the first input.
    void sliceFilters();
    /// The next `layOut` guesses them again.
    void forgetRoles() { m_areRolesChosen = false; }

    AxisRole role(int axis) const;
    bool allows(int axis, AxisRole role) const;
    void setRole(int axis, AxisRole role);

    /// The indices that an axis' slider runs over, and its position among them.
    Range sliderRange(int axis) const;
    int64_t position(int axis) const;
    void setPosition(int axis, int64_t position);

    /// `noAxis` if there is none. Its indices are `sliderRange(tileAxis())`.
    int tileAxis() const { return m_tiles; }

    std::vector<AxisUse> uses() const;
    /// Throws Usage unless they suit the slice and the view.
    void setUses(const std::vector<AxisUse>& uses);

    /// Moves the sliders to a cell, and gives its row and column. Nothing if the slice lacks it.
    std::optional<CellRect> goTo(const Index& cell);

    /// One for all the Reduced axes. A view never sees those: it gets `afterReduction`.
    Reduction reduction() const { return m_reduction; }
    void setReduction(Reduction reduction) { m_reduction = reduction; }
    bool isReducing() const { return std::ranges::count(m_isReduced, true) > 0; }
    /// The state of the result, in which each Reduced axis has length 1 and is an Index.
    SliceState afterReduction() const;

private:
    int& holderOf(AxisRole role);
    Slice visibleSlice() const;
    void widen(int axis);
    void layOutFilters(const FilterAxes& filters);
    void fillTiles(bool mayWiden);
    void fillSides(int except, bool mayWiden);

    DType m_dtype = DType::UInt8;
    Shape m_shape;
    std::vector<AxisKind> m_kinds;
    std::optional<FilterAxes> m_filters;
    Slice m_slice;
    Index m_frames;
    ViewAxes m_viewAxes = ViewAxes::Plane;
    int m_rows = noAxis;
    int m_columns = noAxis;
    int m_channels = noAxis;
    int m_tiles = noAxis;
    std::vector<bool> m_isReduced;
    Reduction m_reduction = Reduction::Mean;
    bool m_areRolesChosen = false;
    bool m_prefersIndices = false;
};

} // namespace tg::ui
