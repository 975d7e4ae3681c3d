#include "core/formats/zarr/codecs/streams.h"

#include "core/base/error.h"

#define ZLIB_CONST
#include <QScopeGuard>
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

namespace tg::zarr {
namespace {

enum class Progress { More, Ended, Invalid };

/// Decodes some more into `room`, and shortens that to what it has left empty.
using Step = std::function<Progress(std::span<uint8_t>& room)>;

Bytes drain(std::string_view codec, Due due, const Step& step) {
    // One byte more than is allowed shows a stream that runs on.
    const int64_t most = due.most + 1;
    Bytes out;
    for (int64_t done = 0;;) {
        Bytes larger = Bytes::allocate(std::min(most, std::max(64 * KiB, 4 * done)));
        std::copy_n(out.data(), done, larger.writable().data());
        out = std::move(larger);
        std::span<uint8_t> room = out.writable().subspan(done);
        const Progress progress = step(room);
        done = out.size() - std::ssize(room);
        due.requireRoom(codec, done);
        // The cache counts only what is used, so spare room must not stay behind it.
        if (progress == Progress::Ended)
            return due.size ? out.part(0, done) : Bytes::from(std::string(out.part(0, done).text()));
        if (progress == Progress::Invalid || !room.empty())
            fail(ErrorKind::Damaged, "it is damaged: its {} data is invalid or cut short", codec);
    }
}

/// zlib, bzip2 and liblzma all name these fields alike.
template <typename Stream, typename Run>
Bytes drainStream(std::string_view codec, Stream& stream, const Bytes& stored, Due due, int more, int ended,
                  Run run) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<uint8_t*>(stored.data()));
    stream.avail_in = stored.size();
    return drain(codec, due, [&](std::span<uint8_t>& room) {
        stream.next_out = reinterpret_cast<decltype(stream.next_out)>(room.data());
        stream.avail_out = room.size();
        const int status = run();
        room = room.last(stream.avail_out);
        return status == ended ? Progress::Ended : status == more ? Progress::More : Progress::Invalid;
    });
}

template <typename Stream> bool goesOnWith(const Stream& stream, std::string_view magic) {
    return std::string_view(reinterpret_cast<const char*>(stream.next_in), stream.avail_in)
        .starts_with(magic);
}

/// Python's FORMAT_RAW has no header, so its filters are in the metadata.
class RawLzmaFilters {
public:
    explicit RawLzmaFilters(const Json& list) {
        if (list.list().size() > LZMA_FILTERS_MAX)
            list.failNot("a short list");
        for (const Json& filter : list.items()) {
            const auto take = [&](std::string_view name, uint32_t& value) {
                if (const std::optional<Json> given = filter.find(name))
                    value = given->size();
            };
            Options& options = m_options[m_filters.size()];
            lzma_filter& added =
                m_filters.emplace_back(lzma_filter{filter.at("id").unsignedInteger(), &options.branches});
            if (added.id == LZMA_FILTER_LZMA1 || added.id == LZMA_FILTER_LZMA2) {
                uint32_t preset = LZMA_PRESET_DEFAULT;
                take("preset", preset);
                if (lzma_lzma_preset(&options.lzma, preset))
                    filter.failNot("a filter with a valid preset");
                take("dict_size", options.lzma.dict_size);
                take("lc", options.lzma.lc);
                take("lp", options.lzma.lp);
                take("pb", options.lzma.pb);
                added.options = &options.lzma;
            } else if (added.id == LZMA_FILTER_DELTA) {
                take("dist", options.delta.dist);
                added.options = &options.delta;
            }
            take("start_offset", options.branches.start_offset);
        }
        m_filters.push_back({LZMA_VLI_UNKNOWN, nullptr});
    }
    RawLzmaFilters(const RawLzmaFilters&) = delete;

    const lzma_filter* get() const { return m_filters.data(); }

private:
    struct Options {
        lzma_options_lzma lzma{};
        lzma_options_delta delta{.type = LZMA_DELTA_TYPE_BYTE, .dist = 1};
        lzma_options_bcj branches{};
    };
    std::array<Options, LZMA_FILTERS_MAX> m_options;
    std::vector<lzma_filter> m_filters;
};

} // namespace

Bytes inflateStream(DeflateFrame frame, const Bytes& stored, Due due) {
    constexpr int gzipFlag = 16;
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + (frame == DeflateFrame::Gzip ? gzipFlag : 0)) != Z_OK)
        throw std::bad_alloc();
    const auto release = qScopeGuard([&] { inflateEnd(&stream); });
    return drainStream("compressed", stream, stored, due, Z_OK, Z_STREAM_END, [&] {
        int status = inflate(&stream, Z_NO_FLUSH);
        while (status == Z_STREAM_END && frame == DeflateFrame::Gzip && goesOnWith(stream, "\x1f\x8b") &&
               inflateReset(&stream) == Z_OK)
            status = inflate(&stream, Z_NO_FLUSH);
        return status;
    });
}

Bytes unpackZstdStream(const Bytes& stored, Due due) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context)
        throw std::bad_alloc();
    ZSTD_inBuffer in{stored.data(), static_cast<size_t>(stored.size()), 0};
    return drain("zstd", due, [&](std::span<uint8_t>& room) {
        ZSTD_outBuffer out{room.data(), room.size(), 0};
        size_t status = 0;
        do // Each frame takes a call of its own.
            status = ZSTD_decompressStream(context.get(), &out, &in);
        while (status == 0 && in.pos < in.size);
        room = room.subspan(out.pos);
        return status == 0 ? Progress::Ended : ZSTD_isError(status) != 0 ? Progress::Invalid : Progress::More;
    });
}

Bytes unpackBzip2(const Bytes& stored, Due due) {
    bz_stream stream{};
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK)
        throw std::bad_alloc();
    const auto release = qScopeGuard([&] { BZ2_bzDecompressEnd(&stream); });
    return drainStream("bzip2", stream, stored, due, BZ_OK, BZ_STREAM_END, [&] {
        int status = BZ2_bzDecompress(&stream);
        while (status == BZ_STREAM_END && goesOnWith(stream, "BZh")) {
            BZ2_bzDecompressEnd(&stream);
            if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK)
                throw std::bad_alloc();
            status = BZ2_bzDecompress(&stream);
        }
        return status;
    });
}

Codec lzmaCodec(const Json& settings) {
    const bool isRaw = settings.textAt("format") == "3";
    const auto filters = isRaw ? std::make_shared<const RawLzmaFilters>(settings.at("filters")) : nullptr;
    return {[filters](const Bytes& stored, Due due) {
        lzma_stream stream{};
        const auto release = qScopeGuard([&] { lzma_end(&stream); });
        const lzma_ret status = filters ? lzma_raw_decoder(&stream, filters->get())
                                        : lzma_auto_decoder(&stream, limits::chunkBytes, LZMA_CONCATENATED);
        if (status == LZMA_MEM_ERROR)
            throw std::bad_alloc();
        if (status != LZMA_OK)
            fail(ErrorKind::Unsupported, "its LZMA filters are not supported");
        return drainStream("LZMA", stream, stored, due, LZMA_OK, LZMA_STREAM_END,
                           [&] { return lzma_code(&stream, LZMA_FINISH); });
    }};
}

} // namespace tg::zarr
