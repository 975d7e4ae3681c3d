#include "core/export/export.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <QImage>

#include <filesystem>

namespace tg::test {
namespace {

using enum ErrorKind;
namespace fs = std::filesystem;

ExportItem itemOf(const Block& values, const std::string& slice = {}, const std::string& name = "data") {
    return {name, arrayOf("data", values), parseSlice(slice, values.shape)};
}

Block stringsOf(const std::vector<std::string_view>& strings) {
    return Block::ofStrings({std::ssize(strings)}, strings);
}

class Export : public testing::Test {
protected:
    std::string write(const std::string& name, std::vector<ExportItem> items) {
        TestJob job(tinyResources);
        exportArrays({std::move(items)}, m_scratch.path(name), job);
        EXPECT_TRUE(job.progress() == 1 || job.progress() < 0) << name << ": " << job.progress();
        return m_scratch.path(name);
    }
    Error refusal(const std::string& name, const std::vector<ExportItem>& items) {
        return errorOf([&] { write(name, items); });
    }
    QImage picture(const ExportItem& item) {
        return QImage(QString::fromStdString(write("out.png", {item})));
    }
    int64_t fileCount() const { return std::distance(fs::directory_iterator(m_scratch.path()), {}); }

    Scratch m_scratch;
    Random m_random{1};
};

std::optional<DType> storedAs(const std::string& extension, DType dtype) {
    using enum DType;
    const bool isNumber = dtype < DateTime;
    if (extension == ".safetensors")
        return isNumber && dtype != Complex128 ? std::optional(dtype) : std::nullopt;
    if (isNumber && dtype >= Float8E4M3FN)
        return Float32;
    if (extension == ".hpt")
        return isNumber ? std::optional(dtype) : std::nullopt;
    if (extension != ".idx")
        return dtype == BFloat16 ? Float32 : dtype;
    const std::map<DType, DType> inIdx{{Bool, UInt8},      {UInt8, UInt8},     {Int8, Int8},
                                       {Int16, Int16},     {UInt16, Int32},    {Int32, Int32},
                                       {UInt32, Float64},  {Float16, Float32}, {BFloat16, Float32},
                                       {Float32, Float32}, {Float64, Float64}};
    return inIdx.contains(dtype) ? std::optional(inIdx.at(dtype)) : std::nullopt;
}

TEST_F(Export, KeepsEveryDTypeOrWidensItOrRefuses) {
    for (const std::string extension : {".npy", ".npz", ".safetensors", ".hpt", ".idx"}) {
        for (const DType dtype : allDTypes()) {
            SCOPED_TRACE(fmt::format("{} {}", extension, dtypeName(dtype)));
            Block values = randomBlock(dtype, {3, 90, 200}, m_random);
            if (dtype >= DType::Float6E2M3FN && dtype <= DType::Float4E2M1FN) {
                for (uint8_t& bits : values.writable<uint8_t>())
                    bits %= dtype == DType::Float4E2M1FN ? 16 : 64;
            }
            const ExportItem item = itemOf(values, "::-2, 5:, None");
            const std::optional<DType> stored = storedAs(extension, dtype);
            if (!stored) {
                EXPECT_THAT(refusal("out" + extension, {item}),
                            isError(Unsupported, std::string(dtypeName(dtype))));
                continue;
            }
            Block expected = widened(valuesIn(values, item.slice.box), *stored);
            expected.shape = {2, 85, 1, 200};
            EXPECT_EQ(differenceBetween(readWhole(write("out" + extension, {item})), expected), "");
        }
    }
}

TEST_F(Export, WidensEveryByteFloatAsMlDtypesDoes) {
    TestJob job;
    const auto arrays = openSource(fixture("safetensors/byte_floats.safetensors"), job)->allArrays(job);
    ASSERT_EQ(arrays.size(), 8U);
    for (const ArrayPtr& array : arrays) {
        const Block expected = readWhole(fixture("safetensors/byte_floats.npz"), array->name);
        for (const std::string name : {"out.npy", "out.hpt", "out.idx"})
            EXPECT_EQ(differenceBetween(readWhole(write(name, {{"data", array, Slice::all(array->shape)}})),
                                        expected),
                      "")
                << array->name << " to " << name;
    }
}

TEST_F(Export, WidensPackedFloatsThatDoNotFillTheirBytes) {
    const Block values = blockOf<uint8_t>(DType::Float4E2M1FN, {3}, {1, 7, 10});
    EXPECT_EQ(differenceBetween(readWhole(write("out.safetensors", {itemOf(values)})),
                                blockOf<float>(DType::Float32, {3}, {0.5, 6, -1})),
              "");
}

TEST_F(Export, CarriesSafetensorsMetadata) {
    TestJob job;
    const ArrayPtr array = openSource(fixture("safetensors/odd.safetensors"), job)->require("rank0", job);
    const std::string path = write("out.safetensors", {{"data", array, Slice::all({})}});
    EXPECT_EQ(textsOf(openSource(path, job)->attributes()), (TextPairs{{"format", "pt"}}));
    EXPECT_THAT(refusal("out.safetensors", {{"__metadata__", array, Slice::all({})}}),
                isError(Usage, "name"));
}

TEST_F(Export, WritesScalarsAndEmptyArrays) {
    const Block values = blockOf<int32_t>(DType::Int32, {2, 2}, {1, 2, 3, 4});
    for (const std::string name : {"out.npy", "out.NPZ", "out.idx", "out.safetensors"}) {
        EXPECT_EQ(differenceBetween(readWhole(write(name, {itemOf(values, "1, 0")})),
                                    blockOf<int32_t>(DType::Int32, {}, {3})),
                  "");
        EXPECT_EQ(readWhole(write(name, {itemOf(values, ":0")})).shape, (Shape{0, 2}));
    }
    EXPECT_EQ(readWhole(write("out.hpt", {itemOf(values, "1, 0")})).shape, Shape{1});
    EXPECT_THAT(refusal("out.hpt", {itemOf(values, ":0")}), isError(Unsupported, "empty"));
}

TEST_F(Export, CutsHptIntoChunksOfWholeRows) {
    for (const Shape& shape : {Shape{700, 1001}, Shape{2, 300'000}, Shape{2'100'000}}) {
        const Block values = randomBlock(DType::Int32, shape, m_random);
        const auto array =
            std::make_shared<Array>(packedArray(values.dtype, shape, memorySource(values.data)));
        EXPECT_EQ(
            differenceBetween(readWhole(write("out.hpt", {{"data", array, Slice::all(shape)}})), values), "");
    }
}

TEST_F(Export, KeepsSeveralArraysUnderAnyNames) {
    std::vector<ExportItem> items;
    for (const std::string name :
         {"a/b", "größe 重み", "e\xcc\x81", "q\"uo\\te\n", "b(1)", "x.npy", R"(":{"begin":)"})
        items.push_back(itemOf(randomBlock(DType::Int16, {4}, m_random), "", name));
    for (const std::string file : {"out.npz", "out.hpt", "out.safetensors"}) {
        const std::string path = write(file, items);
        for (const ExportItem& item : items)
            EXPECT_EQ(differenceBetween(readWhole(path, item.name), readWhole(*item.array)), "") << file;
    }
    EXPECT_THAT(refusal("out.npy", items), isError(Usage, "holds one array"));
    EXPECT_THAT(refusal("out.npz", {items[0], items[0]}), isError(Usage, "two of the arrays"));
    items[0].name = "../up";
    EXPECT_THAT(refusal("out.npz", items), isError(Usage, "not safe"));
}

TEST_F(Export, KeepsStringsWhetherTextOrBytes) {
    for (const Block& values : {stringsOf({"", "\xef\xbb\xbfmark", "🙂"}), stringsOf({"\xff\xfe", "ä"})})
        EXPECT_EQ(differenceBetween(readWhole(write("out.npy", {itemOf(values)})), values), "");
    EXPECT_THAT(refusal("out.npy", {itemOf(stringsOf({std::string_view("a\0", 2)}))}),
                isError(Unsupported, "zero byte"));
}

TEST_F(Export, CsvLosesNoDigitAndHoldsNoFormula) {
    const auto csv = [&](const Block& values) { return readFile(write("out.csv", {itemOf(values)})); };
    EXPECT_EQ(csv(blockOf<double>(DType::Float64, {2, 2}, {0.1 + 0.2, -0.0, NAN, 5e-324})),
              "0.30000000000000004,-0.0\nnan,5e-324\n");
    EXPECT_EQ(csv(blockOf<uint8_t>(DType::Bool, {2}, {1, 0})), "1\n0\n");
    EXPECT_EQ(csv(stringsOf({"a,\"b\"", "=1+1", "", "x\ny"})), "\"a,\"\"b\"\"\"\n'=1+1\n\"\"\n\"x\ny\"\n");

    const Block values = randomBlock(DType::Int64, {2, 3, 5001}, m_random);
    std::string expected;
    for (int64_t i = 0; const int64_t value : values.values<int64_t>())
        expected += std::to_string(value) + (++i % 5001 == 0 ? '\n' : ',');
    EXPECT_TRUE(csv(values) == expected);
}

TEST_F(Export, PngKeepsPixels) {
    const Block grey = randomBlock(DType::UInt8, {2, 600, 501}, m_random);
    QImage image = picture(itemOf(grey, "1, ::-1"));
    ASSERT_EQ(image.size(), QSize(501, 600));
    for (int y = 0; y < 600; ++y)
        ASSERT_TRUE(std::equal(image.constScanLine(y), image.constScanLine(y) + 501,
                               grey.data.data() + (1199 - y) * 501));

    const Block colour = randomBlock(DType::UInt8, {3, 6, 4}, m_random);
    const uint8_t* bytes = colour.data.data();
    EXPECT_EQ(picture(itemOf(colour)).pixel(5, 2), qRgba(bytes[68], bytes[69], bytes[70], bytes[71]));
    EXPECT_EQ(picture(itemOf(colour, "..., :2")).pixel(1, 5), qRgb(bytes[21], bytes[45], bytes[69]));

    image = picture(itemOf(blockOf<uint16_t>(DType::UInt16, {1, 2}, {1, 0xabcd})));
    ASSERT_EQ(image.format(), QImage::Format_Grayscale16);
    EXPECT_EQ(reinterpret_cast<const uint16_t*>(image.constBits())[1], 0xabcd);
}

TEST_F(Export, PngColoursOtherValuesAndRefusesWhatIsNoPicture) {
    const QImage image = picture(itemOf(blockOf<float>(DType::Float32, {1, 3}, {-4, NAN, 9})));
    EXPECT_EQ(image.pixel(0, 0), coloursOf(ColourMap::Viridis).front());
    EXPECT_EQ(image.pixel(1, 0), nanColour);
    EXPECT_EQ(image.pixel(2, 0), coloursOf(ColourMap::Viridis).back());
    EXPECT_THAT(refusal("out.png", {itemOf(randomBlock(DType::UInt8, {5, 6, 7}, m_random))}),
                isError(Usage, "(5, 6, 7); choose a slice"));
}

TEST_F(Export, ThatFailsOrIsCancelledLeavesTheOldFileAndNoOther) {
    const Block values = randomBlock(DType::UInt8, {400, 1000}, m_random);
    for (const Writer* writer : writers()) {
        for (const ErrorKind kind : {Damaged, Cancelled}) {
            const std::string path = m_scratch.write(fmt::format("old{}", writer->extension), "precious");
            TestJob job(tinyResources);
            const auto array = std::make_shared<Array>(chunkedArray(
                values, {AxisCuts::every(40, 400), AxisCuts::every(1000, 1000)}, [&](const Index& at) {
                    if (at[0] == 9 && kind == Damaged)
                        fail(Damaged, "bad bytes");
                    if (at[0] == 9)
                        job.cancel();
                }));
            EXPECT_THAT(errorOf([&] {
                            exportArrays({{{"data", array, Slice::all(array->shape)}}}, path, job);
                        }),
                        isError(kind))
                << path;
            EXPECT_EQ(readFile(path), "precious");
            EXPECT_EQ(fileCount(), 1) << path;
            fs::remove(path);
        }
    }
}

TEST_F(Export, RefusesItsOwnSourceUnderAnyName) {
    const std::string bytes = readFile(fixture("idx/int16.idx.xz"));
    const std::string path = m_scratch.write("source.idx", bytes);
    fs::create_symlink(path, m_scratch.path("soft.npy"));
    fs::create_hard_link(path, m_scratch.path("hard.npy"));
    TestJob job;
    const ArrayPtr array = openSource(path, job)->onlyArray(job);
    for (const std::string name : {"source.idx", "./source.idx", "soft.npy", "hard.npy"})
        EXPECT_THAT(refusal(name, {{"data", array, Slice::all(array->shape)}}),
                    isError(Usage, "open as a source"));
    EXPECT_EQ(readFile(path), bytes);
}

TEST_F(Export, SaysWhyItCannotWriteThere) {
    const ExportItem item = itemOf(randomBlock(DType::UInt8, {2}, m_random));
    fs::create_directory(m_scratch.path("folder.npy"));
    EXPECT_THAT(refusal("folder.npy", {item}), isError(Usage, "not a regular file"));
    EXPECT_THAT(refusal("missing/out.npy", {item}), isError(Io, "missing/out.npy"));
    EXPECT_THAT(refusal("out.xyz", {item}), isError(Usage, ".npy, .npz"));
    EXPECT_EQ(fileCount(), 1);
}

} // namespace
} // namespace tg::test
