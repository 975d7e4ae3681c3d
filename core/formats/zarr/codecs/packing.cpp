#include "core/formats/zarr/codecs/pipeline.h"

#include "core/io/codecs/compressed_bound.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg::zarr {

void requireChunkLimit(int64_t bytes) {
    if (bytes > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "it decodes to more than the limit of 2 GiB for one chunk");
}

void Due::requireRoom(std::string_view codec, int64_t bytes) const {
    if (size && bytes > *size)
        fail(ErrorKind::Damaged, "it is damaged: its {} data holds more than the stated {} bytes", codec,
             *size);
    if (bytes > most && most < limits::chunkBytes)
        fail(ErrorKind::Damaged, "it is damaged: its {} data holds far more than its chunk needs", codec);
    requireChunkLimit(bytes);
}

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

Due Packing::dueAfter(Size size, size_t steps) const {
    Due due{storedSize(size, steps), size.value_or(limits::chunkBytes)};
    requireChunkLimit(due.size.value_or(0));
    for (const Codec& codec : std::span(codecs).first(steps))
        due.most = codec.storedSize ? std::min(codec.storedSize(due.most), limits::chunkBytes)
                                    : compressedBound(due.most);
    due.most = due.size.value_or(size ? due.most : limits::chunkBytes);
    return due;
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
        stored = codecs[steps - 1].decode(stored, dueAfter(size, steps - 1));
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
