#pragma once

#include "core/base/error.h"
#include "core/io/pictures/picture_file.h"

#include <array>
#include <cstdarg>

struct tiff;

namespace tg::pictures {

/// The first page of a TIFF file, opened by libtiff. Where that would warn and make pixels up, this throws.
class LibtiffFile {
public:
    /// `file` must outlive it. `codec` names the compression in messages.
    LibtiffFile(File& file, std::string codec);
    ~LibtiffFile();
    LibtiffFile(const LibtiffFile&) = delete;
    LibtiffFile& operator=(const LibtiffFile&) = delete;

    /// These take tags whose values are of that type, and give TIFF's default for one that is absent, or 0.
    int64_t shortField(uint32_t tag) const;
    int64_t longField(uint32_t tag) const;
    /// Empty unless the file describes them.
    std::span<const uint16_t> extraSamples() const;
    /// Red, green and blue, each with an entry for every index. Null if there is none.
    std::array<const uint16_t*, 3> colourMap() const;
    bool isTiled() const;
    int64_t pageCount() const;

    /// Has the JPEG decoder turn YCbCr into RGB.
    void convertJpegColours();
    /// A strip or tile, of whose `rows` only the first `usedRows` need be stored.
    Bytes decodeSegment(int64_t number, int64_t rows, int64_t usedRows, int64_t rowBytes);
    /// The page as libtiff converts it, with its rows as they are stored. Red is in the lowest byte.
    void decodeAsRgba(std::span<uint32_t> pixels);

private:
    Bytes decodeOnto(uint8_t blank, int64_t number, int64_t bytes);
    void check(bool isDone) const;
    void complain(const char* format, va_list arguments);

    File& m_file;
    std::string m_codec;
    uint64_t m_position = 0;
    bool m_isDecoding = false;
    /// libtiff's callbacks must not throw, so they leave the first of each here.
    std::array<char, 256> m_complaint{};
    std::optional<Error> m_readError;
    ::tiff* m_tiff = nullptr;
};

} // namespace tg::pictures
