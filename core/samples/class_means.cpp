#include "core/samples/dataset.h"

#include "core/array/convert.h"
#include "core/samples/samples.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg {

Block classMeans(const Split& split, Job& job) {
    if (split.images->pictures())
        fail(ErrorKind::Unsupported, "encoded pictures have no mean image");
    const int64_t size = sampleValues(*split.images);
    const int64_t classes = std::ssize(split.classCounts);
    if (checkedMultiply(classes, size) > job.runtime().memoryBudget() / 8 / dtypeSize(DType::Float64))
        fail(ErrorKind::OverLimit, "the mean images of {} classes do not fit in the memory budget",
             formatCount(classes));
    Block means = Block::allocate(DType::Float64, shapeOf(sampleBox(split.images->shape, 0, classes)));
    const std::span<double> sums = means.writable<double>();
    std::ranges::fill(sums, 0);
    std::mutex mutex;
    forEachSampleRun(*split.images, job, [&](int64_t first, const Block& run) {
        std::vector<double> values(size);
        const std::scoped_lock lock(mutex);
        for (int64_t i = 0; split.labels && i < run.shape[0]; ++i) {
            toDoubles(run.dtype, run.data.data() + i * size * dtypeSize(run.dtype), values);
            const auto sum = sums.subspan(split.classOf[first + i] * size, size);
            std::ranges::transform(values, sum, sum.begin(), std::plus());
        }
    });
    for (int64_t i = 0; i < std::ssize(sums); ++i)
        sums[i] /= static_cast<double>(split.classCounts[i / size]);
    return means;
}

} // namespace tg
