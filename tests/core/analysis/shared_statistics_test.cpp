#include "core/analysis/statistics/statistics.h"

#include "tests/core/matchers.h"
#include "tests/support/made.h"

namespace tg::test {
namespace {

TEST(SharedStatistics, ReadAnArrayOnceButKeepNothingOfACancelledPass) {
    const auto source = std::make_shared<CountingSource>(Bytes::from(std::string(2 * MiB, 7)));
    const auto array = std::make_shared<const Array>(packedArray(DType::UInt8, {2 * MiB}, source));
    TestJob cancelled;
    cancelled.cancel();
    EXPECT_THAT(errorOf([&] { sharedStatistics(array, cancelled); }), isError(ErrorKind::Cancelled));
    TestJob job;
    job.forEach(3, [&](int64_t) { EXPECT_EQ(sharedStatistics(array, job).mean(), 7); });
    EXPECT_EQ(source->bytesRead, 2 * MiB);
}

} // namespace
} // namespace tg::test
