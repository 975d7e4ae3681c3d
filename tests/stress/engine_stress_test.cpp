#include "core/analysis/diff/difference.h"
#include "core/analysis/scan/source_scan.h"
#include "core/engine/slicer.h"
#include "core/export/export.h"
#include "core/formats/open_source.h"
#include "core/render/plane.h"
#include "core/work/handover.h"
#include "tests/support/files.h"
#include "tests/support/made.h"
#include "tests/support/mirror.h"
#include "tests/support/reading.h"
#include "tests/support/records.h"

#include <QCoreApplication>
#include <QThreadPool>
#include <gtest/gtest.h>

#include <list>

namespace tg::test {
namespace {

/// A source, and the values that one quiet reader finds in it.
struct Subject {
    std::string location;
    std::vector<std::pair<std::string, Block>> arrays;
};

Subject subjectAt(const std::string& location) {
    TestJob job;
    Subject subject{location};
    openSource(location, job)->forEachArray(job, [&](const ArrayPtr& array) {
        if (!array->problem() && elementCount(array->shape) > 0 && elementCount(array->shape) < 1'000'000)
            subject.arrays.emplace_back(array->name, readWhole(*array));
        return subject.arrays.size() < 12;
    });
    if (subject.arrays.empty())
        throw std::runtime_error(location + " has nothing to read");
    return subject;
}

void require(bool holds, std::string_view what) {
    if (!holds)
        fail(ErrorKind::Internal, "wrong {}", what);
}

void requireSame(const Block& actual, const Block& expected) {
    const std::string difference = differenceBetween(actual, expected);
    require(difference.empty(), "values: " + difference);
}

void requireSame(const Statistics& actual, const Statistics& expected) {
    const auto exactPart = [](const Statistics& all) {
        return std::tuple(all.count, all.nan, all.zeros, all.min, all.max);
    };
    require(exactPart(actual) == exactPart(expected), "statistics");
}

/// Steps along the first axis, as a slider does.
void scrub(const Array& array, const Block& values, Random& random, Job& job) {
    Box box = randomSlice(array.shape, random).box;
    for (int step = 0; step < 3; ++step) {
        requireSame(readBox(array, box, job), valuesIn(values, box));
        if (!box.empty())
            box[0] = Range::only(random.below(array.shape[0]));
    }
}

void pool(const Array& array, const Block& values, Random& random, Job& job) {
    const auto rank = static_cast<int>(array.shape.size());
    PlaneSpec spec{wholeBox(array.shape), std::max(rank - 2, noAxis), rank - 1};
    for (int axis = 0; axis < rank - 2; ++axis)
        spec.box[axis] = Range::only(random.below(array.shape[axis]));
    const ValueRange range = poolPlane(array, spec, spec.allCells(), {16, 16}, job).range;
    const Statistics expected = statisticsOf(valuesIn(values, spec.box));
    require(range.hasNan == (expected.nan > 0), "NaN in a picture");
    require(expected.finite == 0 || range.high == static_cast<double>(expected.max), "range of a picture");
}

/// One of the things that the window does with an array.
void use(const ArrayPtr& array, const Block& values, const std::string& outPath, Random random, Job& job) {
    const DTypeKind kind = dtypeKind(array->dtype);
    const bool isPlain = kind != DTypeKind::String && kind != DTypeKind::Complex && kind != DTypeKind::Time;
    switch (isPlain ? random.below(8) : -1) {
    case 0:
    case 1:
        return pool(*array, values, random, job);
    case 2:
        return requireSame(computeStatistics(*array, wholeBox(array->shape), job), statisticsOf(values));
    case 3: {
        const Array copy = packedArray(values.dtype, values.shape, memorySource(values.data));
        return require(computeDifference(*array, copy, {}, job).differing == 0, "difference");
    }
    case 4:
        exportArrays({{{"data", array, Slice::all(array->shape)}}}, outPath, job);
        return requireSame(statisticsOf(readWhole(outPath)), statisticsOf(values));
    default:
        return scrub(*array, values, random, job);
    }
}

/// Opens, reads, cancels and closes as the window does, only without a pause. It quits with jobs in flight.
class Session {
public:
    Session(const std::vector<Subject>& subjects, uint64_t seed)
        : m_subjects(subjects), m_random(seed), m_open(subjects.size()),
          m_runtime({.memory = std::array{int64_t{1}, 256 * KiB, 4 * MiB}[seed % 3], .threads = 3}) {
        m_threads.setMaxThreadCount(mostInFlight);
    }

    ~Session() {
        for (Job& job : m_jobs)
            job.cancel();
        waitFor(m_threads);
    }

    void step() {
        while (m_jobs.size() >= mostInFlight)
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        // Jobs must meet in one source, so the next is seldom another.
        if (m_random.oneIn(12))
            m_current = m_random.below(std::ssize(m_subjects));
        if (m_random.oneIn(4) && !m_jobs.empty())
            std::next(m_jobs.begin(), m_random.below(std::ssize(m_jobs)))->cancel();
        if (m_random.oneIn(25))
            m_open[m_current] = {};
        if (!m_open[m_current].source)
            open();
        else if (m_random.oneIn(8) && m_open[m_current].scan)
            start([scan = m_open[m_current].scan](Job& job) { scan->run(true, job); });
        else
            read();
    }

    int readsChecked() const { return m_readsChecked; }

private:
    static constexpr size_t mostInFlight = 6;

    struct Open {
        SourcePtr source;
        std::shared_ptr<SourceScan> scan;
    };

    /// Only a job that was cancelled may fail, and only for that reason.
    void start(
        std::function<void(Job&)> work, std::function<void()> succeeded = [] {}) {
        const auto job = m_jobs.emplace(m_jobs.end(), m_runtime, static_cast<Priority>(m_random.below(3)));
        startOn(m_threads, [=, this, &subject = m_subjects[m_current]] {
            const Result<Done> outcome = capture([&] { work(*job); });
            if (!outcome && !(job->isCancelled() && outcome.error().kind() == ErrorKind::Cancelled))
                ADD_FAILURE() << subject.location << ": " << outcome.error().message();
            queueFor(m_receiver, [=, this, hasSucceeded = static_cast<bool>(outcome)] {
                m_jobs.erase(job);
                if (hasSucceeded)
                    succeeded();
            });
        });
    }

    void open() {
        const auto opened = std::make_shared<Open>();
        const auto list = [opened](Job& job) {
            opened->source->index(job);
            std::vector<ArrayPtr> arrays;
            opened->source->forEachArray(job, [&](const ArrayPtr& array) {
                arrays.push_back(array);
                return arrays.size() < 20;
            });
            opened->scan = std::make_shared<SourceScan>(std::move(arrays));
        };
        start([opened, &subject = m_subjects[m_current]](
                  Job& job) { opened->source = openSource(subject.location, job); },
              [this, opened, list, &slot = m_open[m_current]] {
                  slot = *opened;
                  start(list, [opened, &slot] { slot = *opened; });
              });
    }

    void read() {
        const auto& arrays = m_subjects[m_current].arrays;
        start(
            [source = m_open[m_current].source, &wanted = arrays[m_random.below(std::ssize(arrays))],
             path = m_scratch.path(fmt::format("{}.npy", m_random.bits())),
             seed = m_random.bits()](Job& job) {
                use(source->require(wanted.first, job), wanted.second, path, Random(seed), job);
            },
            [this] { ++m_readsChecked; });
    }

    const std::vector<Subject>& m_subjects;
    Random m_random;
    Scratch m_scratch;
    std::vector<Open> m_open;
    size_t m_current = 0;
    int m_readsChecked = 0;
    Runtime m_runtime;
    std::list<Job> m_jobs;
    QObject m_receiver;
    QThreadPool m_threads;
};

TEST(EngineStress, GivesRightValuesWhileJobsAreStartedAndCancelled) {
    const Scratch scratch;
    Random random(1);
    const std::string plain = npyFile(randomBlock(DType::Int32, {12, 150, 160}, random));
    const Mirror made(servingFolder(scratch.path()));
    const Mirror fixtures(servingFolder(fixture("")));
    std::vector<Subject> subjects;
    for (const std::string& location :
         {scratch.write("plain.npy", plain), scratch.write("packed.npy.gz", gzipped(plain)),
          scratch.write("records.gz", gzipped(thrift::numberedBlocks(3000, 100))), made.url() + "/plain.npy",
          made.url() + "/packed.npy.gz", fixtures.url() + "/zarr/sharded",
          fixtures.url() + "/hdf5/layouts.h5"})
        subjects.push_back(subjectAt(location));
    for (const char* name :
         {"hpt/multichunk.hpt", "hdf5/layouts.h5", "zarr/codecs_v3.zip", "zarr/layouts_v3.zip",
          "zarr/group_v2", "twml/tensors.bin", "twml/sparse.bin", "twml/examples.tfrecord",
          "gguf/quantised.gguf", "shards/safetensors", "shards/pytorch", "idx/int16.idx.xz"})
        subjects.push_back(subjectAt(fixture(name)));

    const int sessions = std::max(6, qEnvironmentVariableIntValue("TENSORGLASS_STRESS_SESSIONS"));
    int readsChecked = 0;
    for (int seed = 1; seed <= sessions; ++seed) {
        Session session(subjects, seed);
        for (int step = 0; step < 250; ++step)
            session.step();
        readsChecked += session.readsChecked();
        ASSERT_FALSE(HasFailure()) << "in session " << seed;
    }
    EXPECT_GT(readsChecked, 20 * sessions);
}

} // namespace
} // namespace tg::test
