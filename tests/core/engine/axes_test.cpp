#include "core/analysis/derive/reduction.h"
#include "core/analysis/derive/reshape.h"
#include "core/engine/computed_layout.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>

namespace tg::test {
namespace {

ArrayPtr withNamedAxes() {
    Array array =
        *arrayOf("t", blockOf<int32_t>(DType::Int32, {3, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
    array.axes = {
        {"time", "s", arrayOf("time", blockOf<int32_t>(DType::Int32, {3}, {10, 20, 30}))}, {"y"}, {"x"}};
    return std::make_shared<const Array>(std::move(array));
}

std::string namesOf(const std::vector<Axis>& axes) {
    std::string names;
    for (const Axis& axis : axes)
        names += axis.name + ";";
    return names;
}

TEST(Axes, FollowASlice) {
    const ArrayPtr array = withNamedAxes();
    const std::vector<Axis> axes = axesOf(*array, parseSlice("::-2, None, 0", array->shape));
    EXPECT_EQ(namesOf(axes), "time;;x;");
    EXPECT_EQ(axes[0].unit, "s");
    const Block times = readWhole(*axes[0].coordinates);
    EXPECT_THAT(std::vector(times.values<int32_t>().begin(), times.values<int32_t>().end()),
                testing::ElementsAre(30, 10));
}

TEST(Axes, OutlastAReductionOrAReshapeOfOthers) {
    const ArrayPtr array = withNamedAxes();
    TestJob job;
    const ArrayPtr mean = reduced(array, parseSlice("1:", array->shape), Reduction::Mean, {1}, job.runtime());
    EXPECT_EQ(namesOf(mean->axes), "time;x;");
    EXPECT_EQ(mean->axes[0].coordinates->shape, Shape{2});
    EXPECT_EQ(namesOf(reshaped(array, {3, 4})->axes), "time;;");
    EXPECT_EQ(namesOf(reshaped(array, {6, 2})->axes), ";;");
}

} // namespace
} // namespace tg::test
