#pragma once

#include "core/formats/support/window_reader.h"

#include <vector>

// A TIFF file is a chain of directories (IFDs). Each is a list of tagged fields that describes one page.
namespace tg::tiff {

enum class Tag : uint16_t {
    NewSubfileType = 254,
    ImageWidth = 256,
    ImageLength = 257,
    BitsPerSample = 258,
    Compression = 259,
    Photometric = 262,
    FillOrder = 266,
    DocumentName = 269,
    ImageDescription = 270,
    Make = 271,
    Model = 272,
    StripOffsets = 273,
    Orientation = 274,
    SamplesPerPixel = 277,
    RowsPerStrip = 278,
    StripByteCounts = 279,
    XResolution = 282,
    YResolution = 283,
    PlanarConfiguration = 284,
    PageName = 285,
    T4Options = 292,
    ResolutionUnit = 296,
    Software = 305,
    DateTime = 306,
    Artist = 315,
    Predictor = 317,
    ColorMap = 320,
    TileWidth = 322,
    TileLength = 323,
    TileOffsets = 324,
    TileByteCounts = 325,
    SubIfds = 330,
    SampleFormat = 339,
    JpegTables = 347,
    JpegInterchangeFormat = 513,
    YCbCrSubsampling = 530,
    ImageDepth = 32997,
    TileDepth = 32998,
    Copyright = 33432,
    MdGelFileTag = 33445,
    ModelPixelScale = 33550,
    OlympusSis = 33560,
    MetaMorphPlanes = 33629,
    ModelTiepoint = 33922,
    FluoViewHeader = 34361,
    LsmInfo = 34412,
    GdalMetadata = 42112,
    GdalNoData = 42113,
    MicroManager = 51123,
    NdpiFormat = 65420,
};

struct Field {
    Tag tag{};
    uint16_t type = 0;
    /// 0 for a field that is absent.
    int64_t count = 0;
    /// The values if they fit, and otherwise their offset.
    std::array<char, 8> contents{};
};

struct Directory {
    std::vector<Field> fields;
    int64_t next = 0;
    int64_t bytes = 0;

    /// The first with that tag, or an absent one.
    Field operator[](Tag tag) const;
    bool has(Tag tag) const { return (*this)[tag].count > 0; }
};

struct File {
    ByteSourcePtr bytes;
    std::endian order = std::endian::little;
    bool isBig = false;
};

/// For one thread.
class DirectoryReader {
public:
    DirectoryReader(const File& file, Job& job) : m_file(file), m_window(file.bytes, job) {}

    const File& file() const { return m_file; }
    Job& job() const { return m_window.job(); }

    int64_t firstOffset();
    Directory directoryAt(int64_t offset);

    /// Throws Damaged unless the field has these values, and they are integers.
    std::vector<int64_t> integers(const Field& field, int64_t first, int64_t count);
    /// The first value.
    int64_t integer(const Field& field, int64_t ifAbsent);
    /// At most `most` numbers of any type.
    std::vector<double> reals(const Field& field, int64_t most);
    std::string bytes(const Field& field);
    /// Without the zeros and blanks at its end. Empty for a field of another type.
    std::string text(const Field& field);

private:
    int64_t offsetAt(std::string_view bytes, size_t at) const;
    std::string_view valuesOf(const Field& field, int64_t first, int64_t count);

    File m_file;
    WindowReader m_window;
};

} // namespace tg::tiff
