#include "core/formats/picture/seen_picture.h"
#include "core/formats/support/even_coordinates.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/support/python_loader.h"
#include "core/formats/tiff/series.h"
#include "core/formats/tiff/tiff.h"
#include "core/work/job.h"

#include <QByteArray>

namespace tg::tiff {
namespace {

using namespace std::string_view_literals;

Axis axisOf(const Dimension& dimension) {
    static const std::map<char, std::string> names{
        {'T', "time"},     {'Z', "z"},          {'C', "channel"},  {'Y', "y"},     {'X', "x"},
        {'S', "sample"},   {'I', "page"},       {'A', "angle"},    {'P', "phase"}, {'R', "tile"},
        {'H', "lifetime"}, {'E', "wavelength"}, {'L', "exposure"}, {'V', "event"}, {'M', "mosaic"}};
    const auto known = names.find(dimension.code);
    const std::string name = known != names.end() ? known->second : "";
    if (dimension.labels.empty() || std::ssize(dimension.labels) != dimension.length)
        return evenlySpacedAxis(name, dimension.length, dimension.origin, dimension.step, dimension.unit);
    const std::vector<std::string_view> labels(dimension.labels.begin(), dimension.labels.end());
    return {name, {}, arrayOf(name, Block::ofStrings({dimension.length}, labels))};
}

std::string photometricName(int64_t code) {
    constexpr std::array names{"min-is-white", "min-is-black", "RGB", "palette", "mask",
                               "CMYK",         "YCbCr",        "7",   "CIELAB"};
    return code < std::ssize(names) ? names[code] : std::to_string(code);
}

/// Where the stored values are not what a picture viewer would show.
void notePhotometric(Array& array, const PageFormat& format) {
    if (format.photometric == MinIsWhite)
        array.notes.emplace_back("its values are as stored, and the file means 0 as white (min-is-white)");
    else if (format.photometric == Palette)
        array.notes.emplace_back("its values are as stored: indices into the palette in its ColorMap");
    else if (format.photometric > Palette + 1 &&
             !(format.photometric == YCbCr && format.codec() == Codec::Jpeg && format.shape[Samples] == 3))
        array.notes.push_back(
            fmt::format("its values are as stored, in the photometric interpretation {}, not RGB",
                        photometricName(format.photometric)));
}

Block numbersOf(const std::vector<double>& numbers) {
    Block block = Block::allocate(DType::Float64, {std::ssize(numbers)});
    std::ranges::copy(numbers, block.writable<double>().begin());
    return block;
}

/// The tags that a person may want to see. No value depends on them.
void addTags(Array& array, const Series& series, const Directory& directory, SeriesSearch& search) {
    DirectoryReader& reader = search.reader;
    for (const auto& [tag, name] :
         std::initializer_list<std::pair<Tag, const char*>>{{Tag::ImageDescription, "ImageDescription"},
                                                            {Tag::DocumentName, "DocumentName"},
                                                            {Tag::PageName, "PageName"},
                                                            {Tag::Make, "Make"},
                                                            {Tag::Model, "Model"},
                                                            {Tag::Software, "Software"},
                                                            {Tag::DateTime, "DateTime"},
                                                            {Tag::Artist, "Artist"},
                                                            {Tag::Copyright, "Copyright"},
                                                            {Tag::GdalMetadata, "GDAL_METADATA"},
                                                            {Tag::GdalNoData, "GDAL_NODATA"}}) {
        const Field field = directory[tag];
        if (field.count == 0)
            continue;
        const bool isLong = field.count > MiB;
        search.texts.spend(isLong ? 0 : field.count);
        const bool isApplied = tag == Tag::ImageDescription && !series.convention.empty();
        (isApplied ? array.bookkeeping : array.attributes)
            .emplace_back(name, isLong ? AttributeValue(ByteCount{field.count})
                                       : AttributeValue(reader.text(field)));
    }
    for (const auto& [tag, name] :
         std::initializer_list<std::pair<Tag, const char*>>{{Tag::XResolution, "XResolution"},
                                                            {Tag::YResolution, "YResolution"},
                                                            {Tag::ResolutionUnit, "ResolutionUnit"},
                                                            {Tag::ModelPixelScale, "ModelPixelScale"},
                                                            {Tag::ModelTiepoint, "ModelTiepoint"}}) {
        if (const std::vector<double> numbers = reader.reals(directory[tag], 6); !numbers.empty())
            array.header.emplace_back(name,
                                      numbers.size() == 1 ? AttributeValue(numbers[0]) : numbersOf(numbers));
    }
    if (const Field field = directory[Tag::ColorMap]; field.count >= 3 && field.count <= 3 * 64 * KiB) {
        search.texts.spend(2 * field.count);
        Block colours = Block::allocate(DType::UInt16, {3, field.count / 3});
        std::ranges::copy(reader.integers(field, 0, colours.count()), colours.writable<uint16_t>().begin());
        array.header.emplace_back("ColorMap", std::move(colours));
    }
    if (const int64_t orientation = reader.integer(directory[Tag::Orientation], 1); orientation > 1)
        array.notes.push_back(
            fmt::format("its Orientation {} is not applied, so its rows are as stored", orientation));
    if (directory.has(Tag::GdalNoData))
        array.notes.emplace_back("values that equal its GDAL_NODATA are not masked");
}

/// Most writers state some dots per inch that mean nothing, but one that chooses centimetres has measured.
void addMetricSpacing(std::vector<Dimension>& dimensions, const Directory& directory,
                      DirectoryReader& reader) {
    constexpr int64_t centimetres = 3;
    if (reader.integer(directory[Tag::ResolutionUnit], 0) != centimetres)
        return;
    for (Dimension& dimension : dimensions) {
        if (dimension.step != 0 || (dimension.code != 'X' && dimension.code != 'Y'))
            continue;
        const auto pixels =
            reader.reals(directory[dimension.code == 'X' ? Tag::XResolution : Tag::YResolution], 1);
        if (!pixels.empty() && pixels[0] > 1)
            dimension = {dimension.code, dimension.length, 1 / pixels[0], 0, "cm"};
    }
}

Array arrayOfSeries(std::string name, const Series& series, const Input& input, SeriesSearch& search) {
    search.texts.spend(sizeof(Array) + sizeof(Axis) * series.dimensions.size());
    const PageFormat& format = series.format();
    Array array{std::move(name), format.dtype().value_or(DType::UInt8), series.shape()};
    array.storage = input.file.storage;
    if (format.codec() != Codec::None)
        array.storage.codec = format.compressionName();
    array.header = {{"pages", ItemCount{std::ssize(series.pages)}},
                    {"photometric", photometricName(format.photometric)},
                    {"bits per sample", format.bits}};
    if (!series.convention.empty())
        array.header.emplace_back("axes from", series.convention);
    if (format.predictor != 1)
        array.header.emplace_back("predictor", format.predictor);
    array.attributes = series.attributes;
    array.notes = series.notes;
    notePhotometric(array, format);

    const Directory directory = search.reader.directoryAt(series.pages[0]->offset);
    std::vector<Dimension> dimensions = series.dimensions;
    const Result<Done> tags = attempt([&] {
        addTags(array, series, directory, search);
        addMetricSpacing(dimensions, directory, search.reader);
    });
    if (!tags)
        array.notes.push_back("some of its tags are not shown: " + tags.error().message());
    const Result<Done> layout = attempt([&] {
        validateShape(array.shape, 16);
        format.requireReadable();
        if (elementCount(array.shape) == 0 && series.convention != "tifffile")
            fail(ErrorKind::Damaged, "it is damaged: its pages have no size");
        const std::string noData = search.reader.text(directory[Tag::GdalNoData]);
        setLayout(array, series, search.reader.file(), QByteArray::fromStdString(noData).toDouble());
        std::ranges::transform(dimensions, std::back_inserter(array.axes), axisOf);
    });
    if (!layout)
        array.layout = Unreadable{layout.error(), format.dtype() ? "" : "unknown"};
    else if (std::holds_alternative<Chunked>(array.layout))
        array.storage.chunks = fmt::format("{} of {}", format.isTiled ? "tiles" : "strips",
                                           formatShape({format.segment[Rows], format.segment[Columns]}));
    return array;
}

/// A file that is cut after its last directory shows that only in its last segment.
std::optional<Error> cutInLastPage(const Pages& pages, DirectoryReader& reader) {
    const SegmentLists& lists = pages.all.back()->lists;
    const Result<Done> outcome = attempt([&] {
        const int64_t last = std::min(lists.offsets.count, pages.all.back()->format->segmentCount()) - 1;
        if (last >= 0 && last < lists.byteCounts.count && !pages.all.back()->start)
            reader.file().bytes->require(reader.integers(lists.offsets, last, 1)[0],
                                         reader.integers(lists.byteCounts, last, 1)[0], "the last page");
    });
    return !outcome && outcome.error().kind() == ErrorKind::Truncated ? std::optional(outcome.error())
                                                                      : std::nullopt;
}

/// The maker of a file whose own metadata gives its pages a shape or a scale that we do not. Else empty.
std::string_view vendorOf(const Directory& first, DirectoryReader& reader) {
    for (const auto& [tag, name] :
         std::initializer_list<std::pair<Tag, std::string_view>>{{Tag::LsmInfo, "Zeiss LSM"},
                                                                 {Tag::FluoViewHeader, "FluoView"},
                                                                 {Tag::OlympusSis, "Olympus SIS"},
                                                                 {Tag::MdGelFileTag, "MD Gel"},
                                                                 {Tag::NdpiFormat, "NDPI"},
                                                                 {Tag::MicroManager, "Micro-Manager"}}) {
        if (first.has(tag))
            return name;
    }
    const Result<std::string> software = attempt([&] { return reader.text(first[Tag::Software]); });
    return software && software->starts_with("SI.") ? "ScanImage" : "";
}

/// Some makers let offsets of 32 bits wrap around, so that they lead to the wrong pixels.
bool outgrowsOffsets(const ByteSource& file, const Page& last) {
    const int64_t beyond = last.start ? last.format->bytes() : 0;
    return !file.isOpenEnded() && file.sizeBound() - beyond > 4 * GiB + MiB;
}

bool loadWithTifffile(PythonLoader& loader) {
    // It reads the whole series.
    if (loader.array.byteSize() > GiB)
        return false;
    const std::string opened = loader.file().open(loader.script, PythonFile::Need::Seeking);
    loader.script.import("tifffile");
    return loader.finish(fmt::format("tifffile.imread({})", opened));
}

/// Whether tifffile gives the same values for such pages.
bool tifffileAgrees(const PageFormat& format) {
    const bool isPacked = format.bits != 8 * dtypeSize(*format.dtype());
    if (isPacked && format.sampleFormat != ComplexInteger &&
        (format.bits > 16 || format.sampleFormat == SignedInteger))
        return false;
    // Decoders of JPEG may round differently, and its own of CCITT differs from libtiff's on some files.
    return format.codec() != Codec::Jpeg && format.codec() != Codec::Fax &&
           !(format.predictor == 2 && format.sampleFormat == FloatingPoint);
}

/// The picture that a viewer would show, if `series` is the first page alone and its values are not that.
std::optional<Array> pictureOf(const Series& series, const Input& input, SeriesSearch& search) {
    const PageFormat& format = series.format();
    if (series.pages != std::vector{search.pages.all[0]} ||
        elementCount(series.shape()) != elementCount({format.shape.begin(), format.shape.end()}))
        return std::nullopt;
    const bool isRgb =
        format.photometric == Rgb || (format.photometric == YCbCr && format.codec() == Codec::Jpeg);
    // Many instruments call their measurements min-is-white, and mean nothing by it.
    const bool isGrey =
        format.photometric == MinIsBlack || (format.photometric == MinIsWhite && format.bits > 8);
    const Result<std::optional<Array>> picture = attempt([&]() -> std::optional<Array> {
        const Directory directory = search.reader.directoryAt(series.pages[0]->offset);
        if ((isRgb || isGrey) && search.reader.integer(directory[Tag::Orientation], 1) <= 1)
            return std::nullopt;
        return seenPicture(input.file, readPictureHeader(*input.file.bytes, search.reader.job()));
    });
    // Without it, the notes of the stored array still say how that differs.
    return picture ? *picture : std::nullopt;
}

SourcePtr openTiff(const Input& input, Job& job) {
    const bool isBig = input.head[2] == '+' || input.head[3] == '+';
    const File file{input.file.bytes, input.head[0] == 'I' ? std::endian::little : std::endian::big, isBig};
    DirectoryReader reader(file, job);
    const Pages pages(reader);
    if (pages.all.empty())
        throw pages.problems.empty() ? Error(ErrorKind::Damaged, "the TIFF file has no pages")
                                     : pages.problems[0];
    SeriesSearch search{pages, reader, input.key.substr(input.key.rfind('/') + 1)};
    const std::vector<Series> all = findSeries(search);
    const std::string_view vendor = vendorOf(reader.directoryAt(pages.all[0]->offset), reader);
    if (!vendor.empty() && all[0].convention.empty())
        search.notes.push_back(
            fmt::format("its {} metadata is not applied, so its pages are as stored", vendor));
    if (!isBig && !all[0].isRun && outgrowsOffsets(*file.bytes, *pages.all.back()))
        fail(ErrorKind::Unsupported, "it is a TIFF of over 4 GiB, which its offsets of 32 bits do not reach; "
                                     "convert it to BigTIFF");

    Listing listing{.format = "tiff", .problems = pages.problems, .warnings = pages.warnings};
    for (size_t number = 0; number < all.size(); ++number) {
        job.checkCancelled();
        const std::string name = number == 0 ? std::string(unnamedArray) : fmt::format("series_{}", number);
        listing.arrays.push_back(arrayOfSeries(name, all[number], input, search));
        for (size_t depth = 0; const Series& level : all[number].levels)
            listing.arrays.push_back(arrayOfSeries(
                fmt::format("{}level_{}", number == 0 ? "" : name + "_", ++depth), level, input, search));
    }
    std::ranges::copy(search.problems, std::back_inserter(listing.problems));
    if (const std::optional<Error> cut =
            listing.problems.empty() ? cutInLastPage(pages, reader) : std::nullopt)
        listing.problems.push_back(*cut);
    if (!search.elsewhere.empty()) {
        search.notes.push_back(search.elsewhere);
        // A folder or zip reads the other files by themselves.
        if (input.depth == 0)
            listing.problems.emplace_back(ErrorKind::Unsupported,
                                          search.elsewhere + "; open the folder to read them");
    }
    Array& data = listing.arrays[0];
    if (search.notes.empty() && vendor.empty() && listing.problems.empty() && !data.problem() &&
        tifffileAgrees(all[0].format()))
        data.origin.recipe = loadWithTifffile;
    std::ranges::unique_copy(search.notes, std::back_inserter(data.notes));
    if (std::optional<Array> picture = data.problem() ? std::nullopt : pictureOf(all[0], input, search))
        listing.derived.push_back(std::move(*picture));
    return listedSource(std::move(listing));
}

bool isTiff(const Input& input, Job&) {
    return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0\x08\0\0\0"sv, "MM\0+\0\x08\0\0"sv},
                               [&](std::string_view magic) { return input.head.starts_with(magic); });
}

} // namespace
} // namespace tg::tiff

const tg::Format tg::tiffFormat{tiff::isTiff, tiff::openTiff};
