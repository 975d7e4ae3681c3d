#include "core/formats/hdf5/pipeline.h"

#include "core/formats/hdf5/filter_ids.h"
#include "core/formats/hdf5/library_filters.h"
#include "core/io/codecs/codecs.h"
#include "core/io/codecs/compressed_bound.h"
#include "core/io/codecs/deflate.h"

#include <QtEndian>
#include <blosc.h>
#include <liblzf/lzf.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <map>

namespace tg::hdf5 {
namespace {

constexpr int64_t checksumBytes = 4;

/// A filter that a chunk has passed through, and the size of what went into it.
struct Step {
    const wire::Filter* filter;
    int64_t size;
    /// After a filter that compresses, the size is only a bound.
    bool isExact;
};

std::vector<Step> stepsOf(const Filters& filters, uint32_t skipped, int64_t size) {
    std::vector<Step> steps;
    for (bool isExact = true; const wire::Filter& filter : filters) {
        if ((std::exchange(skipped, skipped >> 1) & 1) != 0)
            continue;
        steps.push_back({&filter, size, isExact});
        if (filter.id() == Fletcher32) {
            size += checksumBytes;
        } else if (filter.id() != Shuffle) {
            size = compressedBound(size);
            isExact = false;
        }
    }
    return steps;
}

bool isKnown(const wire::Filter& filter) {
    return filter.id() == Shuffle ? !filter.parameters().empty() && filter.parameters(0) > 0
                                  : !filterName(filter.id()).empty();
}

Bytes withoutChecksum(const Bytes& stored) {
    if (stored.size() >= checksumBytes) {
        const Bytes data = stored.part(0, stored.size() - checksumBytes);
        const auto stated = qFromLittleEndian<quint32>(stored.data() + data.size());
        const uint32_t sum = fletcher32(data);
        // Before version 1.6.3, the bytes of each half were swapped on little-endian machines.
        if (stated == sum || stated == ((sum & 0x00ff00ff) << 8 | (sum >> 8 & 0x00ff00ff)))
            return data;
    }
    fail(ErrorKind::Damaged, "it is damaged: its Fletcher-32 checksum does not match");
}

/// The most that it can decode to, known before memory is taken.
uint64_t decodedBound(int id, const Bytes& stored) {
    const uint64_t possible = stored.size() * bestZstdRatio;
    size_t stated = 0;
    switch (id) {
    case Gzip:
        return inflatedBound(stored.size());
    case Lzf:
        return stored.size() * bestLzfRatio;
    case Blosc:
        return blosc_cbuffer_validate(stored.data(), stored.size(), &stated) == 0
                   ? std::min<uint64_t>(stated, possible)
                   : 0;
    case Zstd: // A frame that does not state its size gives a huge number.
        return std::min<uint64_t>(ZSTD_getFrameContentSize(stored.data(), stored.size()), possible);
    default:
        return stored.size();
    }
}

Bytes decompressExactly(int id, const Bytes& stored, int64_t size) {
    if (static_cast<uint64_t>(size) > decodedBound(id, stored))
        fail(ErrorKind::Damaged, "it is damaged: its {} data cannot hold the stated {} bytes", filterName(id),
             size);
    Bytes out = Bytes::allocate(size);
    if (id == Gzip)
        inflateWhole(DeflateFrame::Zlib, stored, out.writable());
    else if (id == Blosc)
        decodeBlosc(stored, out.writable());
    else if (id == Zstd)
        decodeZstd(stored, out.writable());
    else if (lzf_decompress(stored.data(), stored.size(), out.writable().data(), size) != size)
        fail(ErrorKind::Damaged, "it is damaged: its LZF data does not decode to the stated {} bytes", size);
    return out;
}

Bytes decompressAtMost(int id, const Bytes& stored, int64_t most) {
    Bytes out = Bytes::allocate(static_cast<int64_t>(std::min<uint64_t>(most, decodedBound(id, stored))));
    uint8_t* room = out.writable().data();
    int64_t size = 0;
    if (uLongf length = out.size(); id == Gzip)
        size = uncompress(room, &length, stored.data(), stored.size()) == Z_OK ? static_cast<int64_t>(length)
                                                                               : 0;
    else if (id == Blosc && out.size() > 0)
        size = blosc_decompress_ctx(stored.data(), room, out.size(), 1);
    else if (id == Zstd)
        size = static_cast<int64_t>(ZSTD_decompress(room, out.size(), stored.data(), stored.size()));
    else if (id == Lzf && out.size() > 0)
        size = lzf_decompress(stored.data(), stored.size(), room, out.size());
    if (size <= 0) // zstd's errors are negative too.
        fail(ErrorKind::Damaged,
             "it is damaged: its {} data is invalid, or holds far more than its chunk needs", filterName(id));
    return out.part(0, size);
}

Bytes undo(const Step& step, const Bytes& stored) {
    const int id = step.filter->id();
    if (id == Fletcher32)
        return withoutChecksum(stored);
    if (id != Shuffle)
        return (step.isExact ? decompressExactly : decompressAtMost)(id, stored, step.size);
    Bytes out = Bytes::allocate(stored.size());
    unshuffle(stored, step.filter->parameters(0), out.writable());
    return out;
}

/// Leaves in `steps` the last filter that we do not know, and those before it.
Bytes undoKnown(Bytes stored, std::vector<Step>& steps) {
    for (; !steps.empty() && isKnown(*steps.back().filter); steps.pop_back())
        stored = undo(steps.back(), stored);
    return stored;
}

void requireSize(int64_t found, int64_t stated) {
    if (found != stated)
        fail(ErrorKind::Damaged, "it is damaged: it holds {} bytes, not the stated {}", found, stated);
}

} // namespace

std::string filterName(int id) {
    static const std::map<int, std::string> names{
        {Gzip, "gzip"}, {Shuffle, "shuffle"}, {Fletcher32, "Fletcher-32"},
        {Lzf, "LZF"},   {Blosc, "Blosc"},     {Zstd, "zstd"}};
    return names.contains(id) ? names.at(id) : "";
}

bool canDecode(const Filters& filters) {
    return std::ranges::all_of(filters, isKnown);
}

Bytes decodeChunk(Bytes stored, const Filters& filters, uint32_t skipped, int64_t size) {
    std::vector<Step> steps = stepsOf(filters, skipped, size);
    stored = undoKnown(std::move(stored), steps);
    requireSize(stored.size(), size);
    return stored;
}

void checkChunk(Bytes stored, const Filters& filters, uint32_t skipped, int64_t size) {
    std::vector<Step> steps = stepsOf(filters, skipped, size);
    stored = undoKnown(std::move(stored), steps);
    if (steps.empty())
        return requireSize(stored.size(), size);
    // SZIP's data begins with its size. N-bit and scale-offset take theirs from the dataset.
    if (const Step& step = steps.back(); step.filter->id() == Szip) {
        const int64_t stated = stored.size() >= 4 ? qFromLittleEndian<quint32>(stored.data()) : 0;
        if (step.isExact || stated > step.size)
            requireSize(stated, step.size);
    }
    requireAllValues(*steps.back().filter, stored);
}

} // namespace tg::hdf5
