#include "core/formats/tiff/segments.h"
#include "core/os/shared_library.h"

#include <tiffio.h>

#include <cstdio>
#include <cstring>

namespace tg::tiff {
namespace {

constinit os::SharedLibrary libtiff(TENSORGLASS_LIBTIFF, "reading a TIFF in LZW, PackBits, CCITT or JPEG");
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFClientOpenExt);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFClose);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsAlloc);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsFree);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsSetErrorHandlerExtR);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFOpenOptionsSetWarningHandlerExtR);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFReadEncodedStrip);
TENSORGLASS_LAZY_FUNCTION(libtiff, TIFFSetField);

/// Whether JPEG's colours are to become RGB. A stream with a JFIF marker is YCbCr whatever the page says.
bool isJpegOfYCbCr(const PageFormat& format, const StoredSegment& segment) {
    const bool isJfif = segment.bytes.size() > 10 && segment.bytes.text().substr(6, 4) == "JFIF";
    return format.codec() == Codec::Jpeg && format.segment[Samples] == 3 &&
           (format.photometric == YCbCr || (format.photometric == Rgb && isJfif));
}

/// A little-endian TIFF whose one strip is the segment.
std::string fileOfSegment(const PageFormat& format, const StoredSegment& segment) {
    // LZW and PackBits know only bytes.
    const bool hasPixels = format.codec() == Codec::Jpeg || format.codec() == Codec::Fax;
    constexpr int64_t dataOffset = 256;
    std::vector<std::pair<Tag, int64_t>> fields{
        {Tag::ImageWidth, hasPixels ? format.segment[Columns] : format.rowBytes()},
        {Tag::ImageLength, segment.rows},
        {Tag::BitsPerSample, hasPixels ? format.bits : 8},
        {Tag::Compression, format.compression},
        {Tag::Photometric, isJpegOfYCbCr(format, segment) ? YCbCr : MinIsBlack},
        {Tag::StripOffsets, dataOffset},
        {Tag::SamplesPerPixel, hasPixels ? format.segment[Samples] : 1},
        {Tag::RowsPerStrip, segment.rows},
        {Tag::StripByteCounts, segment.bytes.size()}};
    if (format.faxOptions != 0)
        fields.emplace_back(Tag::T4Options, format.faxOptions);
    // Fewer bytes would have to lie in the directory, and hold no table.
    if (segment.jpegTables.size() > 4)
        fields.emplace_back(Tag::JpegTables, dataOffset + segment.bytes.size());

    std::string file("II*\0\x08\0\0\0", 8);
    const auto put = [&](uint64_t number, int bytes) {
        for (int i = 0; i < bytes; ++i)
            file += static_cast<char>(number >> 8 * i);
    };
    put(fields.size(), 2);
    for (const auto& [tag, value] : fields) {
        put(static_cast<uint16_t>(tag), 2);
        put(tag == Tag::JpegTables ? TIFF_UNDEFINED : TIFF_LONG, 2);
        put(tag == Tag::JpegTables ? segment.jpegTables.size() : 1, 4);
        put(value, 4);
    }
    file.resize(dataOffset);
    return file.append(segment.bytes.text()).append(segment.jpegTables);
}

/// What libtiff's callbacks share. They must not throw.
struct Session {
    std::string file;
    uint64_t position = 0;
    bool isDecoding = false;
    /// The first.
    std::array<char, 256> complaint{};

    static Session& of(void* handle) { return *static_cast<Session*>(handle); }

    static tmsize_t read(thandle_t handle, void* out, tmsize_t wanted) {
        Session& session = of(handle);
        const size_t given = session.file.copy(static_cast<char*>(out), wanted,
                                               std::min<uint64_t>(session.position, session.file.size()));
        session.position += given;
        return static_cast<tmsize_t>(given);
    }

    static toff_t seek(thandle_t handle, toff_t offset, int whence) {
        Session& session = of(handle);
        return session.position = offset + (whence == SEEK_CUR   ? session.position
                                            : whence == SEEK_END ? session.file.size()
                                                                 : 0);
    }

    static int onError(TIFF*, void* handle, const char*, const char* format, va_list arguments) {
        if (auto& text = of(handle).complaint; text[0] == '\0')
            std::vsnprintf(text.data(), text.size(), format, arguments);
        return 1;
    }

    /// Most warnings of a decoder mean that it has made pixels up.
    static int onWarning(TIFF* tiff, void* handle, const char* module, const char* format,
                         va_list arguments) {
        constexpr std::array harmless{"Old-style LZW", "not terminated with EOI", "size exceeds expected",
                                      "progressive mode", "Discarding"};
        const auto isThis = [&](const char* words) { return std::strstr(format, words) != nullptr; };
        return of(handle).isDecoding && std::ranges::none_of(harmless, isThis)
                   ? onError(tiff, handle, module, format, arguments)
                   : 1;
    }
};

using Handle = std::unique_ptr<TIFF, decltype(&::TIFFClose)>;

Handle openSession(Session& session) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&::TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                     TIFFOpenOptionsFree);
    if (!options)
        throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Session::onError, &session);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Session::onWarning, &session);
    const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
    const auto close = [](thandle_t) { return 0; };
    const auto size = [](thandle_t handle) -> toff_t { return Session::of(handle).file.size(); };
    const auto map = [](thandle_t handle, void** base, toff_t* bytes) {
        *base = Session::of(handle).file.data();
        *bytes = Session::of(handle).file.size();
        return 1;
    };
    const auto unmap = [](thandle_t, void*, toff_t) {};
    return {TIFFClientOpenExt("segment", "rc", &session, Session::read, write, Session::seek, close, size,
                              map, unmap, options.get()),
            TIFFClose};
}

/// Keeps a false size from taking memory that the stored bytes could never fill.
void requirePossible(const PageFormat& format, const StoredSegment& segment) {
    constexpr int64_t widestFax = MiB;
    const bool isFax = format.codec() == Codec::Fax;
    if (isFax && format.segment[Columns] > widestFax)
        fail(ErrorKind::OverLimit, "its rows are over the limit of {} pixels for CCITT",
             formatCount(widestFax));
    // A fax takes at least a bit for a row.
    const int64_t bestRatio = isFax                               ? 8 * format.rowBytes()
                              : format.codec() == Codec::PackBits ? 64
                                                                  : 4 * KiB;
    if (const int64_t bytes = segment.rows * format.rowBytes();
        bytes > std::max(4 * MiB, segment.bytes.size() * bestRatio))
        fail(ErrorKind::Damaged,
             "it is damaged: its {} data is too short, and cannot hold the stated {} bytes",
             format.compressionName(), bytes);
}

/// What libtiff does not write of the result stays `blank`.
Bytes decodeOnto(uint8_t blank, const PageFormat& format, const StoredSegment& segment) {
    Session session{fileOfSegment(format, segment)};
    Bytes rows = Bytes::allocate(segment.rows * format.rowBytes());
    std::ranges::fill(rows.writable(), blank);
    const Handle tiff = openSession(session);
    if (tiff && isJpegOfYCbCr(format, segment))
        TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    session.isDecoding = true;
    const bool isWhole =
        tiff && TIFFReadEncodedStrip(tiff.get(), 0, rows.writable().data(), rows.size()) == rows.size();
    const std::string_view reason = session.complaint.data();
    if (containsIgnoringCase(reason, "unsupported") || containsIgnoringCase(reason, "not supported"))
        fail(ErrorKind::Unsupported, "libtiff cannot decode its {} data ({})", format.compressionName(),
             printable(reason));
    if (!isWhole || !reason.empty())
        fail(ErrorKind::Damaged, "it is damaged: its {} data is invalid or cut short ({})",
             format.compressionName(), reason.empty() ? "no reason given" : printable(reason));
    return rows;
}

} // namespace

Bytes decompressWithLibtiff(const PageFormat& format, const StoredSegment& segment) {
    requirePossible(format, segment);
    if (format.codec() != Codec::Fax)
        return decodeOnto(0, format, segment);
    // libtiff says nothing if a fax ends early. A last row that takes after any blank was never written.
    for (const uint8_t blank : {0xa5, 0x5a}) {
        Bytes rows = decodeOnto(blank, format, segment);
        const Bytes last = rows.part((segment.usedRows - 1) * format.rowBytes(), format.rowBytes());
        if (last.text().find_first_not_of(static_cast<char>(blank)) != std::string_view::npos)
            return rows;
    }
    fail(ErrorKind::Damaged, "it is damaged: its {} data ends before its last row", format.compressionName());
}

} // namespace tg::tiff
