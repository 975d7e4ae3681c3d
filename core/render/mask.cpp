#include "core/render/mask.h"

#include "core/engine/tiles.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>

namespace tg {
namespace {

/// Empty unless each of the mask's axes has the name of one of the image's.
std::vector<int> axesByName(const Array& mask, const Array& image) {
    std::vector<int> axes;
    for (const Axis& axis : mask.axes) {
        const auto match = std::ranges::find(image.axes, axis.name, &Axis::name);
        const auto number = static_cast<int>(match - image.axes.begin());
        if (axis.name.empty() || match == image.axes.end() || std::ranges::count(axes, number) > 0)
            return {};
        axes.push_back(number);
    }
    return axes;
}

/// The likeliest first.
std::vector<std::vector<int>> axesByPlace(const Array& image, const PlaneSpec& spec) {
    std::vector<int> all(image.shape.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<std::vector<int>> ways(1, all);
    std::erase(ways.emplace_back(all), spec.channelAxis);
    // A batch comes before its channels, so a later axis is the likelier to be missing.
    for (auto axis = static_cast<int>(all.size()); axis-- > 0;)
        std::erase(ways.emplace_back(all), axis);
    std::erase_if(ways.emplace_back(all),
                  [&](int axis) { return axis != spec.rowAxis && axis != spec.columnAxis; });
    return ways;
}

template <typename T> std::vector<int64_t> widenedLabels(const Block& block) {
    return {block.values<T>().begin(), block.values<T>().end()};
}

std::vector<int64_t> labelsIn(const Block& block) {
    const bool isSigned = dtypeKind(block.dtype) == DTypeKind::Signed;
    switch (dtypeSize(block.dtype)) {
    case 1:
        return isSigned ? widenedLabels<int8_t>(block) : widenedLabels<uint8_t>(block);
    case 2:
        return isSigned ? widenedLabels<int16_t>(block) : widenedLabels<uint16_t>(block);
    case 4:
        return isSigned ? widenedLabels<int32_t>(block) : widenedLabels<uint32_t>(block);
    default:
        return widenedLabels<int64_t>(block);
    }
}

} // namespace

std::vector<int> maskAxes(const Array& mask, const Array& image, const PlaneSpec& spec) {
    if (const Error* problem = mask.problem())
        throw problem->within(mask.place());
    if (dtypeKind(mask.dtype) > DTypeKind::Unsigned || !mask.isRegular())
        fail(ErrorKind::Usage, "a mask holds an integer or a bool in every cell, but {} is {}", mask.place(),
             mask.typeName());
    const auto fits = [&](const std::vector<int>& axes) {
        if (axes.size() != mask.shape.size())
            return false;
        for (size_t i = 0; i < axes.size(); ++i) {
            const bool isSide = axes[i] == spec.rowAxis || axes[i] == spec.columnAxis;
            if (mask.shape[i] != image.shape[axes[i]] && (isSide || mask.shape[i] != 1))
                return false;
        }
        return !axes.empty() && std::ranges::all_of(std::array{spec.rowAxis, spec.columnAxis}, [&](int side) {
            return side == noAxis || std::ranges::count(axes, side) > 0;
        });
    };
    const std::vector<int> named = axesByName(mask, image);
    for (const std::vector<int>& axes : named.empty() ? axesByPlace(image, spec) : std::vector(1, named)) {
        if (fits(axes))
            return axes;
    }
    fail(ErrorKind::Usage, "a mask of shape {} does not fit this plane of {}", formatShape(mask.shape),
         formatShape(image.shape));
}

PlaneSpec maskPlane(const Array& mask, const Array& image, const PlaneSpec& spec) {
    PlaneSpec over;
    for (const int axis : maskAxes(mask, image, spec)) {
        const auto own = static_cast<int>(over.box.size());
        over.box.push_back(mask.shape[own] == image.shape[axis] ? spec.box[axis] : Range::only(0));
        over.rowAxis = axis == spec.rowAxis ? own : over.rowAxis;
        over.columnAxis = axis == spec.columnAxis ? own : over.columnAxis;
        over.channelAxis = axis == spec.channelAxis ? own : over.channelAxis;
    }
    return over;
}

MaskPicture poolMask(const Array& mask, const PlaneSpec& spec, const CellRect& cells, Resolution most,
                     Job& job) {
    const int64_t rowBin = divideUp(cells.rows, std::max<int64_t>(1, most.height));
    const int64_t columnBin = divideUp(cells.columns, std::max<int64_t>(1, most.width));
    MaskPicture picture{cells, divideUp(cells.columns, columnBin), divideUp(cells.rows, rowBin)};
    picture.labels.resize(picture.width * picture.height);
    std::vector<int64_t> distances(picture.labels.size(), INT64_MAX);
    std::set<int64_t> listed;
    std::mutex mutex;
    const auto add = [&](const Tile& tile) {
        const std::vector<int64_t> labels = labelsIn(tile.block);
        const Shape& shape = tile.block.shape;
        const auto length = [&](int axis) { return axis == noAxis ? 1 : shape[axis]; };
        const auto origin = [&](int axis) { return axis == noAxis ? 0 : tile.origin[axis]; };
        const int64_t stride = spec.positionIn(shape, 0, 1);
        const int64_t columns = length(spec.columnAxis);
        const int64_t left = origin(spec.columnAxis);
        const std::scoped_lock lock(mutex);
        int64_t last = 0;
        for (int64_t line = 0; line < length(spec.rowAxis) * length(spec.channelAxis); ++line) {
            const int64_t inTile = line % length(spec.rowAxis);
            const int64_t start = spec.positionIn(shape, inTile, 0, line / length(spec.rowAxis));
            const int64_t row = origin(spec.rowAxis) + inTile;
            const int64_t firstBin = row / rowBin * picture.width;
            const int64_t down = std::abs(row % rowBin - rowBin / 2);
            for (int64_t column = 0; column < columns; ++column) {
                const int64_t label = labels[start + column * stride];
                if (label == 0)
                    continue;
                if (std::exchange(last, label) != label && listed.insert(label).second &&
                    listed.size() > MaskPicture::mostListed + 1)
                    listed.erase(std::prev(listed.end()));
                const int64_t bin = firstBin + (left + column) / columnBin;
                const int64_t distance = down + std::abs((left + column) % columnBin - columnBin / 2);
                // A tie goes to the lower label, in whatever order the tiles come.
                if (std::pair(distance, label) < std::pair(distances[bin], picture.labels[bin])) {
                    distances[bin] = distance;
                    picture.labels[bin] = label;
                }
            }
        }
    };
    forEachTile(mask, spec.boxOf(cells), TileOrder::Any, job, add, Checksums::OnlyIfQuick);
    picture.listed.assign(listed.begin(), listed.end());
    return picture;
}

Rgb maskColour(int64_t label) {
    if (label == 0)
        return 0;
    const auto shared = static_cast<int64_t>(1 + (static_cast<uint64_t>(label) - 1) % (labelLimit - 1));
    return labelColour(LabelSet::slotOf(label) == LabelSet::noSlot ? shared : label);
}

} // namespace tg
