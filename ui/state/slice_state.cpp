#include "ui/state/slice_state.h"

#include "core/render/plane.h"

#include <algorithm>

namespace tg::ui {
namespace {

/// Short sides may be anything, unless their names say what they are.
bool hasChannelsAndSides(const PlaneSpec& spec, const std::vector<AxisKind>& kinds) {
    return spec.channelAxis != noAxis && ((spec.allCells().rows > 4 && spec.allCells().columns > 4) ||
                                          kinds == std::vector{AxisKind::Y, AxisKind::X, AxisKind::Colour});
}

/// Whether only one axis at a time can have the role.
bool isExclusive(AxisRole role) {
    return role > AxisRole::Frames && role != AxisRole::Reduced;
}

} // namespace

bool looksLikeColourImage(DType dtype, const Slice& slice, const std::vector<AxisKind>& kinds) {
    const PlaneSpec spec = guessPlane(slice, true, kinds);
    const bool isNamed =
        spec.channelAxis != noAxis && !kinds.empty() && kinds[spec.channelAxis] == AxisKind::Colour;
    // Four planes of floats are more often heads or features than RGBA.
    return hasChannelsAndSides(spec, kinds) && dtypeKind(dtype) != DTypeKind::Complex &&
           dtype != DType::String &&
           (spec.along(spec.channelAxis).count == 3 || dtype == DType::UInt8 ||
            (isNamed && dtype == DType::UInt16));
}

int64_t longAxes(const Slice& slice) {
    return std::ranges::count_if(slice.box, [](const Range& range) { return range.count > 1; });
}

bool isStrip(const Array& array) {
    const CellRect cells = SliceState(array).plane().allCells();
    return std::max(cells.rows, cells.columns) / 8 > std::min(cells.rows, cells.columns);
}

SliceState::SliceState(const Array& array) : SliceState(array.dtype, array.shape, axisKindsOf(array)) {
    m_filters = filterAxesOf(array);
}

SliceState::SliceState(DType dtype, Shape shape, std::vector<AxisKind> kinds)
    : m_dtype(dtype), m_shape(std::move(shape)), m_kinds(std::move(kinds)) {
    setSlice(Slice::all(m_shape));
    layOut(looksLikeColourImage(dtype, m_slice, m_kinds) ? ViewAxes::Image : ViewAxes::Plane, false);
    for (int axis = 0; axis < std::ssize(m_shape); ++axis) {
        if (role(axis) == AxisRole::Frames && m_shape[axis] > 0)
            setRole(axis, AxisRole::Index);
    }
    m_areRolesChosen = false;
}

PlaneSpec SliceState::plane() const {
    PlaneSpec spec{m_slice.box, m_rows, m_columns, m_channels};
    for (int axis = 0; axis < std::ssize(m_shape); ++axis) {
        if ((role(axis) == AxisRole::Frames || axis == m_tiles) && spec.box[axis].count > 0)
            spec.box[axis] = spec.box[axis].part(axis == m_tiles ? 0 : m_frames[axis], 1);
    }
    return spec;
}

Slice SliceState::sliceOf(Box box) const {
    Slice result = Slice::of(std::move(box));
    for (int axis = 0; axis < std::ssize(m_shape); ++axis)
        result.dropped[axis] = role(axis) <= AxisRole::Frames && result.box[axis].count == 1;
    return result;
}

void SliceState::setSlice(Slice slice) {
    m_areRolesChosen = m_areRolesChosen && slice.dropped == m_slice.dropped;
    m_frames.resize(m_shape.size());
    m_isReduced.resize(m_shape.size());
    for (size_t axis = 0; axis < m_shape.size(); ++axis) {
        if (m_slice.box.empty() || slice.box[axis] != m_slice.box[axis])
            m_frames[axis] = 0;
        m_isReduced[axis] = m_isReduced[axis] && !slice.dropped[axis];
    }
    m_slice = std::move(slice);
    layOut(m_viewAxes, false);
}

Slice SliceState::visibleSlice() const {
    Slice visible = m_slice;
    for (size_t axis = 0; axis < m_shape.size(); ++axis) {
        if (m_isReduced[axis]) {
            visible.box[axis] = Range::only(0);
            visible.dropped[axis] = true;
        }
    }
    return visible;
}

void SliceState::layOut(ViewAxes axes, bool mayWiden) {
    const bool entersMontage =
        std::exchange(m_viewAxes, axes) != ViewAxes::Montage && axes == ViewAxes::Montage;
    if (axes != ViewAxes::Montage || !m_areRolesChosen)
        m_tiles = noAxis;
    if (!m_areRolesChosen) {
        const Slice visible = visibleSlice();
        const bool inColour =
            looksLikeColourImage(m_dtype, visible, m_kinds) ||
            (axes == ViewAxes::Image && hasChannelsAndSides(guessPlane(visible, true, m_kinds), m_kinds));
        const PlaneSpec guess = guessPlane(visible, inColour, m_kinds);
        m_rows = guess.rowAxis;
        m_columns = guess.columnAxis;
        m_channels = guess.channelAxis;
        if (axes == ViewAxes::Montage && m_filters && m_filters->areKeptBy(visible))
            layOutFilters(*m_filters);
    }
    if (m_channels != noAxis && !allows(m_channels, AxisRole::Channels))
        m_channels = noAxis;
    if (axes == ViewAxes::Line) {
        if (m_rows != noAxis && (m_columns == noAxis || m_slice.box[m_columns].count == 1))
            m_columns = m_rows;
        m_rows = noAxis;
    }
    fillSides(noAxis, mayWiden);
    if (axes == ViewAxes::Table && m_rows == noAxis)
        std::swap(m_rows, m_columns);
    if (axes == ViewAxes::Montage)
        fillTiles(entersMontage);
}

void SliceState::sliceFilters() {
    if (!m_filters)
        return;
    Slice slice = m_slice;
    for (const int axis : {m_filters->out, m_filters->in, m_filters->rows, m_filters->columns}) {
        slice.dropped[axis] = axis == m_filters->in && m_shape[axis] != 3;
        slice.box[axis] = slice.dropped[axis] ? Range::only(0) : Range::all(m_shape[axis]);
    }
    setSlice(std::move(slice));
}

void SliceState::layOutFilters(const FilterAxes& filters) {
    m_tiles = filters.out;
    m_rows = filters.rows;
    m_columns = filters.columns;
    const bool isInColour = m_shape[filters.in] == 3 && visibleSlice().box[filters.in].count == 3;
    m_channels = isInColour ? filters.in : noAxis;
}

void SliceState::fillTiles(bool mayWiden) {
    for (const AxisRole spare : {AxisRole::Frames, AxisRole::Index, AxisRole::Channels}) {
        for (auto axis = static_cast<int>(m_shape.size()); axis-- > 0 && m_tiles == noAxis;) {
            if (role(axis) != spare || sliderRange(axis).count < 2 || (spare == AxisRole::Index && !mayWiden))
                continue;
            widen(axis);
            m_tiles = axis;
            m_channels = m_channels == axis ? noAxis : m_channels;
        }
    }
}

AxisRole SliceState::role(int axis) const {
    if (m_isReduced[axis])
        return AxisRole::Reduced;
    if (axis == m_tiles)
        return AxisRole::Tiles;
    if (axis == m_rows || axis == m_columns)
        return axis == m_rows ? AxisRole::Rows : AxisRole::Columns;
    if (axis == m_channels)
        return AxisRole::Channels;
    return m_slice.dropped[axis] ? AxisRole::Index : AxisRole::Frames;
}

bool SliceState::allows(int axis, AxisRole role) const {
    const int64_t length = sliderRange(axis).count;
    if (role == AxisRole::Channels)
        return m_viewAxes >= ViewAxes::Image && (length == 3 || length == 4);
    if (role == AxisRole::Tiles)
        return m_viewAxes == ViewAxes::Montage;
    if (role == AxisRole::Reduced)
        return length > 0 && dtypeKind(m_dtype) < DTypeKind::Time;
    if (role == AxisRole::Rows)
        return m_viewAxes != ViewAxes::Line || m_isReduced[axis]; // That is the way back to the plane.
    return role != AxisRole::Index || length > 0;
}

int& SliceState::holderOf(AxisRole role) {
    if (role == AxisRole::Channels || role == AxisRole::Tiles)
        return role == AxisRole::Tiles ? m_tiles : m_channels;
    return role == AxisRole::Rows ? m_rows : m_columns;
}

void SliceState::setRole(int axis, AxisRole role) {
    const AxisRole old = this->role(axis);
    if (role == old || !allows(axis, role))
        return;
    m_areRolesChosen = true;
    m_isReduced[axis] = role == AxisRole::Reduced;
    if (isExclusive(old))
        holderOf(old) = noAxis;
    const auto makeIndex = [this](int at) {
        m_slice.box[at] = Range::only(sliderRange(at).at(position(at)));
        m_slice.dropped[at] = true;
    };
    if (role == AxisRole::Index)
        makeIndex(axis);
    else
        widen(axis);
    if (isExclusive(role)) {
        // The two axes trade places, as far as they can.
        const int displaced = std::exchange(holderOf(role), axis);
        if (displaced != noAxis && isExclusive(old) && allows(displaced, old))
            holderOf(old) = displaced;
        else if (displaced != noAxis && old != AxisRole::Frames && allows(displaced, AxisRole::Index))
            makeIndex(displaced);
    }
    if (old == AxisRole::Rows || old == AxisRole::Columns)
        fillSides(axis, true);
}

void SliceState::widen(int axis) {
    if (m_slice.dropped[axis]) {
        m_frames[axis] = m_slice.box[axis].start;
        m_slice.box[axis] = Range::all(m_shape[axis]);
        m_slice.dropped[axis] = false;
    }
}

void SliceState::fillSides(int except, bool mayWiden) {
    for (const AxisRole side : {AxisRole::Columns, AxisRole::Rows}) {
        for (const AxisRole spare : {AxisRole::Frames, AxisRole::Index}) {
            for (auto axis = static_cast<int>(m_shape.size()); axis-- > 0 && holderOf(side) == noAxis;) {
                if (axis != except && role(axis) == spare && allows(axis, side) &&
                    (mayWiden || spare == AxisRole::Frames)) {
                    widen(axis);
                    holderOf(side) = axis;
                    if (side == AxisRole::Rows && !m_areRolesChosen && m_rows > m_columns)
                        std::swap(m_rows, m_columns);
                }
            }
        }
    }
}

Range SliceState::sliderRange(int axis) const {
    return m_slice.dropped[axis] ? Range::all(m_shape[axis]) : m_slice.box[axis];
}

int64_t SliceState::position(int axis) const {
    return m_slice.dropped[axis] ? m_slice.box[axis].start : m_frames[axis];
}

void SliceState::setPosition(int axis, int64_t position) {
    position = std::max<int64_t>(0, std::min(position, sliderRange(axis).count - 1));
    if (m_slice.dropped[axis])
        m_slice.box[axis].start = position;
    else
        m_frames[axis] = position;
}

std::vector<AxisUse> SliceState::uses() const {
    std::vector<AxisUse> all(m_shape.size());
    for (int axis = 0; axis < std::ssize(all); ++axis)
        all[axis] = {role(axis), role(axis) == AxisRole::Frames ? m_frames[axis] : 0};
    return all;
}

void SliceState::setUses(const std::vector<AxisUse>& uses) {
    if (uses.size() != m_shape.size())
        fail(ErrorKind::Usage, "{} roles were given, for {} axes", uses.size(), m_shape.size());
    if (uses == this->uses())
        return;
    SliceState next = *this;
    next.m_rows = next.m_columns = next.m_channels = next.m_tiles = noAxis;
    next.m_areRolesChosen = true;
    for (int axis = 0; axis < std::ssize(uses); ++axis) {
        const auto [role, frame] = uses[axis];
        if ((role == AxisRole::Index) != m_slice.dropped[axis] || !allows(axis, role) ||
            (isExclusive(role) && std::exchange(next.holderOf(role), axis) != noAxis) || frame < 0 ||
            (frame > 0 && frame >= sliderRange(axis).count))
            fail(ErrorKind::Usage, "the role of axis {} does not suit this slice and view", axis);
        next.m_isReduced[axis] = role == AxisRole::Reduced;
        next.m_frames[axis] = frame;
    }
    *this = next;
}

std::optional<CellRect> SliceState::goTo(const Index& cell) {
    if (cell.size() != m_shape.size() || isReducing())
        return std::nullopt;
    Index positions;
    for (int axis = 0; axis < std::ssize(cell); ++axis) {
        const Range range = sliderRange(axis);
        positions.push_back((cell[axis] - range.start) / range.step);
        if (positions[axis] < 0 || positions[axis] >= range.count || range.at(positions[axis]) != cell[axis])
            return std::nullopt;
    }
    for (int axis = 0; axis < std::ssize(cell); ++axis) {
        if (role(axis) <= AxisRole::Frames)
            setPosition(axis, positions[axis]);
    }
    return CellRect{m_rows == noAxis ? 0 : positions[m_rows], m_columns == noAxis ? 0 : positions[m_columns],
                    1, 1};
}

SliceState SliceState::afterReduction() const {
    SliceState result = *this;
    if (!isReducing())
        return result;
    result.m_dtype = reducedType(m_reduction, m_dtype);
    result.m_slice = visibleSlice();
    result.m_isReduced.assign(m_shape.size(), false);
    for (size_t axis = 0; axis < m_shape.size(); ++axis)
        result.m_shape[axis] = m_isReduced[axis] ? 1 : m_shape[axis];
    return result;
}

} // namespace tg::ui
