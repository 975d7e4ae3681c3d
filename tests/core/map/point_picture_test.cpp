#include "core/render/colours/colour_map.h"
#include "core/render/points/point_picture.h"
#include "core/samples/map/numeric_columns.h"
#include "core/samples/map/sample_colours.h"
#include "core/samples/map/watched_map.h"
#include "core/work/runtime.h"
#include <gmock/gmock.h>

#include <QPolygonF>

#include <random>

namespace tg::test {
namespace {

using testing::ElementsAre;

template <typename T> Block blockWith(DType dtype, const Shape& shape, const std::vector<T>& values) {
    Block block = Block::allocate(dtype, shape);
    std::ranges::copy(values, block.writable<T>().begin());
    return block;
}

class MapPoints : public testing::Test {
protected:
    static constexpr Rgb red = 0xffff0000;
    static constexpr Rgb blue = 0xff0000ff;

    /// A place is its pixel, counted from the bottom.
    static PointRequest requestFor(const std::vector<float>& places, const std::vector<Rgb>& colours = {}) {
        const int64_t count = std::ssize(places) / 2;
        return {.cloud = std::make_shared<const PointCloud>(blockWith(DType::Float32, {count, 2}, places)),
                .colours = std::make_shared<const std::vector<Rgb>>(colours),
                .marks = std::make_shared<const PointMarks>(count, PointMark::shown),
                .width = 130,
                .height = 200,
                .view = {1, {0, 200}},
                .plain = red};
    }

    std::vector<float> randomPlaces(size_t count, float least, float most) {
        std::vector<float> places(2 * count);
        for (float& place : places)
            place = std::uniform_real_distribution(least, most)(m_random);
        return places;
    }

    static int64_t countIn(const PointPicture& picture, Rgb colour) {
        return std::ranges::count(picture.image.pixels(), colour);
    }

    std::mt19937 m_random{1};
    Runtime m_runtime;
    Job m_job{m_runtime};
};

TEST_F(MapPoints, EachCoversItsPixelsAcrossBandsAndEdges) {
    std::vector<float> places = randomPlaces(1500, -10, 210);
    places.insert(places.end(), {NAN, 5, 5, INFINITY, 3e38F, -3e38F});
    for (const int dot : {1, 2, 3}) {
        PointRequest request = requestFor(places);
        request.dot = dot;
        std::vector<Rgb> expected(130L * 200, request.background);
        for (size_t i = 0; i < 1500; ++i) {
            const auto left = static_cast<int>(std::floor(places[2 * i] - dot / 2.0 + 0.5));
            const auto top = static_cast<int>(std::floor(200.0 - places[2 * i + 1] - dot / 2.0 + 0.5));
            for (int y = std::max(top, 0); y < std::min(top + dot, 200); ++y) {
                for (int x = std::max(left, 0); x < std::min(left + dot, 130); ++x)
                    expected[y * 130 + x] = red;
            }
        }
        EXPECT_TRUE(std::ranges::equal(paintPoints(request, m_job).image.pixels(), expected)) << dot;
        EXPECT_EQ(request.cloud->placed(), 1501);
    }
}

TEST_F(MapPoints, NoClassBuriesAnother) {
    for (const int run : {1, 2, 64, 30'000}) {
        std::vector<Rgb> colours(60'000);
        for (size_t i = 0; i < colours.size(); ++i)
            colours[i] = i / run % 2 == 0 ? red : blue;
        const PointPicture picture = paintPoints(requestFor(randomPlaces(60'000, 0, 60), colours), m_job);
        EXPECT_NEAR(countIn(picture, red), 1800, 150) << run;
        EXPECT_NEAR(countIn(picture, blue), 1800, 150) << run;
    }
}

TEST_F(MapPoints, MarksDecideWhatIsOnTopAndWhatIsPicked) {
    using M = PointMark;
    PointRequest request =
        requestFor({20, 180, 20, 180, 20, 180, 50, 180, 80, 180}, {red, blue, red, red, red});
    request.marks = std::make_shared<const PointMarks>(
        PointMarks{M::shown, M::shown | M::selected, 0, 0, M::shown | M::excluded});
    request.dot = 5;
    request.mostListed = 3;
    const PointPicture picture = paintPoints(request, m_job);
    EXPECT_EQ(picture.image.pixel(20, 20), blue);
    EXPECT_EQ(picture.image.pixel(23, 20), request.ink);
    EXPECT_EQ(picture.image.pixel(50, 20), faintColour(request.background, request.ink));
    EXPECT_EQ(picture.image.pixel(82, 22), request.ink);
    EXPECT_EQ(picture.image.pixel(82, 20), request.background);
    EXPECT_EQ(picture.pointNear(26, 20, 6), 1);
    EXPECT_EQ(picture.pointNear(50, 20, 6), std::nullopt);
    EXPECT_EQ(picture.pointNear(80, 20, 6), 4);
    EXPECT_THAT(picture.listed, testing::UnorderedElementsAre(0, 1, 4));
    request.mostListed = 2;
    EXPECT_THAT(paintPoints(request, m_job).listed, testing::IsEmpty());
}

TEST_F(MapPoints, ALassoThatCrossesItselfGoesByEvenAndOdd) {
    const std::vector<float> places = randomPlaces(70'000, 0, 100);
    const std::vector<float> corners = randomPlaces(9, 0, 100);
    std::vector<PlanePoint> lasso;
    QPolygonF peer;
    for (size_t i = 0; i < corners.size(); i += 2) {
        lasso.push_back({corners[i], corners[i + 1]});
        peer << QPointF(corners[i], corners[i + 1]);
    }
    PointMarks marks(70'000);
    std::vector<int32_t> expected;
    for (size_t i = 0; i < marks.size(); ++i) {
        marks[i] = i % 7 != 0 ? PointMark::shown : 0;
        if (marks[i] != 0 && peer.containsPoint({places[2 * i], places[2 * i + 1]}, Qt::OddEvenFill))
            expected.push_back(static_cast<int32_t>(i));
    }
    ASSERT_GT(expected.size(), 1000);
    EXPECT_EQ(requestFor(places).cloud->shownInside(lasso, marks, m_job), expected);
}

TEST_F(MapPoints, NoneMayHaveAPlace) {
    PointRequest request = requestFor({NAN, 0, 0, NAN});
    request.lasso = {{0, 0}, {9, 0}, {0, 9}};
    request.mostListed = 5;
    EXPECT_EQ(countIn(paintPoints(request, m_job), request.background), 130 * 200);
    EXPECT_EQ(request.cloud->nextShown({}, {}, 0, *request.marks), std::nullopt);
}

TEST_F(MapPoints, AWatchedMapEndsAsTheCommandsDoes) {
    const Vectors vectors(arrayOf("a", blockWith(DType::Float32, {60, 4}, randomPlaces(120, 0, 1))));
    std::vector<std::shared_ptr<const PointCloud>> steps;
    const WatchedMap watched =
        watchedMapOf(vectors, {}, 3, m_job, [&](const auto& step) { steps.push_back(step.cloud); });
    const Block last = mapOf(vectors, {.seed = 3}, m_job).points;
    const Block first = mapOf(vectors, {MapMethod::Pca}, m_job).points;
    const double scale = steps.at(0)->placeOf(0)->x / first.values<float>()[0];
    ASSERT_GT(scale, 0);
    for (size_t i = 0; i < 60; ++i) {
        EXPECT_EQ(watched.cloud->placeOf(i)->y, last.values<float>()[2 * i + 1]);
        EXPECT_NEAR(steps[0]->placeOf(i)->y / scale, first.values<float>()[2 * i + 1], 1e-4);
    }
}

TEST_F(MapPoints, ManySamplesAreFirstGlimpsed) {
    constexpr int64_t count = 70'000;
    std::vector<float> values(3 * count);
    for (size_t i = 0; i < count; ++i)
        values[3 * i + 1] = static_cast<float>(i);
    std::vector<WatchedMap> steps;
    const WatchedMap last =
        watchedMapOf(Vectors(arrayOf("a", blockWith(DType::Float32, {count, 3}, values))), MapMethod::Pca, 0,
                     m_job, [&](const auto& step) { steps.push_back(step); });
    ASSERT_EQ(steps.size(), 1);
    EXPECT_TRUE(steps[0].isGlimpse && !last.isGlimpse);
    EXPECT_EQ(last.cloud->placed(), count);
    const PointCloud& glimpse = *steps[0].cloud;
    EXPECT_GT(glimpse.side(), 0.9 * count);
    for (const int32_t index : glimpse.indices())
        ASSERT_NEAR(glimpse.placeOf(index)->x - glimpse.placeOf(0)->x, index, 0.1);
}

TEST_F(MapPoints, ALassoUnderWayIsDrawnAsSelected) {
    PointRequest request = requestFor({20, 180, 50, 180, 60, 180});
    request.marks = std::make_shared<const PointMarks>(
        PointMarks{PointMark::shown | PointMark::selected, PointMark::shown, 0});
    request.lasso = {{40, 170}, {90, 170}, {40, 199}};
    for (const bool adds : {false, true}) {
        request.lassoAdds = adds;
        const PointPicture picture = paintPoints(request, m_job);
        EXPECT_EQ(picture.image.pixel(21, 20), adds ? request.ink : request.background);
        EXPECT_EQ(picture.image.pixel(51, 20), request.ink);
        EXPECT_EQ(picture.image.pixel(61, 20), request.background);
        request.stack = picture.stack;
    }
}

TEST_F(MapPoints, TwoValuesOfAnySizeAreTheirOwnMap) {
    const auto mapped = [&](const std::vector<double>& values) {
        return watchedMapOf(Vectors(arrayOf("a", blockWith(DType::Float64, {2, 2}, values))), {}, 0, m_job,
                            {});
    };
    const WatchedMap huge = mapped({-1.7e308, 0, 1.7e308, 1.7e308});
    EXPECT_FALSE(huge.isStretched);
    EXPECT_EQ(huge.cloud->high().x - huge.cloud->low().x, 2 * (huge.cloud->high().y - huge.cloud->low().y));
    EXPECT_TRUE(mapped({0, 0, 1000, 1}).isStretched);
    EXPECT_EQ(mapped({1, 1, 1, 1}).cloud->placed(), 2);
    EXPECT_EQ(mapped({NAN, 1, 1, INFINITY}).cloud->placed(), 0);
}

TEST_F(MapPoints, ColoursKeepWhatIsMissingApart) {
    const auto namesOf = [](const SampleColours& colours) {
        std::vector<std::string> names;
        for (const SampleColours::Entry& entry : colours.legend)
            names.push_back(entry.name);
        return names;
    };
    Array numbers = *arrayOf("a", blockWith<double>(DType::Float64, {5}, {7, NAN, -1, INFINITY, 99}));
    numbers.validity = arrayOf("a", blockWith<uint8_t>(DType::Bool, {5}, {1, 1, 1, 1, 0}));
    const SampleColours ramp = coloursOfColumn(numbers, m_job);
    EXPECT_THAT(ramp.colours, ElementsAre(numberColours().back(), nanColour, numberColours().front(),
                                          plusInfColour, nanColour));
    EXPECT_THAT(namesOf(ramp), ElementsAre("NaN or missing", "+Inf"));
    EXPECT_EQ(std::pair(ramp.range->low, ramp.range->high), std::pair(-1.0, 7.0));
    std::vector<double> losses(100);
    std::iota(losses.begin(), losses.end(), 0);
    losses.back() = 1e4;
    const SampleColours tailed =
        coloursOfColumn(*arrayOf("a", blockWith<double>(DType::Float64, {100}, losses)), m_job);
    EXPECT_EQ(std::pair(tailed.range->low, tailed.range->high), std::pair(0.0, 97.0));
    EXPECT_TRUE(tailed.range->isHighClipped && !tailed.range->isLowClipped);
    EXPECT_EQ(tailed.colours[99], numberColours().back());

    Array words =
        *arrayOf("b", Block::ofStrings({5}, std::vector<std::string_view>{"z", "a", "z", "a", "m"}));
    words.validity = numbers.validity;
    const SampleColours classes = coloursOfColumn(words, m_job);
    EXPECT_THAT(classes.colours,
                ElementsAre(classColour(1), classColour(0), classColour(1), classColour(0), nanColour));
    EXPECT_THAT(namesOf(classes), ElementsAre("a", "z", "missing"));
    EXPECT_THAT(namesOf(coloursOfColumn(*numbers.validity, m_job)), ElementsAre("False", "True"));
}

TEST_F(MapPoints, IdsAndAModelsColumnsAreNoMeasurements) {
    const ArrayPtr values = arrayOf("a", blockWith<float>(DType::Float32, {1}, {1}));
    for (const char* name : {"", "Id", "PassengerId", "user_id", "Unnamed: 0", "index", "loss", "val_pred"})
        EXPECT_FALSE(isMeasurement({name, values})) << name;
    for (const char* name : {"width", "acid", "ACID", "refractive_index", "score", "0", "glossiness"})
        EXPECT_TRUE(isMeasurement({name, values})) << name;
}

} // namespace
} // namespace tg::test
