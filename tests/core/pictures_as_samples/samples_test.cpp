#include "core/analysis/derive/reduction.h"
#include "core/analysis/scan/check.h"
#include "core/analysis/statistics/statistics.h"
#include "core/engine/cells.h"
#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/export/export.h"
#include "core/export/picture_files.h"
#include "core/formats/open_source.h"
#include "core/formats/support/table_listing.h"
#include "core/samples/audit.h"
#include "core/samples/even_samples.h"
#include "tests/core/matchers.h"
#include "tests/support/columns.h"
#include "tests/support/files.h"
#include "tests/support/sample_export.h"

#include <QBuffer>
#include <QImage>

#include <filesystem>

namespace tg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum ErrorKind;

/// Its first pixel is `corner`, and all others are `rest`.
std::string pngOf(int width, int height, QRgb corner, QRgb rest,
                  QImage::Format format = QImage::Format_RGB32) {
    QImage image(width, height, QImage::Format_RGB32);
    image.fill(rest);
    image.setPixel(0, 0, corner);
    QBuffer buffer;
    image.convertToFormat(format).save(&buffer, "PNG");
    return buffer.data().toStdString();
}

Array picturesOf(std::string name, const std::vector<std::string_view>& files,
                 const std::vector<std::string_view>& paths = {}) {
    return picturesIn(std::make_shared<const Array>(stringsOf(std::move(name), files)),
                      paths.empty() ? nullptr : std::make_shared<const Array>(stringsOf("paths", paths)));
}

std::vector<std::string> filesBelow(const std::string& folder) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file())
            names.push_back(entry.path().lexically_relative(folder));
    }
    std::ranges::sort(names);
    return names;
}

class PictureSamples : public testing::Test {
protected:
    std::vector<SamplePair> pairsOf(std::vector<Array> arrays) {
        return findPairs(listedSource({.arrays = std::move(arrays)}), "made", m_job);
    }
    std::vector<std::string> classNamesOf(std::vector<Array> arrays) {
        std::vector<std::string> names;
        for (const SampleClass& each : loadDataset(pairsOf(std::move(arrays)), m_job).classes)
            names.push_back(each.name);
        return names;
    }

    TestJob m_job;
    Scratch m_scratch;
    const std::string m_red = pngOf(3, 2, 0xff0000, 0x102030);
    const std::string m_grey = pngOf(4, 4, 0x808080, 0, QImage::Format_Grayscale8);
    const std::string m_cut = m_red.substr(0, m_red.size() - 22);
};

TEST_F(PictureSamples, GoWithTheLabelsAndMasksOfTheirTable) {
    const auto pairs = pairsOf({picturesOf("val/photo", {m_red}), integersOf("val/width", {3}),
                                integersOf("val/coarse_label", {1}), integersOf("val/fine_label", {7}),
                                picturesOf("val/annotation", {m_grey}), picturesOf("test/jpg", {m_red})});
    ASSERT_EQ(pairs.size(), 2U);
    EXPECT_EQ(pairs[0].split, "val");
    EXPECT_EQ(pairs[0].labels->name, "val/fine_label");
    EXPECT_EQ(pairs[0].masks->name, "val/annotation");
    EXPECT_EQ(pairs[1].split, "test");
    EXPECT_EQ(pairs[1].labels, nullptr);
}

TEST_F(PictureSamples, TakeClassNamesOnlyFromAListThatCoversTheLabels) {
    const auto named = [&](const std::vector<int64_t>& labels) {
        return classNamesOf({picturesOf("images", {m_red, m_red}), integersOf("target", labels),
                             stringsOf("target_names", {"cat", "dog"})});
    };
    EXPECT_THAT(named({1, 0}), ElementsAre("cat", "dog"));
    EXPECT_THAT(named({1, 2}), ElementsAre("1", "2"));
}

TEST_F(PictureSamples, AMissingLabelIsNoClassAndNoConflict) {
    const AuditReport report = auditDataset(
        pairsOf({picturesOf("image", {m_red, m_red}), lacking(integersOf("label", {4, 9}), {1, 0})}), {},
        m_job);
    EXPECT_EQ(describeBalance(report.dataset, report.dataset.splits[0]),
              "1 class of 1 each; 1 without a label");
    ASSERT_EQ(report.duplicates.size(), 1U);
    EXPECT_FALSE(report.duplicates[0].labelsDiffer);
}

TEST_F(PictureSamples, AuditComparesWhatIsSeenAndGoesOnPastABrokenPicture) {
    const std::string greyInColour = pngOf(4, 4, 0x808080, 0, QImage::Format_ARGB32);
    const std::string otherShape = pngOf(8, 2, 0x808080, 0, QImage::Format_Grayscale8);
    const std::string blank = pngOf(2, 2, 0xff0000, 0xff0000);
    const AuditReport report =
        auditDataset(pairsOf({picturesOf("train/images", {m_grey, m_cut, blank}, {"a.png", "b.png", "c.png"}),
                              picturesOf("test/images", {otherShape, greyInColour})}),
                     {}, m_job);
    ASSERT_EQ(report.broken.size(), 1U);
    EXPECT_EQ(report.broken[0].path, "b.png");
    EXPECT_THAT(report.blank, ElementsAre(SampleRef{0, 2}));
    EXPECT_THAT(report.groups(&DuplicateGroup::spansSplits),
                ElementsAre(ElementsAre(SampleRef{0, 0}, SampleRef{1, 1})));
    EXPECT_EQ(report.duplicates.size(), 1U);
}

TEST_F(PictureSamples, CheckNamesEveryBrokenPicture) {
    const CheckReport report = checkSource(
        *listedSource({.arrays = {picturesOf("images", {m_cut, m_red, "text"}, {"a", "b", "c"})}}), m_job);
    ASSERT_EQ(report.damaged.size(), 2U);
    EXPECT_THAT(report.damaged[0].error.message(), HasSubstr("picture 0 ('a')"));
    EXPECT_THAT(report.damaged[1].error.message(), HasSubstr("picture 2 ('c')"));
}

TEST_F(PictureSamples, BatchesLeaveOutABrokenPictureWithItsLabel) {
    const auto pairs =
        pairsOf({picturesOf("images", {m_red, m_cut, m_grey}), integersOf("labels", {5, 6, 7})});
    EXPECT_THAT(errorOf([&] { evenSamples(pairs[0], pairs, {}, m_job); }),
                isError(Usage, "picture 0 is 2 high and 3 wide, but picture 2 is 4 high"));
    const EvenSamples even = evenSamples(pairs[0], pairs, PictureSize{2, 3}, m_job);
    const Split& split = even.dataset.splits[0];
    EXPECT_EQ(split.images->shape, (Shape{2, 2, 3, 3}));
    EXPECT_EQ(even.dataset.classes[split.classOf[1]].target, 7);
    EXPECT_EQ(even.leftOut.size(), 1U);
    EXPECT_EQ(readWhole(*split.images).data.text().substr(0, 6), std::string_view("\xff\0\0\x10\x20\x30", 6));
}

TEST_F(PictureSamples, EachPictureKeepsItsOwnDtype) {
    const Array pictures =
        picturesOf("images", {m_grey, pngOf(1, 1, 0xffffff, 0, QImage::Format_Grayscale16)});
    const Statistics statistics = computeStatistics(pictures, wholeBox(pictures.shape), m_job);
    EXPECT_EQ(statistics.count, 17);
    EXPECT_EQ(formatExtreme(statistics.max, pictures.dtype), "65535");
}

TEST_F(PictureSamples, OriginalFilesStayInsideTheirFolderAndApart) {
    const Array pictures =
        picturesOf("images", {m_red, m_grey, m_red, m_red, m_red, m_red},
                   {"../../up.png", "/up.png", "", "a.png/-rf", ".hidden/$(x).png", "a.png"});
    exportPictureFiles(pictures, allSamples(6), m_scratch.path("out"), m_job);
    EXPECT_THAT(filesBelow(m_scratch.path()),
                ElementsAre("out/00002.png", "out/_hidden/_(x).png", "out/a.png", "out/a.png_/_rf.png",
                            "out/up.png", "out/up_1.png"));
    EXPECT_EQ(readFile(m_scratch.path("out/up_1.png")), m_grey);
    EXPECT_THAT(errorOf([&] { exportPictureFile(pictures, 0, m_scratch.path("x.jpg"), m_job); }),
                isError(Usage, "is a png file"));
}

TEST_F(PictureSamples, ExportByClassKeepsTheFilesAndOnlyLikePicturesStack) {
    const Dataset dataset =
        loadDataset(pairsOf({picturesOf("images", {m_red, m_grey, m_red}, {"x/a.png", "b.png", "c"}),
                             stringsOf("labels", {"dog", "cat", "dog"})}),
                    m_job);
    exportSamples(dataset, {0, 1}, SampleFormat::ClassFolders, m_scratch.path("out"), m_job);
    EXPECT_THAT(filesBelow(m_scratch.path("out")), ElementsAre("cat/b.png", "dog/a.png"));
    const std::string npz = m_scratch.path("x.npz");
    EXPECT_THAT(errorOf([&] {
                    exportSamples(dataset, {0, 1}, SampleFormat::Npz, npz, m_job);
                }),
                isError(Unsupported, "'b.png') is uint8 (4, 4)"));
    exportSamples(dataset, {2, 0}, SampleFormat::Npz, npz, m_job);
    EXPECT_EQ(readWhole(npz, "images").shape, (Shape{2, 2, 3, 3}));
}

TEST_F(PictureSamples, AnItemHasANameOfItsOwn) {
    const SourcePtr source = listedSource({.arrays = {picturesOf("a[1]", {m_red, m_grey})}});
    EXPECT_EQ(source->require("a[1][1]", m_job)->shape, (Shape{4, 4}));
    EXPECT_THAT(errorOf([&] { source->require("a[1][2]", m_job); }), isError(Usage, "outside"));
    EXPECT_EQ(source->resolve("a[1][01]", m_job), nullptr);
}

TEST(TableCells, ShowZonesExactDecimalsClassesAndGapsInLists) {
    Array time = numbersOf<int64_t>("time", *dtypeNamed("datetime64[s]"), {1'704'067'200, 1'719'792'000});
    time.timeZone = "Europe/Paris";
    Array fixed = time;
    fixed.timeZone = "-03:30";
    Array price = numbersOf<double>("price", DType::Float64, {0.1, 1e20});
    price.exactText = std::make_shared<const Array>(stringsOf("", {"0.10", "100000000000000000001.00"}));
    Array label = integersOf("label", {1, 5});
    label.categories = std::make_shared<const Categories>(Categories{{1, "cat"}});
    const Array list = lacking(numbersOf<int64_t>("list", DType::Int64, {1, 2, 3, 4}, {2, 2}), {0, 1, 0, 0});
    TestJob job;
    const ArrayPtr table =
        listedSource(tableListing("made", 2, {time, fixed, price, label, list}))->onlyArray(job);
    const Cells cells(*table, wholeBox(table->shape), job);
    std::vector<std::string> texts;
    for (int64_t position = 0; position < cells.count(); ++position)
        texts.push_back(cells.textAt(position));
    EXPECT_THAT(texts, ElementsAre("2024-01-01T01:00:00+01:00", "2023-12-31T20:30:00-03:30", "0.10", "1",
                                   "[-- 2]", "2024-07-01T02:00:00+02:00", "2024-06-30T20:30:00-03:30",
                                   "100000000000000000001.00", "5", ""));
    EXPECT_EQ(cells.classAt(3), "cat");
    EXPECT_EQ(cells.classAt(8), std::nullopt);
    const Scratch scratch;
    exportArrays({.items = {{"table", table, parseSlice(":, 2:4", table->shape)}}}, scratch.path("x.csv"),
                 job);
    EXPECT_EQ(readFile(scratch.path("x.csv")), "price,label\n0.10,cat\n100000000000000000001.00,5\n");
}

TEST(TableCells, ExportAsOneArrayForEachColumn) {
    TestJob job;
    const Scratch scratch;
    const ArrayPtr table =
        listedSource(tableListing("made", 2, {integersOf("n", {1, 2}), stringsOf("n", {"a", "b"})}))
            ->onlyArray(job);
    const ExportRequest request{.items = {{table->name, table, parseSlice("1:", table->shape)}}};
    exportArrays(request, scratch.path("x.npz"), job);
    EXPECT_THAT(readWhole(scratch.path("x.npz"), "n").values<int64_t>(), ElementsAre(2));
    EXPECT_EQ(readWhole(scratch.path("x.npz"), "n (2)").textAt(0), "b");
    EXPECT_THAT(errorOf([&] { exportArrays(request, scratch.path("x.npy"), job); }),
                isError(Usage, "one column"));
}

TEST(TableCells, KeepTheOrderOfTheirColumnsInTheTree) {
    TestJob job;
    const SourcePtr source = listedSource(
        tableListing("made", 1, {integersOf("b.x", {1}), integersOf("a2", {1}), integersOf("b.y", {1})}));
    std::vector<std::string> labels;
    for (const Entry& entry : source->children("", 0, 9, job).entries)
        labels.push_back(entry.label);
    EXPECT_THAT(labels, ElementsAre("table", "b.x", "a2", "b.y"));
}

TEST(MissingValues, StayOutOfReductionsWhileNanDoesNot) {
    TestJob job;
    const auto array = std::make_shared<const Array>(
        lacking(numbersOf<double>("a", DType::Float64, {1, 99, 3, 99, 99, 99, 1, NAN, 99}, {3, 3}),
                {1, 0, 1, 0, 0, 0, 1, 1, 0}));
    const ArrayPtr means = reduced(array, Slice::all(array->shape), Reduction::Mean, {1}, job.runtime());
    const Block block = readWithValidity(*means, wholeBox(means->shape), job);
    EXPECT_EQ(block.values<double>()[0], 2);
    EXPECT_TRUE(block.isMissing(1));
    EXPECT_TRUE(!block.isMissing(2) && std::isnan(block.values<double>()[2]));
}

} // namespace
} // namespace tg::test
