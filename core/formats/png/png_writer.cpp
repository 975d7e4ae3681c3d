#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"
#include "core/engine/tiles.h"
#include "core/formats/png/png.h"
#include "core/os/shared_library.h"
#include "core/render/picture.h"
#include "core/render/plane.h"
#include "core/work/job.h"

#include "core/render/masking.h"
#include "core/render/named_axes.h"
#include <png.h>

namespace tg {
namespace {

constinit os::SharedLibrary libpng(TENSORGLASS_LIBPNG, "writing a PNG");
TENSORGLASS_LAZY_FUNCTION(libpng, png_create_info_struct);
TENSORGLASS_LAZY_FUNCTION(libpng, png_create_write_struct);
TENSORGLASS_LAZY_FUNCTION(libpng, png_destroy_write_struct);
TENSORGLASS_LAZY_FUNCTION(libpng, png_get_io_ptr);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_IHDR);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_PLTE);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_bgr);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_compression_level);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_filler);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_filter);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_swap);
TENSORGLASS_LAZY_FUNCTION(libpng, png_set_write_fn);
TENSORGLASS_LAZY_FUNCTION(libpng, png_write_end);
TENSORGLASS_LAZY_FUNCTION(libpng, png_write_info);
TENSORGLASS_LAZY_FUNCTION(libpng, png_write_row);

/// What libpng, and so most readers, accept by default.
constexpr int64_t longestSide = 1'000'000;

/// Encodes a PNG row by row, so that the whole picture need not be in memory.
class PngStream {
public:
    using Sink = std::function<void(std::string_view)>;

    explicit PngStream(Sink sink) : m_sink(std::move(sink)) {
        // libpng expects its handlers to jump out of it, so an exception may do the same.
        const auto raise = [](png_structp, const char* reason) {
            fail(ErrorKind::Io, "cannot write the PNG: {}", reason);
        };
        const auto keepQuiet = [](png_structp, const char*) {};
        m_png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, raise, keepQuiet);
        m_info = png_create_info_struct(m_png);
        if (!m_info)
            throw std::bad_alloc();
        const auto emit = [](png_structp png, png_bytep data, size_t size) {
            (*static_cast<Sink*>(png_get_io_ptr(png)))({reinterpret_cast<const char*>(data), size});
        };
        png_set_write_fn(m_png, &m_sink, emit, [](png_structp) {});
    }
    ~PngStream() { png_destroy_write_struct(&m_png, &m_info); }
    PngStream(const PngStream&) = delete;
    PngStream& operator=(const PngStream&) = delete;

    /// Before `begin`. Trying each filter on each row takes as long as to compress it.
    void hurry() {
        png_set_filter(m_png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
        png_set_compression_level(m_png, 1);
    }

    /// With a `palette`, the one channel holds indices into it.
    void begin(Resolution size, int64_t channels, int64_t sampleBytes, std::span<const Rgb> palette = {}) {
        const int single = palette.empty() ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_PALETTE;
        const int colour = channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB;
        png_set_IHDR(m_png, m_info, size.width, size.height, static_cast<int>(8 * sampleBytes),
                     channels == 1 ? single : colour, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                     PNG_FILTER_TYPE_DEFAULT);
        std::vector<png_color> entries;
        for (const Rgb entry : palette)
            entries.push_back({redOf(entry), greenOf(entry), blueOf(entry)});
        if (!entries.empty())
            png_set_PLTE(m_png, m_info, entries.data(), static_cast<int>(entries.size()));
        png_write_info(m_png, m_info);
        png_set_swap(m_png);
    }

    /// For rows that come through `writeImage`.
    void beginImage(Resolution size, bool hasAlpha) {
        begin(size, hasAlpha ? 4 : 3, 1);
        png_set_bgr(m_png);
        if (!hasAlpha)
            png_set_filler(m_png, 0, PNG_FILLER_AFTER);
    }

    void writeImage(const Image& image) {
        writeRows(reinterpret_cast<const uint8_t*>(image.pixels().data()), image.height(),
                  image.width() * int64_t{sizeof(Rgb)});
    }

    void writeRows(const uint8_t* first, int64_t rows, int64_t stride) {
        for (int64_t row = 0; row < rows; ++row)
            png_write_row(m_png, first + row * stride);
    }

    void end() { png_write_end(m_png, nullptr); }

private:
    Sink m_sink;
    png_structp m_png;
    png_infop m_info;
};

PlaneSpec planeOf(const ExportRequest& request) {
    const ExportItem& item = request.items.front();
    if (item.array->dtype == DType::String)
        fail(ErrorKind::Unsupported, "a PNG cannot hold strings");
    // With no axis of length 1 in the way, (1, H, W, 3) is a picture too.
    Slice slice = item.slice;
    for (size_t axis = 0; axis < slice.box.size() && slice.shape().size() > 3; ++axis)
        slice.dropped[axis] = slice.dropped[axis] || slice.box[axis].count == 1;
    PlaneSpec spec = request.layout.value_or(guessPlane(slice, true, axisKindsOf(*item.array)));
    spec.box = slice.box;
    spec.part = request.part;
    const CellRect cells = spec.allCells();
    if (cells.isEmpty() ||
        cells.rows * cells.columns * spec.along(spec.channelAxis).count != elementCount(slice.shape()))
        fail(ErrorKind::Usage,
             "a PNG holds one plane, grey or with 3 or 4 channels, but the shape is {}; choose a slice",
             formatShape(item.slice.shape()));
    if (std::max(cells.rows, cells.columns) > longestSide)
        fail(ErrorKind::OverLimit, "the shape {} is over the limit of 1,000,000 pixels a side for a PNG",
             formatShape(slice.shape()));
    return spec;
}

ColourScale scaleOf(const ExportRequest& request, const PlaneSpec& spec, Job& job) {
    const Array& array = *request.items.front().array;
    ValueRange range{.isNanMissing = masksWithNan(array)};
    LabelTally tally;
    std::mutex mutex;
    forEachTile(array, request.items.front().slice.box, TileOrder::Unplaced, job, [&](const Tile& tile) {
        std::vector<double> values(tile.block.count());
        toDoubles(array.dtype, tile.block.data.data(), values, spec.part);
        LabelTally own;
        own.include(array.dtype, tile.block.data.data(), tile.block.count());
        const std::scoped_lock lock(mutex);
        tally.merge(own);
        range.include(values);
        job.advance(-tile.block.count()); // Progress counts the pass that writes.
    });
    const bool isImage = spec.channelAxis != noAxis || array.dtype == DType::Bool;
    if (spec.channelAxis != noAxis)
        tally.ruleOut();
    return scaleFor(suited(request.colours, ColourMap::Viridis, tally),
                    isImage ? imageRange(array.dtype, range) : range);
}

Bytes interleaved(const Block& block, const PlaneSpec& spec, const CellRect& band) {
    const int64_t size = dtypeSize(block.dtype);
    const int64_t channels = spec.along(spec.channelAxis).count;
    Bytes pixels = Bytes::allocate(block.data.size());
    copyStrided(block.data.data(), pixels.writable().data(),
                {{band.rows, spec.positionIn(block.shape, 1, 0, 0) * size, band.columns * channels * size},
                 {band.columns, spec.positionIn(block.shape, 0, 1, 0) * size, channels * size},
                 {channels, spec.positionIn(block.shape, 0, 0, 1) * size, size}},
                size);
    return pixels;
}

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    const Array& array = *request.items.front().array;
    const PlaneSpec spec = upright(array, planeOf(request), job);
    const CellRect cells = spec.allCells();
    const int64_t channels = spec.along(spec.channelAxis).count;
    const bool keepsValues = array.dtype == DType::UInt8 || array.dtype == DType::UInt16;
    const ColourScale scale = keepsValues ? ColourScale{} : scaleOf(request, spec, job);

    PngStream png([&](std::string_view bytes) { out.write(bytes); });
    if (keepsValues)
        png.begin({cells.columns, cells.rows}, channels, dtypeSize(array.dtype));
    else
        png.beginImage({cells.columns, cells.rows}, channels == 4);
    const int64_t bandRows = std::max<int64_t>(1, 256 * 1024 / cells.columns);
    for (int64_t row = 0; row < cells.rows; row += bandRows) {
        const CellRect band{row, 0, std::min(bandRows, cells.rows - row), cells.columns};
        if (keepsValues) {
            const Bytes pixels = interleaved(readBox(array, spec.boxOf(band), job), spec, band);
            png.writeRows(pixels.data(), band.rows, pixels.size() / band.rows);
        } else {
            png.writeImage(paintPlane(samplePlane(array, spec, band, {band.columns, band.rows}, job), scale));
        }
        job.advance(band.rows * band.columns * channels);
    }
    png.end();
    verifyAfterReading(array, request.items.front().slice.box, job);
}

} // namespace

const Writer pngWriter{".png", "PNG picture", false, write};

std::string encodePng(const Image& image) {
    std::string file;
    PngStream png([&](std::string_view bytes) { file += bytes; });
    png.beginImage({image.width(), image.height()}, image.hasAlpha());
    png.writeImage(image);
    png.end();
    return file;
}

std::string encodePng(const uint8_t* pixels, int64_t height, int64_t width, int64_t channels) {
    std::string file;
    PngStream png([&](std::string_view bytes) { file += bytes; });
    png.begin({width, height}, channels, 1);
    png.writeRows(pixels, height, width * channels);
    png.end();
    return file;
}

std::string encodeScreenshot(const uint8_t* pixels, int64_t height, int64_t width) {
    std::string file;
    PngStream png([&](std::string_view bytes) { file += bytes; });
    png.hurry();
    png.beginImage({width, height}, false);
    png.writeRows(pixels, height, width * int64_t{sizeof(Rgb)});
    png.end();
    return file;
}

std::string encodeGreyPng(const Image& image, std::span<const Rgb> palette) {
    std::vector<uint8_t> levels(image.pixels().size());
    std::ranges::transform(image.pixels(), levels.begin(), redOf);
    std::string file;
    PngStream png([&](std::string_view bytes) { file += bytes; });
    png.begin({image.width(), image.height()}, 1, 1, palette);
    png.writeRows(levels.data(), image.height(), image.width());
    png.end();
    return file;
}

} // namespace tg
