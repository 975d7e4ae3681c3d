#include "core/formats/hdf5/pipeline.h"

#include "core/array/error.h"
#include "core/formats/hdf5/filter_ids.h"
#include "core/io/codecs.h"
#include "core/io/deflate.h"

#include <QtEndian>
#include <blosc.h>
#include <liblzf/lzf.h>
#include <zstd.h>

#include <algorithm>
#include <map>

namespace tg::hdf5 {
namespace {

constexpr int64_t checksumBytes = 4;

bool compresses(const Filter& filter) {
    return filter.id == Gzip || filter.id == Lzf || filter.id == Blosc || filter.id == Zstd;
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
    size_t stated = 0;
    switch (id) {
    case Gzip:
        return inflatedBound(stored.size());
    case Lzf:
        return stored.size() * bestLzfRatio;
    case Blosc:
        return blosc_cbuffer_validate(stored.data(), stored.size(), &stated) == 0 ? stated : 0;
    case Zstd: // A frame that does not state its size gives a huge number.
        return ZSTD_getFrameContentSize(stored.data(), stored.size());
    default:
        return stored.size();
    }
}

Bytes undo(const Filter& filter, const Bytes& stored, int64_t size) {
    if (filter.id == Fletcher32)
        return withoutChecksum(stored);
    if (filter.id == Shuffle)
        size = stored.size();
    if (static_cast<uint64_t>(size) > decodedBound(filter.id, stored))
        fail(ErrorKind::Damaged, "it is damaged: its {} data cannot hold the stated {} bytes",
             filterName(filter.id), size);
    Bytes out = Bytes::allocate(size);
    if (filter.id == Shuffle)
        unshuffle(stored, filter.firstParameter, out.writable());
    else if (filter.id == Gzip)
        inflateWhole(DeflateFrame::Zlib, stored, out.writable());
    else if (filter.id == Blosc)
        decodeBlosc(stored, out.writable());
    else if (filter.id == Zstd)
        decodeZstd(stored, out.writable());
    else if (lzf_decompress(stored.data(), stored.size(), out.writable().data(), size) != size)
        fail(ErrorKind::Damaged, "it is damaged: its LZF data does not decode to the stated {} bytes", size);
    return out;
}

} // namespace

std::string filterName(int id) {
    static const std::map<int, std::string> names{
        {Gzip, "gzip"}, {Shuffle, "shuffle"}, {Fletcher32, "Fletcher-32"},
        {Lzf, "LZF"},   {Blosc, "Blosc"},     {Zstd, "zstd"}};
    return names.contains(id) ? names.at(id) : "";
}

bool canDecode(const std::vector<Filter>& filters) {
    const auto isKnown = [](const Filter& filter) {
        return filter.id == Shuffle ? filter.firstParameter > 0 : !filterName(filter.id).empty();
    };
    return std::ranges::all_of(filters, isKnown) && std::ranges::count_if(filters, compresses) <= 1;
}

Bytes decodeChunk(Bytes stored, const std::vector<Filter>& filters, uint32_t skipped, int64_t size) {
    // Each with the size of what went into it, which is true up to the one that compresses.
    std::vector<std::pair<Filter, int64_t>> applied;
    for (int64_t before = size; const Filter& filter : filters) {
        if ((skipped & 1) == 0) {
            applied.emplace_back(filter, before);
            before += filter.id == Fletcher32 ? checksumBytes : 0;
        }
        skipped >>= 1;
    }
    for (auto step = applied.rbegin(); step != applied.rend(); ++step)
        stored = undo(step->first, stored, step->second);
    if (stored.size() != size)
        fail(ErrorKind::Damaged, "it is damaged: it holds {} bytes, not the stated {}", stored.size(), size);
    return stored;
}

} // namespace tg::hdf5
