#include "core/formats/hdf5/pipeline.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/formats/hdf5/filter_ids.h"

#include <QScopeGuard>
#include <QtEndian>
#include <libaec.h>

namespace tg::hdf5 {
namespace {

int64_t parameter(const wire::Filter& filter, int number) {
    if (number >= filter.parameters_size())
        fail(ErrorKind::Damaged, "it is damaged: its filter {} lacks parameters", filter.id());
    return filter.parameters(number);
}

/// The bits that N-bit keeps of the type whose description begins at parameter `next`, which it passes.
int64_t keptBits(const wire::Filter& filter, int& next) {
    enum { Atomic = 1, ArrayType = 2, Compound = 3 };
    const auto take = [&] { return parameter(filter, next++); };
    const int64_t kind = take();
    const int64_t size = take();
    if (kind == Atomic) { // The byte order, the precision and the offset.
        next += 3;
        return parameter(filter, next - 2);
    }
    if (kind == ArrayType) {
        const int64_t count = size / std::max<int64_t>(1, parameter(filter, next + 1));
        return checkedMultiply(count, keptBits(filter, next));
    }
    if (kind != Compound)
        return 8 * size;
    int64_t bits = 0;
    for (int64_t members = take(); members > 0; --members) {
        take(); // Its offset.
        bits = checkedAdd(bits, keptBits(filter, next));
    }
    return bits;
}

int64_t nbitBytes(const wire::Filter& filter) {
    // libhdf5 gives out no more than its first 256 parameters.
    if (parameter(filter, 0) > filter.parameters_size())
        return 0;
    const int64_t count = parameter(filter, 2);
    if (const bool keepsAll = parameter(filter, 1) != 0; keepsAll)
        return checkedMultiply(count, parameter(filter, 4));
    int next = 3;
    return divideUp(checkedMultiply(count, keptBits(filter, next)), 8);
}

int64_t scaleOffsetBytes(const wire::Filter& filter, const Bytes& stored) {
    constexpr int64_t headerBytes = 21;
    const int64_t count = parameter(filter, 2);
    const int64_t size = parameter(filter, 4);
    if (const bool isInteger = parameter(filter, 0) != 0; isInteger && parameter(filter, 1) == 8 * size)
        return checkedMultiply(count, size);
    const int64_t bits = stored.size() >= headerBytes ? qFromLittleEndian<quint32>(stored.data()) : 0;
    return headerBytes + divideUp(checkedMultiply(count, bits), 8);
}

/// Nothing but decoding tells how far SZIP's data reaches.
bool holdsAllOfSzip(const wire::Filter& filter, const Bytes& stored) {
    constexpr int64_t sizeBytes = 4;
    constexpr int64_t nearestNeighbour = 32;
    const int64_t block = parameter(filter, 1);
    const int64_t line = parameter(filter, 3);
    if (stored.size() < sizeBytes || block == 0 || line == 0)
        return false;
    // Wide values are coded byte by byte, and each line is filled up to whole blocks.
    const int64_t bits = parameter(filter, 2) >= 32 ? 8 : parameter(filter, 2);
    const int64_t width = bits > 16 ? 4 : bits > 8 ? 2 : 1;
    const int64_t blocks = divideUp(line, block);
    const int64_t samples = qFromLittleEndian<quint32>(stored.data()) / width;
    const int64_t wanted = width * (samples / line * blocks * block + samples % line);
    aec_stream stream{.next_in = stored.data() + sizeBytes,
                      .avail_in = static_cast<size_t>(stored.size() - sizeBytes),
                      .bits_per_sample = static_cast<unsigned>(bits),
                      .block_size = static_cast<unsigned>(block),
                      .rsi = static_cast<unsigned>(blocks),
                      .flags = (parameter(filter, 0) & nearestNeighbour) != 0 ? AEC_DATA_PREPROCESS : 0U};
    constexpr int64_t largestBlock = 32;
    constexpr int64_t longestLine = 4096;
    if (block > largestBlock || block % 2 != 0 || line > longestLine || aec_decode_init(&stream) != AEC_OK)
        return false;
    const auto release = qScopeGuard([&] { aec_decode_end(&stream); });
    Bytes room = Bytes::allocate(64 * KiB);
    for (int64_t done = 0; done < wanted; done += room.size()) {
        stream.next_out = room.writable().data();
        stream.avail_out = std::min(room.size(), wanted - done);
        if (aec_decode(&stream, AEC_FLUSH) != AEC_OK || stream.avail_out > 0)
            return false;
    }
    return true;
}

} // namespace

void requireAllValues(const wire::Filter& filter, const Bytes& stored) {
    const int id = filter.id();
    if ((id == Szip && !holdsAllOfSzip(filter, stored)) ||
        (id == NBit && stored.size() < nbitBytes(filter)) ||
        (id == ScaleOffset && stored.size() < scaleOffsetBytes(filter, stored)))
        fail(ErrorKind::Damaged, "it is damaged: its {} data ends before its values do",
             id == Szip   ? "SZIP"
             : id == NBit ? "N-bit"
                          : "scale-offset");
}

} // namespace tg::hdf5
