// What the shared suite does not see of MATLAB, TIFF and NIfTI: meanings, laziness and bad input.
#include "core/formats/format.h"
#include "core/formats/open_source.h"
#include "tests/core/matchers.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"

#include <zlib.h>

namespace tg::test {
namespace {

using testing::ElementsAre;

class Science : public testing::Test {
protected:
    SourcePtr open(const std::string& bytes) {
        m_file = std::make_shared<CountingSource>(Bytes::from(bytes));
        return openStoredFile({m_file, {}}, nullptr, {}, 0, m_job);
    }
    static std::string bytesOf(const std::string& name) { return readFile(fixture(name)); }
    ArrayPtr arrayIn(const std::string& bytes, const std::string& name = "data") {
        return open(bytes)->require(name, m_job);
    }

    /// Each as "name last-coordinate unit".
    static std::vector<std::string> axisTexts(const Array& array) {
        std::vector<std::string> texts;
        for (const Axis& axis : array.axes) {
            const auto last = [&] {
                return readWhole(*axis.coordinates).textAt(axis.coordinates->shape[0] - 1);
            };
            texts.push_back(axis.name + (axis.coordinates ? " " + last() : "") +
                            (axis.unit.empty() ? "" : " ") + axis.unit);
        }
        return texts;
    }

    /// The first problem of the source, or else the first error in reading it.
    Error faultIn(const std::string& bytes) {
        return errorOf([&] {
            const SourcePtr source = open(bytes);
            for (const Error& problem : source->problems(m_job))
                throw problem;
            for (const ArrayPtr& array : source->allArrays(m_job))
                readWhole(*array);
        });
    }

    static std::string wordsOf(std::initializer_list<uint32_t> words) {
        return {reinterpret_cast<const char*>(words.begin()), 4 * words.size()};
    }

    TestJob m_job;
    std::shared_ptr<CountingSource> m_file;
};

TEST_F(Science, ACutFileIsNamedAsOne) {
    for (const std::string name : {"tiff/imagej.tif", "tiff/lzw.tif", "tiff/zstd.tif", "tiff/fax.tif",
                                   "nifti/scaled.nii", "nifti/oblique.nii.gz"}) {
        const std::string bytes = bytesOf(name);
        // The last bytes may be tags that no value depends on.
        for (size_t length = 50; length + 30 < bytes.size(); length += 13)
            ASSERT_THAT(faultIn(bytes.substr(0, length)), isError(ErrorKind::Truncated, "truncated"))
                << name << " cut to " << length;
    }
    for (const std::string name :
         {"matlab/plain.mat", "matlab/compressed.mat", "matlab/version4.mat", "tiff/one_ifd.tif"}) {
        const std::string bytes = bytesOf(name);
        for (const size_t length : {size_t{101}, bytes.size() / 2 | 1, bytes.size() - 9}) {
            EXPECT_THAT(faultIn(bytes.substr(0, length)), isError(ErrorKind::Truncated, "truncated")) << name;
            EXPECT_THAT(faultIn(gzipped(bytes.substr(0, length))), isError(ErrorKind::Truncated, "truncated"))
                << name;
        }
    }
}

TEST_F(Science, ListingDoesNotInflateMatrices) {
    constexpr uint32_t count = 1 << 17;
    std::string values;
    for (Random random(1); values.size() < 8 * count;)
        values += wordsOf({static_cast<uint32_t>(random.below(1 << 30))});
    const std::string part = wordsOf({9, 8 * count}) + values;
    // A complex double called "z".
    const std::string matrix =
        wordsOf({14, 56 + 16 * count, 6, 8, 0x806, 0, 5, 8, 1, count, 0x10001, 'z'}) + part + part;
    uLongf size = compressBound(matrix.size());
    std::string packed(size, '\0');
    ASSERT_EQ(compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                        reinterpret_cast<const Bytef*>(matrix.data()), matrix.size(), 1),
              Z_OK);
    const ArrayPtr array = arrayIn(bytesOf("matlab/plain.mat").substr(0, 128) +
                                       wordsOf({15, static_cast<uint32_t>(size)}) + packed.substr(0, size),
                                   "z");
    EXPECT_LT(m_file->bytesRead, 100 * KiB);
    EXPECT_EQ(readWhole(*array).data.text().substr(8, 8), values.substr(0, 8));
}

TEST_F(Science, ADamagedFieldSparesTheOthers) {
    const std::string field = wordsOf({9, 8, 0, 0x3ff80000}); // s.x, which is 1.5.
    const SourcePtr source = open(replaced(bytesOf("matlab/plain.mat"), field, wordsOf({77, 8, 0, 0})));
    ASSERT_NE(source->require("s/x", m_job)->problem(), nullptr);
    EXPECT_THAT(*source->require("s/x", m_job)->problem(), isError(ErrorKind::Damaged, "type 77"));
    EXPECT_EQ(readWhole(*source->require("s/inner/name", m_job)).textAt(0), "deep");
}

TEST_F(Science, TiffAxesHaveNamesAndSpacings) {
    for (const std::string name : {"tiff/imagej.tif", "tiff/one_ifd.tif"})
        EXPECT_TRUE(std::holds_alternative<Strided>(arrayIn(bytesOf(name))->layout));
    EXPECT_THAT(axisTexts(*arrayIn(bytesOf("tiff/imagej.tif"))),
                ElementsAre("time 0.3 s", "z 1.0 µm", "channel", "y 1.0 µm", "x 1.25 µm"));
    const std::string ome = bytesOf("tiff/pyramid.ome.tif");
    EXPECT_THAT(axisTexts(*arrayIn(ome)), ElementsAre("channel GFP", "z 4.0 µm", "y", "x 4.7 µm"));
    EXPECT_EQ(axisTexts(*arrayIn(ome, "level_1")).back(), "x 4.6 µm");
    EXPECT_THAT(axisTexts(*arrayIn(bytesOf("tiff/lzw.tif"))), ElementsAre("sample", "y", "x"));
    EXPECT_THAT(arrayIn(bytesOf("tiff/palette.tif"))->notes, ElementsAre(testing::HasSubstr("palette")));
}

TEST_F(Science, AFalseTiffDescriptionSpoilsOnlyTheAxes) {
    const ArrayPtr stack = arrayIn(replaced(bytesOf("tiff/imagej.tif"), "frames=4", "frames=9"));
    EXPECT_EQ(stack->shape, (Shape{24, 5, 6}));
    EXPECT_THAT(stack->notes, ElementsAre(testing::HasSubstr("54 like planes")));
}

TEST_F(Science, AFaxThatEndsEarlyIsNotFilledUp) {
    std::string bytes = bytesOf("tiff/fax.tif");
    for (const uint32_t tag : {257, 278}) // The page's rows, and a strip's.
        bytes = replaced(bytes, wordsOf({0x30000 | tag, 1, 9}), wordsOf({0x30000 | tag, 1, 20}));
    EXPECT_THAT(faultIn(bytes), isError(ErrorKind::Damaged, "CCITT Group 4 data"));
}

TEST_F(Science, OmePlanesThatAreElsewhereAreReported) {
    const std::string ome = bytesOf("tiff/pyramid.ome.tif");
    EXPECT_THAT(faultIn(replaced(ome, R"(PlaneCount="6")", R"(PlaneCount="5")")),
                isError(ErrorKind::Damaged, "lacks some of the 6 planes"));
    const std::string here = R"(<LightPath/></Channel><TiffData IFD="0" PlaneCount="6"/>)";
    std::string there = R"(</Channel><TiffData><UUID>other</UUID></TiffData>)";
    there.resize(here.size(), ' ');
    EXPECT_THAT(faultIn(replaced(ome, here, there)), isError(ErrorKind::Unsupported, "in other files"));
}

TEST_F(Science, NiftiAxesFollowTheAffine) {
    using enum Axis::Rising;
    const ArrayPtr scaled = arrayIn(bytesOf("nifti/scaled.nii"));
    EXPECT_THAT(axisTexts(*scaled), ElementsAre("i 6.0 mm", "j 0.0 mm", "k 17.0 mm", "t 1.0 s"));
    EXPECT_EQ(scaled->axes[1].rising, Upward);
    EXPECT_EQ(scaled->raw->dtype, DType::Int16);
    EXPECT_EQ(scaled->header.find("orientation")->string(), "LAS");
    EXPECT_THAT(axisTexts(*arrayIn(bytesOf("nifti/qform.nii"))),
                ElementsAre("i 6.0 mm", "j 0.0 mm", "k 17.0 mm"));
    const ArrayPtr oblique = arrayIn(bytesOf("nifti/oblique.nii.gz"));
    EXPECT_EQ(axisTexts(*oblique)[1], "j 6.0 mm");
    EXPECT_EQ(oblique->axes[1].rising, Downward);
    EXPECT_EQ(oblique->axes[2].rising, Upward);
}

TEST_F(Science, ANiftiScaleThatIsNoNumberSpoilsOnlyItself) {
    const std::string notANumber("\x7f\xc0\0\0", 4);
    for (const size_t at : {112, 116}) {
        const ArrayPtr array = arrayIn(bytesOf("nifti/scaled.nii").replace(at, 4, notANumber));
        EXPECT_EQ(array->dtype, DType::Int16);
        // A slope of NaN is a usual way to state none.
        EXPECT_EQ(array->notes.size(), at == 112 ? 0 : 1);
    }
}

TEST_F(Science, ANiftiPairOpensByEitherFileAndIsListedOnce) {
    const Scratch scratch;
    const std::string header = scratch.write("a.hdr", bytesOf("nifti/pair/volume.hdr"));
    EXPECT_THAT(errorOf([&] { openSource(header, m_job); }),
                isError(ErrorKind::Damaged, "'a.img', which is missing"));
    const std::string image = scratch.write("a.img.gz", gzipped(bytesOf("nifti/pair/volume.img")));
    EXPECT_EQ(differenceBetween(readWhole(image), readWhole(fixture("nifti/pair/volume.hdr"))), "");
    const SourcePtr folder = openSource(scratch.path(), m_job);
    EXPECT_EQ(folder->onlyArray(m_job)->name, "a.hdr");
    EXPECT_THAT(folder->problems(m_job), testing::IsEmpty());
}

} // namespace
} // namespace tg::test
