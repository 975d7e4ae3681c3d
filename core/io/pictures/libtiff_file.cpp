#include "core/io/pictures/libtiff_file.h"

#include "core/os/shared_library.h"
#include "core/text/text.h"

#include <tiffio.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace tg::pictures {
namespace {

constinit os::SharedLibrary libtiff(TENSORGLASS_LIBTIFF, "reading this TIFF");
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFClientOpenExt);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFClose);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFGetField);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFGetFieldDefaulted);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFIsTiled);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFNumberOfDirectories);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsAlloc);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsFree);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsSetErrorHandlerExtR);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsSetWarningHandlerExtR);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFReadEncodedStrip);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFReadEncodedTile);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFReadRGBAImageOriented);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFSetField);

bool isHarmlessWarning(const char* format) {
    constexpr std::array harmless{
        "Old-style LZW", "not terminated with EOI", "size exceeds expected", "progressive mode",
        "Discarding",    "old-style JPEG"};
    return std::ranges::any_of(harmless, [&](const char* words) { return std::strstr(format, words); });
}

LibtiffFile& fileBehind(void* handle) {
    return *static_cast<LibtiffFile*>(handle);
}

} // namespace

LibtiffFile::LibtiffFile(File& file, std::string codec) : m_file(file), m_codec(std::move(codec)) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&::TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                     TIFFOpenOptionsFree);
    if (!options)
        throw std::bad_alloc();
    const auto onError = [](TIFF*, void* handle, const char*, const char* format, va_list arguments) {
        fileBehind(handle).complain(format, arguments);
        return 1;
    };
    const auto onWarning = [](TIFF*, void* handle, const char*, const char* format, va_list arguments) {
        if (fileBehind(handle).m_isDecoding && !isHarmlessWarning(format))
            fileBehind(handle).complain(format, arguments);
        return 1;
    };
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), onWarning, this);
    const auto read = [](thandle_t handle, void* out, tmsize_t wanted) -> tmsize_t {
        LibtiffFile& self = fileBehind(handle);
        const auto start = static_cast<int64_t>(std::min<uint64_t>(self.m_position, self.m_file.size()));
        const Result<Bytes> given = capture(
            [&] { return self.m_file.part(start, std::min<int64_t>(wanted, self.m_file.size() - start)); });
        if (!given) {
            self.m_readError = self.m_readError.value_or(given.error());
            return 0;
        }
        self.m_position += given->size();
        return static_cast<tmsize_t>(given->text().copy(static_cast<char*>(out), given->size()));
    };
    const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
        LibtiffFile& self = fileBehind(handle);
        return self.m_position = offset + (whence == SEEK_CUR   ? self.m_position
                                           : whence == SEEK_END ? self.m_file.size()
                                                                : 0);
    };
    const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
    const auto close = [](thandle_t) { return 0; };
    const auto size = [](thandle_t handle) -> toff_t { return fileBehind(handle).m_file.size(); };
    const auto map = [](thandle_t handle, void** base, toff_t* bytes) {
        File& mapped = fileBehind(handle).m_file;
        if (!mapped.isInMemory())
            return 0;
        *base = const_cast<uint8_t*>(mapped.part(0, mapped.size()).data());
        *bytes = mapped.size();
        return 1;
    };
    const auto unmap = [](thandle_t, void*, toff_t) {};
    m_tiff = TIFFClientOpenExt("file", "rc", this, read, write, seek, close, size, map, unmap, options.get());
    if (m_tiff && m_readError)
        TIFFClose(std::exchange(m_tiff, nullptr));
    if (!m_tiff)
        check(false);
}

LibtiffFile::~LibtiffFile() {
    TIFFClose(m_tiff);
}

void LibtiffFile::complain(const char* format, va_list arguments) {
    if (m_complaint[0] == '\0')
        std::vsnprintf(m_complaint.data(), m_complaint.size(), format, arguments);
}

void LibtiffFile::check(bool isDone) const {
    if (m_readError)
        throw *m_readError;
    const std::string_view reason = m_complaint.data();
    for (const std::string_view words :
         {"unsupported", "not supported", "not implemented", "not configured"}) {
        if (containsIgnoringCase(reason, words))
            fail(ErrorKind::Unsupported, "libtiff cannot decode its {} data ({})", m_codec,
                 printable(reason));
    }
    if (!isDone || !reason.empty())
        fail(ErrorKind::Damaged, "it is damaged: its {} data is invalid or cut short ({})", m_codec,
             reason.empty() ? "no reason given" : printable(reason));
}

int64_t LibtiffFile::shortField(uint32_t tag) const {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(m_tiff, tag, &value);
    return value;
}

int64_t LibtiffFile::longField(uint32_t tag) const {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(m_tiff, tag, &value);
    return value;
}

std::span<const uint16_t> LibtiffFile::extraSamples() const {
    uint16_t count = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(m_tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return {kinds, kinds ? count : size_t{0}};
}

std::array<const uint16_t*, 3> LibtiffFile::colourMap() const {
    std::array<const uint16_t*, 3> map{};
    TIFFGetFieldDefaulted(m_tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]);
    return map;
}

bool LibtiffFile::isTiled() const {
    return TIFFIsTiled(m_tiff) != 0;
}

int64_t LibtiffFile::pageCount() const {
    return TIFFNumberOfDirectories(m_tiff);
}

void LibtiffFile::convertJpegColours() {
    TIFFSetField(m_tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

Bytes LibtiffFile::decodeOnto(uint8_t blank, int64_t number, int64_t bytes) {
    Bytes rows = Bytes::allocate(bytes);
    std::ranges::fill(rows.writable(), blank);
    // What it said of tags that it passed over does not concern the pixels.
    m_complaint = {};
    m_isDecoding = true;
    const auto& read = isTiled() ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    check(read(m_tiff, static_cast<uint32_t>(number), rows.writable().data(), bytes) == bytes);
    return rows;
}

Bytes LibtiffFile::decodeSegment(int64_t number, int64_t rows, int64_t usedRows, int64_t rowBytes) {
    const int64_t codec = shortField(TIFFTAG_COMPRESSION);
    if (codec != COMPRESSION_CCITTRLE && codec != COMPRESSION_CCITTFAX3 && codec != COMPRESSION_CCITTFAX4 &&
        codec != COMPRESSION_CCITTRLEW)
        return decodeOnto(0, number, rows * rowBytes);
    // libtiff says nothing if a fax ends early. A last row that takes after any blank was never written.
    for (const uint8_t blank : {0xa5, 0x5a}) {
        Bytes decoded = decodeOnto(blank, number, rows * rowBytes);
        const Bytes last = decoded.part((usedRows - 1) * rowBytes, rowBytes);
        if (last.text().find_first_not_of(static_cast<char>(blank)) != std::string_view::npos)
            return decoded;
    }
    fail(ErrorKind::Damaged, "it is damaged: its {} data ends before its last row", m_codec);
}

void LibtiffFile::decodeAsRgba(std::span<uint32_t> pixels) {
    m_complaint = {};
    m_isDecoding = true;
    check(TIFFReadRGBAImageOriented(m_tiff, longField(TIFFTAG_IMAGEWIDTH), longField(TIFFTAG_IMAGELENGTH),
                                    pixels.data(), static_cast<int>(shortField(TIFFTAG_ORIENTATION)),
                                    1) != 0);
}

} // namespace tg::pictures
