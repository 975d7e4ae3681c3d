#include "core/render/named_axes.h"

#include "core/engine/slicer.h"

#include <algorithm>

namespace tg {
namespace {

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view each) {
        return each.size() == word.size() && containsIgnoringCase(word, each);
    });
}

AxisKind kindOfAxis(const Axis& axis, bool isLast, bool isOfVoxels) {
    const std::string& name = axis.name;
    const Degrees degrees = degreesIn(axis.unit);
    if (degrees == Degrees::East || isAmong(name, {"x", "lon", "longitude", "rlon", "west_east"}) ||
        (isOfVoxels && name == "i"))
        return AxisKind::X;
    if (degrees == Degrees::North || isAmong(name, {"y", "lat", "latitude", "rlat", "south_north"}) ||
        (isOfVoxels && name == "j"))
        return AxisKind::Y;
    if (isAmong(name, {"sample", "rgb", "rgba", "color", "colour"}))
        return AxisKind::Colour;
    // The channels of a microscope come before the plane, and are stains.
    if (isAmong(name, {"c", "channel", "channels"}))
        return isLast ? AxisKind::Colour : AxisKind::Other;
    const bool isOther = (axis.coordinates && !axis.isOfRecords) ||
                         isAmong(name, {"t", "time", "z", "k", "depth", "lev", "level"});
    return isOther ? AxisKind::Other : AxisKind::Unknown;
}

} // namespace

Degrees degreesIn(std::string_view unit) {
    if (isAmong(unit, {"degrees_north", "degree_north", "degrees_N", "degree_N", "degreesN", "degreeN"}))
        return Degrees::North;
    if (isAmong(unit, {"degrees_east", "degree_east", "degrees_E", "degree_E", "degreesE", "degreeE"}))
        return Degrees::East;
    return Degrees::None;
}

std::vector<AxisKind> axisKindsOf(const Array& array) {
    // By themselves, i and j are the row and the column of a matrix.
    const bool isOfVoxels = std::ranges::any_of(array.axes, [](const Axis& axis) {
        return axis.name == "k" || (axis.name == "j" && axis.rising != Axis::Rising::AsStored);
    });
    std::vector<AxisKind> kinds;
    for (const Axis& axis : array.axes)
        kinds.push_back(kindOfAxis(axis, &axis == &array.axes.back(), isOfVoxels));
    if (array.table() || std::ranges::count(kinds, AxisKind::Unknown) == std::ssize(kinds))
        kinds.clear();
    return kinds;
}

PlaneSpec guessPlane(const Slice& slice, bool allowColour, const std::vector<AxisKind>& kinds) {
    const PlaneSpec byLengths = guessPlane(slice, allowColour);
    if (kinds.size() != slice.box.size())
        return byLengths;
    const auto lastOf = [&](AxisKind kind) {
        for (auto axis = static_cast<int>(kinds.size()); axis-- > 0;) {
            if (kinds[axis] == kind && !slice.dropped[axis] && slice.box[axis].count > 1)
                return axis;
        }
        return noAxis;
    };
    int channels = lastOf(AxisKind::Colour);
    if (const int64_t count = byLengths.along(channels).count; count != 3 && count != 4) {
        const int likely = byLengths.channelAxis;
        channels = likely != noAxis && kinds[likely] == AxisKind::Unknown ? likely : noAxis;
    }
    if (!allowColour || std::ranges::count(slice.dropped, false) < 3)
        channels = noAxis;
    Slice sides = slice;
    if (channels != noAxis)
        sides.dropped[channels] = true;
    PlaneSpec spec = guessPlane(sides, false);
    spec.channelAxis = channels;
    if (const int x = lastOf(AxisKind::X), y = lastOf(AxisKind::Y); x != noAxis && y != noAxis) {
        spec.rowAxis = y;
        spec.columnAxis = x;
    }
    return spec;
}

bool coordinatesFall(const Axis& axis, Job& job) {
    const ArrayPtr& coordinates = axis.coordinates;
    if (axis.rising == Axis::Rising::AsStored || !coordinates || coordinates->dtype == DType::String ||
        coordinates->shape[0] < 2)
        return false;
    const Block ends = readBox(*coordinates, {Range{0, coordinates->shape[0] - 1, 2}}, job);
    std::array<double, 2> values{};
    toDoubles(ends.dtype, ends.data.data(), values);
    return values[1] < values[0];
}

bool runsUpward(Axis::Rising rising, bool coordinatesFall, const Range& range) {
    const bool risesAlongRange = coordinatesFall == (range.step < 0);
    return rising != Axis::Rising::AsStored && (rising == Axis::Rising::Upward) == risesAlongRange;
}

PlaneSpec upright(const Array& array, PlaneSpec spec, Job& job) {
    if (spec.rowAxis == noAxis || array.axes.empty())
        return spec;
    const Axis& axis = array.axes[spec.rowAxis];
    const bool fall = within("finding which way is up", [&] { return coordinatesFall(axis, job); });
    if (Range& rows = spec.box[spec.rowAxis]; rows.count > 1 && runsUpward(axis.rising, fall, rows))
        rows = rows.part(rows.count - 1, rows.count, -1);
    return spec;
}

} // namespace tg
