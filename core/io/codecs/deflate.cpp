#include "core/io/codecs/deflate.h"

#include "core/base/error.h"

#include <libdeflate.h>

#include <algorithm>

namespace tg {

int64_t inflatedBound(int64_t storedBytes) {
    constexpr int64_t bestRatio = 1032;
    return std::min(storedBytes, INT64_MAX / bestRatio) * bestRatio;
}

void inflateWhole(DeflateFrame frame, const Bytes& stored, std::span<uint8_t> out) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor)
        throw std::bad_alloc();
    auto* inflate = libdeflate_deflate_decompress;
    if (frame != DeflateFrame::Raw)
        inflate = frame == DeflateFrame::Zlib ? libdeflate_zlib_decompress : libdeflate_gzip_decompress;
    switch (inflate(decompressor.get(), stored.data(), stored.size(), out.data(), out.size(), nullptr)) {
    case LIBDEFLATE_SUCCESS:
        return;
    case LIBDEFLATE_SHORT_OUTPUT:
        fail(ErrorKind::Damaged, "it is damaged: it inflates to less than the stated {} bytes", out.size());
    case LIBDEFLATE_INSUFFICIENT_SPACE:
        fail(ErrorKind::Damaged, "it is damaged: it inflates to more than the stated {} bytes", out.size());
    case LIBDEFLATE_BAD_DATA:
        break;
    }
    fail(ErrorKind::Damaged, "it is damaged: the compressed data is invalid or fails its checksum");
}

Bytes deflateWhole(DeflateFrame frame, std::string_view plain, int level) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(level), libdeflate_free_compressor);
    if (!compressor)
        throw std::bad_alloc();
    auto* deflate = libdeflate_deflate_compress;
    if (frame != DeflateFrame::Raw)
        deflate = frame == DeflateFrame::Zlib ? libdeflate_zlib_compress : libdeflate_gzip_compress;
    // Gzip's frame is the largest.
    Bytes out =
        Bytes::allocate(static_cast<int64_t>(libdeflate_gzip_compress_bound(compressor.get(), plain.size())));
    const size_t length =
        deflate(compressor.get(), plain.data(), plain.size(), out.writable().data(), out.size());
    return out.part(0, static_cast<int64_t>(length));
}

Bytes gzipWhole(std::string_view plain) {
    return deflateWhole(DeflateFrame::Gzip, plain, 1);
}

} // namespace tg
