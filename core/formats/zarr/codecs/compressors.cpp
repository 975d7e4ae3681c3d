#include "core/base/error.h"
#include "core/formats/zarr/codecs/streams.h"
#include "core/io/codecs/codecs.h"
#include "core/io/codecs/compressed_bound.h"

#include <QtEndian>
#include <blosc.h>
#include <lz4.h>
#include <zstd.h>

namespace tg::zarr {
namespace {

/// The most that a stored byte can stand for.
constexpr int64_t bestLz4Ratio = 256;

/// Room for `size` bytes, if no more are due, and `bound` says that the stored ones may hold as many.
Bytes roomFor(std::string_view codec, int64_t size, Due due, int64_t bound) {
    if (size < 0 || size > bound)
        fail(ErrorKind::Damaged, "it is damaged: its {} data is too short to hold {} bytes", codec, size);
    due.requireRoom(codec, size);
    return Bytes::allocate(size);
}

/// A gzip member ends with its size.
bool isOneMemberOf(const Bytes& stored, int64_t size) {
    return stored.size() >= 4 && qFromLittleEndian<quint32>(stored.data() + stored.size() - 4) == size;
}

Codec inflater(DeflateFrame frame) {
    return {[frame](const Bytes& stored, Due due) {
        // libdeflate is the faster, but must be told the size, and reads one member.
        if (!due.size || (frame == DeflateFrame::Gzip && !isOneMemberOf(stored, *due.size)))
            return inflateStream(frame, stored, due);
        Bytes out = roomFor("compressed", *due.size, due, inflatedBound(stored.size()));
        inflateWhole(frame, stored, out.writable());
        return out;
    }};
}

Bytes unpackZstd(const Bytes& stored, Due due) {
    if (!due.size)
        return unpackZstdStream(stored, due);
    Bytes out = roomFor("zstd", *due.size, due, stored.size() * bestZstdRatio);
    decodeZstd(stored, out.writable());
    return out;
}

Bytes unpackBlosc(const Bytes& stored, Due due) {
    size_t stated = 0;
    if (blosc_cbuffer_validate(stored.data(), stored.size(), &stated) != 0)
        fail(ErrorKind::Damaged, "it is damaged: its Blosc header is invalid, or it is cut short");
    Bytes out = roomFor("Blosc", static_cast<int64_t>(stated), due, stored.size() * bestZstdRatio);
    decodeBlosc(stored, out.writable());
    return out;
}

/// The size, and then one block.
Bytes unpackLz4(const Bytes& stored, Due due) {
    const auto packed = static_cast<int>(stored.size() - 4);
    if (packed < 0)
        fail(ErrorKind::Truncated, "it is truncated: its LZ4 data has no header");
    const int32_t stated = qFromLittleEndian<qint32>(stored.data());
    Bytes out = roomFor("LZ4", stated, due, packed * bestLz4Ratio);
    if (LZ4_decompress_safe(stored.text().data() + 4, reinterpret_cast<char*>(out.writable().data()), packed,
                            stated) != stated)
        fail(ErrorKind::Damaged, "it is damaged: its LZ4 data is invalid");
    return out;
}

Codec unshuffler(const Json& settings) {
    const std::optional<Json> given = settings.find("elementsize");
    const int64_t itemSize = given ? given->integer() : 4;
    return {[itemSize](const Bytes& stored, Due) {
                if (itemSize <= 1 || itemSize >= stored.size())
                    return stored;
                Bytes out = Bytes::allocate(stored.size());
                unshuffle(stored, itemSize, out.writable());
                return out;
            },
            std::identity()};
}

} // namespace

std::optional<Codec> compressorNamed(std::string_view name, const Json& settings) {
    if (name == "gzip" || name == "zlib")
        return inflater(name == "gzip" ? DeflateFrame::Gzip : DeflateFrame::Zlib);
    if (name == "zstd")
        return Codec{unpackZstd};
    if (name == "blosc")
        return Codec{unpackBlosc};
    if (name == "lz4")
        return Codec{unpackLz4};
    if (name == "bz2")
        return Codec{unpackBzip2};
    if (name == "lzma")
        return lzmaCodec(settings);
    if (name == "shuffle")
        return unshuffler(settings);
    return std::nullopt;
}

} // namespace tg::zarr
