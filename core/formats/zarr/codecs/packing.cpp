#include "core/formats/zarr/codecs/pipeline.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg::zarr {

Shape Packing::strides(int64_t itemSize) const {
    Shape strides(shape.size());
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis)
        strides[*axis] = std::exchange(itemSize, checkedMultiply(itemSize, shape[*axis]));
    return strides;
}

Size Packing::storedSize(Size size, size_t steps) const {
    for (size_t step = 0; step < std::min(steps, codecs.size()) && size; ++step)
        size = codecs[step].storedSize ? Size(codecs[step].storedSize(*size)) : std::nullopt;
    return size;
}

ExpectedSize Packing::expectedAfter(Size size, size_t steps) const {
    ExpectedSize expected{storedSize(size, steps), size.value_or(limits::chunkBytes)};
    requireChunkLimit(expected.exact.value_or(0));
    for (const Codec& codec : std::span(codecs).first(steps))
        expected.most = codec.storedSize ? std::min(codec.storedSize(expected.most), limits::chunkBytes)
                                         : compressedBound(expected.most);
    expected.most = expected.exact.value_or(size ? expected.most : limits::chunkBytes);
    return expected;
}

void Packing::requireSize(int64_t found, int64_t expected) {
    if (found < expected)
        fail(ErrorKind::Truncated, "it is truncated: it holds {} bytes, where {} belong", found, expected);
    if (found > expected)
        fail(ErrorKind::Damaged, "it is damaged: it holds {} bytes, where {} belong", found, expected);
}

Bytes Packing::decode(Bytes stored, Size size, std::span<uint8_t> destination) const {
    for (size_t steps = codecs.size();; --steps) {
        requireSize(stored.size(), storedSize(size, steps).value_or(stored.size()));
        if (steps == 0)
            return stored;
        ExpectedSize expected = expectedAfter(size, steps - 1);
        if (steps == 1)
            expected.destination = destination;
        stored = codecs[steps - 1].decode(stored, expected);
    }
}

Shape Pipeline::shapeOfFile(const Index& position) const {
    Shape shape = shapeAt(0);
    for (const auto& [axis, cuts] : uneven)
        shape[axis] = cuts.end(position[axis]) - cuts.begin(position[axis]);
    return shape;
}

AxisCuts Pipeline::cutsAt(size_t level, size_t axis, int64_t length) const {
    const auto cuts = uneven.find(axis);
    if (level > 0 || cuts == uneven.end() || length == 0)
        return AxisCuts::every(shapeAt(level)[axis], length);
    return cuts->second.seenThrough(Range::all(length));
}

Storage Pipeline::description() const {
    const auto sizeAt = [&](size_t level) {
        std::vector<std::string> lengths;
        for (const int64_t length : shapeAt(level)) {
            const auto cuts = level == 0 ? uneven.find(lengths.size()) : uneven.end();
            lengths.push_back(cuts != uneven.end() ? fmt::format("up to {}", cuts->second.longest())
                                                   : std::to_string(length));
        }
        return fmt::to_string(fmt::join(lengths, " × "));
    };
    std::vector<std::string> names;
    const auto addNames = [&](const Packing& packing) {
        std::ranges::transform(packing.codecs, std::back_inserter(names), &Codec::name);
    };
    std::string chunks = chunk.shape.empty() ? "one" : sizeAt(shardings.size());
    addNames(chunk);
    for (size_t level = shardings.size(); level-- > 0;) {
        chunks += ", in shards of " + sizeAt(level);
        addNames(shardings[level].shard);
    }
    return {fmt::to_string(fmt::join(names, ", ")), chunks};
}

} // namespace tg::zarr
