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

Bytes Packing::decode(Bytes stored, Size size) const {
    for (size_t steps = codecs.size();; --steps) {
        requireSize(stored.size(), storedSize(size, steps).value_or(stored.size()));
        if (steps == 0)
            return stored;
        stored = codecs[steps - 1].decode(stored, expectedAfter(size, steps - 1));
    }
}

Storage Pipeline::description() const {
    std::vector<std::string> names;
    const auto addNames = [&](const Packing& packing) {
        std::ranges::transform(packing.codecs, std::back_inserter(names), &Codec::name);
    };
    std::string chunks = chunk.shape.empty() ? "one" : fmt::to_string(fmt::join(chunk.shape, " × "));
    addNames(chunk);
    for (auto level = shardings.rbegin(); level != shardings.rend(); ++level) {
        chunks += fmt::format(", in shards of {}", fmt::join(level->shard.shape, " × "));
        addNames(level->shard);
    }
    return {fmt::to_string(fmt::join(names, ", ")), chunks};
}

} // namespace tg::zarr
