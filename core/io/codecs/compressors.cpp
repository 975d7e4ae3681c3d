#include "core/io/codecs/compressors.h"

#include "core/base/error.h"
#include "core/io/codecs/blosc_frame.h"
#include "core/io/codecs/deflate.h"
#include "core/os/shared_library.h"

#include <QScopeGuard>
#include <QtEndian>
#include <blosc.h>
#include <bzlib.h>
#include <liblzf/lzf.h>
#include <lz4.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>

namespace tg {
namespace {

constinit os::SharedLibrary libblosc(TENSORGLASS_LIBBLOSC, "reading Blosc data");
TENSORGLASS_LAZY_FUNCTION(libblosc, blosc_cbuffer_validate);
TENSORGLASS_LAZY_FUNCTION(libblosc, blosc_decompress_ctx);

/// Where a stream's buffer starts if nothing bounds its size.
constexpr int64_t smallestBuffer = 64 * KiB;

/// For a library that decodes in one call. `fill` gives how many bytes it wrote, or a negative number if
/// the data is invalid or needs more room.
template <typename Fill>
Bytes decodeAtOnce(std::string_view codec, ExpectedSize expected, int64_t possible, Fill fill) {
    Bytes out =
        roomFor(codec, expected.exact.value_or(std::min(expected.most, possible)), expected, possible);
    const int64_t size = fill(out.writable());
    if (expected.exact && size != out.size())
        fail(ErrorKind::Damaged, "it is damaged: its {} data does not decode to the stated {} bytes", codec,
             out.size());
    if (size < 0)
        fail(ErrorKind::Damaged,
             "it is damaged: its {} data is invalid, or holds far more than its chunk needs", codec);
    return out.part(0, size);
}

enum class StreamState { More, Ended, Invalid };

/// For a library that decodes piece by piece. The buffer starts at `firstSize` and grows as the data needs.
/// `step` decodes some more into the span that it is given, and shortens that to what it has left empty.
template <typename Step>
Bytes drain(std::string_view codec, ExpectedSize expected, int64_t firstSize, Step step) {
    // One byte more than is allowed shows a stream that runs on.
    const int64_t most = expected.most + 1;
    Bytes out;
    for (int64_t done = 0;;) {
        Bytes larger = Bytes::allocate(std::min(most, std::max(firstSize, 4 * done)));
        std::copy_n(out.data(), done, larger.writable().data());
        out = std::move(larger);
        std::span<uint8_t> room = out.writable().subspan(done);
        const StreamState state = step(room);
        done = out.size() - std::ssize(room);
        expected.requireRoom(codec, done);
        // The cache counts only what is used, so spare room must not stay behind a result of unknown size.
        if (state == StreamState::Ended)
            return expected.isBounded() ? out.part(0, done)
                                        : Bytes::from(std::string(out.part(0, done).text()));
        if (state == StreamState::Invalid || !room.empty())
            fail(ErrorKind::Damaged, "it is damaged: its {} data is invalid or cut short", codec);
    }
}

/// The step of `drain` for zlib, bzip2 and liblzma, whose streams name their fields alike. `run` gives a
/// status, which is `more` or `ended` unless the data is invalid.
template <typename Stream, typename Run>
auto stepThrough(Stream& stream, const Bytes& stored, int more, int ended, Run run) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<uint8_t*>(stored.data()));
    stream.avail_in = stored.size();
    return [&stream, more, ended, run](std::span<uint8_t>& room) {
        stream.next_out = reinterpret_cast<decltype(stream.next_out)>(room.data());
        stream.avail_out = room.size();
        const int status = run();
        room = room.last(stream.avail_out);
        return status == ended  ? StreamState::Ended
               : status == more ? StreamState::More
                                : StreamState::Invalid;
    };
}

template <typename Stream> bool goesOnWith(const Stream& stream, std::string_view magic) {
    return std::string_view(reinterpret_cast<const char*>(stream.next_in), stream.avail_in)
        .starts_with(magic);
}

Bytes inflateStream(DeflateFrame frame, const Bytes& stored, ExpectedSize expected) {
    constexpr int gzipFlag = 16;
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + (frame == DeflateFrame::Gzip ? gzipFlag : 0)) != Z_OK)
        throw std::bad_alloc();
    const auto release = qScopeGuard([&] { inflateEnd(&stream); });
    const auto run = [&] {
        int status = inflate(&stream, Z_NO_FLUSH);
        while (status == Z_STREAM_END && frame == DeflateFrame::Gzip && goesOnWith(stream, "\x1f\x8b") &&
               inflateReset(&stream) == Z_OK)
            status = inflate(&stream, Z_NO_FLUSH);
        return status;
    };
    return drain("compressed", expected,
                 expected.isBounded() ? inflatedBound(stored.size()) + 1 : smallestBuffer,
                 stepThrough(stream, stored, Z_OK, Z_STREAM_END, run));
}

/// A gzip member ends with its size.
bool isOneMemberOf(const Bytes& stored, int64_t size) {
    return stored.size() >= 4 && qFromLittleEndian<quint32>(stored.data() + stored.size() - 4) == size;
}

Bytes inflateChunk(DeflateFrame frame, const Bytes& stored, ExpectedSize expected) {
    // libdeflate is the faster, but must be told the size, and reads one member.
    if (!expected.exact || (frame == DeflateFrame::Gzip && !isOneMemberOf(stored, *expected.exact)))
        return inflateStream(frame, stored, expected);
    Bytes out = roomFor("compressed", *expected.exact, expected, inflatedBound(stored.size()));
    inflateWhole(frame, stored, out.writable());
    return out;
}

/// The most that it can decode to.
int64_t zstdBound(const Bytes& stored) {
    const uint64_t possible = stored.size() * bestZstdRatio;
    const bool isOneFrame =
        ZSTD_findFrameCompressedSize(stored.data(), stored.size()) == stored.text().size();
    // A frame that does not state its size gives a huge number.
    return static_cast<int64_t>(
        isOneFrame ? std::min<uint64_t>(ZSTD_getFrameContentSize(stored.data(), stored.size()), possible)
                   : possible);
}

Bytes decodeZstdStream(const Bytes& stored, ExpectedSize expected) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context)
        throw std::bad_alloc();
    ZSTD_inBuffer in{stored.data(), static_cast<size_t>(stored.size()), 0};
    return drain("zstd", expected, smallestBuffer, [&](std::span<uint8_t>& room) {
        ZSTD_outBuffer out{room.data(), room.size(), 0};
        size_t status = 0;
        do // Each frame takes a call of its own.
            status = ZSTD_decompressStream(context.get(), &out, &in);
        while (status == 0 && in.pos < in.size);
        room = room.subspan(out.pos);
        return status == 0                 ? StreamState::Ended
               : ZSTD_isError(status) != 0 ? StreamState::Invalid
                                           : StreamState::More;
    });
}

bool isLzmaCoder(const LzmaFilter& filter) {
    return filter.id == LZMA_FILTER_LZMA1 || filter.id == LZMA_FILTER_LZMA2;
}

lzma_ret startRawLzma(lzma_stream& stream, const std::vector<LzmaFilter>& filters) {
    static_assert(LzmaFilter::longestChain == LZMA_FILTERS_MAX);
    struct FilterOptions {
        lzma_options_lzma coder{};
        lzma_options_delta delta{};
        lzma_options_bcj branches{};
    };
    std::array<FilterOptions, LZMA_FILTERS_MAX> options;
    std::array<lzma_filter, LZMA_FILTERS_MAX + 1> chain;
    chain.fill({LZMA_VLI_UNKNOWN, nullptr});
    for (size_t i = 0; i < filters.size(); ++i) {
        const LzmaFilter& filter = filters[i];
        auto& [coder, delta, branches] = options.at(i);
        if (isLzmaCoder(filter)) {
            if (lzma_lzma_preset(&coder, filter.preset.value_or(LZMA_PRESET_DEFAULT)))
                return LZMA_OPTIONS_ERROR;
            coder.dict_size = filter.dictionarySize.value_or(coder.dict_size);
            coder.lc = filter.literalContextBits.value_or(coder.lc);
            coder.lp = filter.literalPositionBits.value_or(coder.lp);
            coder.pb = filter.positionBits.value_or(coder.pb);
            chain[i] = {filter.id, &coder};
        } else if (filter.id == LZMA_FILTER_DELTA) {
            delta = {.type = LZMA_DELTA_TYPE_BYTE, .dist = filter.deltaDistance.value_or(1)};
            chain[i] = {filter.id, &delta};
        } else {
            branches.start_offset = filter.startOffset.value_or(0);
            chain[i] = {filter.id, &branches};
        }
    }
    return lzma_raw_decoder(&stream, chain.data());
}

} // namespace

Bytes roomFor(std::string_view codec, int64_t size, ExpectedSize expected, int64_t possible) {
    if (size < 0 || size > possible)
        fail(ErrorKind::Damaged,
             "it is damaged: its {} data is too short, and cannot hold the stated {} bytes", codec, size);
    expected.requireRoom(codec, size);
    if (size > 0 && size == std::ssize(expected.destination))
        return {nullptr, expected.destination.data(), size};
    return Bytes::allocate(size);
}

bool LzmaFilter::hasValidPreset() const {
    lzma_options_lzma ignored{};
    return !isLzmaCoder(*this) || !lzma_lzma_preset(&ignored, preset.value_or(LZMA_PRESET_DEFAULT));
}

Bytes decodeGzip(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    return inflateChunk(DeflateFrame::Gzip, stored, expected);
}

Bytes decodeZlib(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    return inflateChunk(DeflateFrame::Zlib, stored, expected);
}

Bytes decodeZstd(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    if (!expected.isBounded())
        return decodeZstdStream(stored, expected);
    return decodeAtOnce("zstd", expected, zstdBound(stored), [&](std::span<uint8_t> out) -> int64_t {
        const size_t result = ZSTD_decompress(out.data(), out.size(), stored.data(), stored.size());
        const ZSTD_ErrorCode error = ZSTD_getErrorCode(result);
        if (error == ZSTD_error_memory_allocation)
            throw std::bad_alloc();
        if (error == ZSTD_error_dstSize_tooSmall)
            return -1;
        if (error != ZSTD_error_no_error)
            fail(ErrorKind::Damaged, "it is damaged: its zstd data is invalid ({})",
                 ZSTD_getErrorName(result));
        return static_cast<int64_t>(result);
    });
}

Bytes decodeBlosc(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    size_t stated = 0;
    if (blosc_cbuffer_validate(stored.data(), stored.size(), &stated) != 0)
        fail(ErrorKind::Damaged, "it is damaged: its Blosc header is invalid, or it is cut short");
    Bytes out = roomFor("Blosc", static_cast<int64_t>(stated), expected, stored.size() * bestZstdRatio);
    if (!decodeUsualBlosc(stored, out.writable()) &&
        blosc_decompress_ctx(stored.data(), out.writable().data(), stated, 1) != out.size())
        fail(ErrorKind::Damaged, "it is damaged: its Blosc data is invalid");
    return out;
}

Bytes decodeLz4(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    return decodeAtOnce(
        "LZ4", expected, stored.size() * bestLz4Ratio, [&](std::span<uint8_t> out) -> int64_t {
            if (std::max(stored.size(), std::ssize(out)) > INT_MAX)
                return -1;
            return LZ4_decompress_safe(stored.text().data(), reinterpret_cast<char*>(out.data()),
                                       static_cast<int>(stored.size()), static_cast<int>(out.size()));
        });
}

Bytes decodeLzf(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    return decodeAtOnce("LZF", expected, stored.size() * bestLzfRatio, [&](std::span<uint8_t> out) {
        // liblzf reads one byte even of empty data, and gives 0 for an error.
        const int64_t size =
            out.empty() ? 0 : lzf_decompress(stored.data(), stored.size(), out.data(), out.size());
        return size > 0 ? size : -1;
    });
}

Bytes decodeBzip2(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    bz_stream stream{};
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK)
        throw std::bad_alloc();
    const auto release = qScopeGuard([&] { BZ2_bzDecompressEnd(&stream); });
    const auto run = [&] {
        int status = BZ2_bzDecompress(&stream);
        while (status == BZ_STREAM_END && goesOnWith(stream, "BZh")) {
            BZ2_bzDecompressEnd(&stream);
            if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK)
                throw std::bad_alloc();
            status = BZ2_bzDecompress(&stream);
        }
        return status;
    };
    return drain("bzip2", expected, smallestBuffer, stepThrough(stream, stored, BZ_OK, BZ_STREAM_END, run));
}

Bytes decodeLzma(const Bytes& stored, ExpectedSize expected, const CodecSettings& settings) {
    lzma_stream stream{};
    const auto release = qScopeGuard([&] { lzma_end(&stream); });
    const lzma_ret status = settings.lzmaFilters
                                ? startRawLzma(stream, *settings.lzmaFilters)
                                : lzma_auto_decoder(&stream, limits::chunkBytes, LZMA_CONCATENATED);
    if (status == LZMA_MEM_ERROR)
        throw std::bad_alloc();
    if (status != LZMA_OK)
        fail(ErrorKind::Unsupported, "its LZMA filters are not supported");
    const auto run = [&] { return lzma_code(&stream, LZMA_FINISH); };
    return drain("LZMA", expected, smallestBuffer,
                 stepThrough(stream, stored, LZMA_OK, LZMA_STREAM_END, run));
}

} // namespace tg
