#include "core/render/montage/montage.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/made.h"

#include <QImage>

#include <numeric>

namespace tg::test {
namespace {

using testing::HasSubstr;

Block countingBytes(const Shape& shape) {
    Block block = Block::allocate(DType::UInt8, shape);
    std::iota(block.writable<uint8_t>().begin(), block.writable<uint8_t>().end(), 0);
    return block;
}

TEST(Montage, TilesAreThePlanesReadOneByOne) {
    Random random(4);
    std::array axes{0, 1, 2, 3};
    do {
        Shape shape(4);
        for (size_t role = 0; const int64_t length : {9, 3, 23, 41})
            shape[axes[role++]] = length;
        Block block = Block::allocate(DType::Float32, shape);
        for (float& value : block.writable<float>())
            value = random.oneIn(300) ? NAN : static_cast<float>(random.between(-99, 99));
        std::vector<AxisCuts> grid;
        for (const int64_t length : shape)
            grid.push_back(AxisCuts::every(random.between(2, 20), length));
        const Array array = random.oneIn(2) ? chunkedArray(block, grid) : *arrayOf("data", block);
        const MontageSpec spec{{parseSlice("::-1, :, ::-1", shape).box, axes[2], axes[3], axes[1]}, axes[0]};
        for (const Resolution most : {Resolution{6, 5}, {50, 50}}) {
            TestJob job(tinyResources);
            const MontageTiles tiles = readTiles(array, spec, {2, 1, 6}, most, false, job);
            std::vector<double> expected;
            for (int64_t number = 0; number < 6; ++number) {
                PlaneSpec one = spec.part(Range::only(2 + number)).plane;
                one.isPhotograph = true;
                const Plane plane = poolPlane(array, one, one.allCells(), most, job);
                expected.insert(expected.end(), plane.values.begin(), plane.values.end());
                EXPECT_EQ(tiles.rangeOf(number).low, plane.range.low);
                EXPECT_EQ(tiles.rangeOf(number).hasNan, plane.range.hasNan);
            }
            ASSERT_THAT(tiles.stack.values, testing::Pointwise(testing::NanSensitiveDoubleEq(), expected));
        }
    } while (std::ranges::next_permutation(axes).found);
}

TEST(Montage, ReadsOnlyTheTilesBetweenTwoHeights) {
    const Block block = countingBytes({60'000, 8, 8});
    const auto source = std::make_shared<CountingSource>(block.data);
    const MontageLayout layout = MontagePage{60'000, {0, 0, 8, 8}, {200, 100}, {40, 14}}.layOut(16);
    ASSERT_EQ(layout.columns, 9);
    const Range inSight = layout.tilesBetween(17'000, 17'035);
    EXPECT_EQ(inSight, (Range{9000, 1, 27}));
    EXPECT_EQ(layout.tileAt(17, 17'017), 9010);
    EXPECT_EQ(layout.tileAt(16, 17'017), std::nullopt);
    TestJob job;
    readTiles(packedArray(block.dtype, block.shape, source), {{wholeBox(block.shape), 1, 2}, 0}, inSight,
              layout.tile, false, job);
    EXPECT_EQ(source->bytesRead, 27 * 64);
}

TEST(Montage, FitsAnyNumberOfTilesOnThePage) {
    for (const int64_t tiles : {1, 12, 64, 60'000}) {
        for (const CellRect& cells : {CellRect{0, 0, 7, 7}, {0, 0, 1, 768}, {0, 0, 5000, 3}}) {
            const MontagePage page{tiles, cells, {800, 600}, {30, 14}};
            const int64_t width = page.widthToShow(tiles);
            EXPECT_LE(page.layOut(width).height(), 600);
            EXPECT_LE(page.layOut(width).width(), 800);
            EXPECT_TRUE(width == 800 || page.layOut(width + 1).height() > 600);
        }
    }
}

class MontageCommand : public testing::Test {
protected:
    CliResult run(const Block& values, std::vector<std::string> options, const std::string& out = "out.png") {
        options.insert(options.begin(),
                       {"export", m_scratch.write("in.npy", npyFile(values)), "-o", m_scratch.path(out)});
        return runCli(options);
    }

    QImage picture(const Block& values, const std::vector<std::string>& options) {
        const CliResult result = run(values, options);
        EXPECT_EQ(result.status, 0) << result.err;
        return QImage(QString::fromStdString(m_scratch.path("out.png")));
    }

    Scratch m_scratch;
};

TEST_F(MontageCommand, PutsEachCellInItsPlaceUnderAnyBudget) {
    const Block block = countingBytes({5, 3, 40, 30});
    for (const char* memory : {"--memory=512MiB", "--memory=1"}) {
        const QImage image = picture(block, {"--montage", "0", "--magnify", "2", "--columns", "3", memory});
        ASSERT_EQ(image.size(), QSize(3 * 61 - 1, 2 * 81 - 1));
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                const int tile = y / 81 * 3 + x / 61;
                const int red = tile * 3600 + y % 81 / 2 * 30 + x % 61 / 2;
                const bool isGap = tile >= 5 || y % 81 == 80 || x % 61 == 60;
                ASSERT_EQ(image.pixel(x, y), isGap ? 0 : qRgb(red, red + 1200, red + 2400)) << x << " " << y;
            }
        }
    }
}

TEST_F(MontageCommand, SharesTheRangeOrGivesEachTileItsOwn) {
    const Block block = blockOf<float>(DType::Float32, {1, 3, 2}, {0, 0, 2, 10, NAN, 5});
    const QImage shared = picture(block, {"--montage=-1", "--columns=2"});
    EXPECT_EQ(shared.pixel(1, 0), qRgb(51, 51, 51));
    EXPECT_EQ(shared.pixel(2, 0), nanColour);
    EXPECT_EQ(shared.pixel(5, 0), qRgb(255, 255, 255));
    EXPECT_EQ(picture(block, {"--montage=-1", "--per-tile"}).pixel(1, 0), qRgb(255, 255, 255));
}

TEST_F(MontageCommand, ColoursTheLabelsOfAMask) {
    const Block bytes = blockOf<uint8_t>(DType::UInt8, {1, 2, 2}, {0, 1, 3, 255});
    EXPECT_EQ(picture(bytes, {"--montage=0"}).pixel(0, 1), labelColour(3));
    EXPECT_EQ(picture(bytes, {}).pixel(0, 1), qRgb(3, 3, 3));
    EXPECT_EQ(picture(blockOf<int64_t>(DType::Int64, {2, 2}, {0, 1, 3, 255}), {}).pixel(0, 1),
              labelColour(3));
}

TEST_F(MontageCommand, CountsTheAxesOfTheResultAndSaysWhatItCannotTile) {
    const Block filters = countingBytes({4, 3, 3, 3});
    EXPECT_EQ(picture(filters, {"--montage=0", "--channels=1"}).pixel(4, 0), qRgb(27, 36, 45));
    EXPECT_EQ(picture(filters, {"--slice=1, None", "--montage=1"}).pixel(4, 0), qRgb(36, 36, 36));
    EXPECT_EQ(picture(filters, {"--reduce=max", "--axis=1", "--montage=0"}).pixel(4, 0), qRgb(45, 45, 45));
    EXPECT_THAT(run(filters, {"--montage=0"}).err, HasSubstr("name the axis of the channels"));
    EXPECT_THAT(run(filters, {"--montage=4"}).err, HasSubstr("has no axis 4"));
    EXPECT_THAT(run(filters, {"--montage=0", "--channels=0"}).err, HasSubstr("an axis of their own"));
    EXPECT_THAT(run(filters, {"--montage=0", "--slice=:0, 0"}).err, HasSubstr("no values"));
    EXPECT_THAT(run(filters, {"--montage=0", "--slice=0", "--magnify=999999"}).err,
                HasSubstr("over the limit"));
    EXPECT_THAT(run(filters, {"--montage=0"}, "out.npy").err, HasSubstr("must end in .png"));
    EXPECT_THAT(run(filters, {"--per-tile"}).err, HasSubstr("need --montage"));
}

} // namespace
} // namespace tg::test
