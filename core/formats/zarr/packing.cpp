#include "core/formats/zarr/pipeline.h"
#include "core/formats/zarr/streams.h"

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

void Packing::requireSize(int64_t found, int64_t due) {
    if (found < due)
        fail(ErrorKind::Truncated, "it is truncated: it holds {} bytes, where {} belong", found, due);
    if (found > due)
        fail(ErrorKind::Damaged, "it is damaged: it holds {} bytes, where {} belong", found, due);
}

Bytes Packing::decode(Bytes stored, Size size) const {
    for (size_t steps = codecs.size();; --steps) {
        requireSize(stored.size(), storedSize(size, steps).value_or(stored.size()));
        if (steps == 0)
            return stored;
        const Size next = storedSize(size, steps - 1);
        requireChunkLimit(next.value_or(0));
        stored = codecs[steps - 1].decode(stored, next);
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
