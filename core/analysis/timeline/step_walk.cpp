#include "core/analysis/timeline/step_walk.h"

#include "core/analysis/diff/exact_values.h"
#include "core/analysis/diff/joint_tiling.h"
#include "core/analysis/diff/tile_pairs.h"
#include "core/engine/chunked_reader.h"
#include "core/engine/missing_values.h"
#include "core/engine/region.h"
#include "core/engine/sparse_reader.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <list>

namespace tg {
namespace {

template <typename Work> auto attemptToRead(const Array& array, Work work) {
    auto outcome = attempt(work);
    if (!outcome && outcome.error().kind() == ErrorKind::Io && isRemote(array))
        throw outcome.error();
    return outcome;
}

struct WalkPlan {
    JointTiling tiling;
    bool isRemote = false;
    bool isSequential = false;

    bool operator==(const WalkPlan& other) const {
        return tiling.axes == other.tiling.axes && tiling.tile == other.tiling.tile &&
               tiling.runsAlone == other.tiling.runsAlone && isRemote == other.isRemote &&
               isSequential == other.isSequential;
    }
};

/// Nothing if no tile suits both steps, or one of them is not read by tiles.
std::optional<WalkPlan> planWalk(const StepTask& task, Job& job) {
    const Array& array = *task.array;
    const Array& previous = task.previous ? *task.previous : array;
    if (elementCount(array.shape) == 0 || !array.isRegular() || !previous.isRegular() || array.sparse() ||
        previous.sparse())
        return std::nullopt;
    const auto grains = attempt([&] { return std::pair(grainOf(array, job), grainOf(previous, job)); });
    if (!grains)
        return std::nullopt;
    const auto& [own, other] = *grains;
    WalkPlan plan{.isRemote = own.isRemote || other.isRemote,
                  .isSequential = own.isSequential || other.isSequential};
    if (own.isDecoded || other.isDecoded || own.axes != other.axes) {
        const std::optional<JointTiling> joint = planJointTiles(array.shape, own, other, job.runtime());
        if (!joint)
            return std::nullopt;
        plan.tiling = *joint;
        return plan;
    }
    // Local tiles are the same under any budget, and so is the last digit of each sum.
    const int64_t budget = plan.isRemote ? job.runtime().memoryBudget() / 32 : 0;
    plan.tiling.axes = own.axes;
    for (const AxisCuts& cuts :
         planTiles(array, wholeBox(array.shape), TileOrder::Any, std::max(budget, 512 * KiB)))
        plan.tiling.tile.push_back(cuts.longest());
    return plan;
}

/// Consecutive steps of one tensor, through which each tile goes while it is still in the processor's cache.
class Walk {
public:
    Walk(size_t firstTask, const StepTask& task, WalkPlan planned)
        : plan(std::move(planned)), m_firstTask(firstTask), m_firstMeasured(task.previous ? 1 : 0) {
        if (task.previous)
            m_stops.emplace_back().array = task.previous;
        m_stops.emplace_back().array = task.array;
    }

    /// Takes the task in, if it is the next step and goes by the same tiles.
    bool extend(const StepTask& task, const WalkPlan& planned) {
        if (task.previous != m_stops.back().array || planned != plan)
            return false;
        m_stops.emplace_back().array = task.array;
        return true;
    }

    int64_t tiles() const { return plan.tiling.count(shape()); }

    /// Tiles must be started in order. Whoever ends the last hands the figures on.
    void walkTile(int64_t number, Job& job, const StepConsumer& consume) {
        const Box box = plan.tiling.box(number, shape());
        const int64_t count = elementCount(shapeOf(box));
        std::vector<StepFigures> parts(m_stops.size());
        std::optional<Block> before;
        for (size_t step = 0; Stop & stop : m_stops) {
            job.checkCancelled();
            std::optional<Block> values;
            // Two threads in one compressed stream would both inflate what lies before their tiles.
            if (plan.isSequential)
                stop.readers.pass(number, job, [&] { values = read(stop, box, job); });
            else
                values = read(stop, box, job);
            if (step >= m_firstMeasured) {
                if (values)
                    parts[step] = figuresOf(*values, before, box);
                job.advance(count);
            }
            before = std::move(values);
            ++step;
        }
        if (add(number, std::move(parts)))
            finish(job, consume);
    }

    const WalkPlan plan;

private:
    struct Stop {
        ArrayPtr array;
        Turnstile readers;
        std::optional<Error> fault;
        StepFigures total;
    };

    const Shape& shape() const { return m_stops.front().array->shape; }

    /// Only one value if the box lies in absent chunks, and nothing once the step has failed.
    std::optional<Block> read(Stop& stop, const Box& box, Job& job) {
        if (const std::scoped_lock lock(m_mutex); stop.fault)
            return std::nullopt;
        Result<Block> values = attemptToRead(*stop.array, [&] {
            std::optional<Block> fill = fillOf(*stop.array, box, job);
            return fill ? std::move(*fill) : readUnverified(*stop.array, box, job);
        });
        if (values)
            return std::move(*values);
        const std::scoped_lock lock(m_mutex);
        stop.fault = values.error().within(stop.array->place());
        return std::nullopt;
    }

    static Block expanded(const Block& values, int64_t count) {
        if (values.count() == count)
            return values;
        Block all = Block::allocate(values.dtype, {count});
        for (auto out = all.data.writable().begin(); count-- > 0;)
            out = std::copy_n(values.data.data(), dtypeSize(values.dtype), out);
        return all;
    }

    StepFigures figuresOf(const Block& values, const std::optional<Block>& before, const Box& box) const {
        const int64_t count = elementCount(shapeOf(box));
        StepFigures figures{statisticsOf(values)};
        figures.locate(values, box, shape());
        Statistics& own = figures.statistics;
        for (int64_t* counted : {&own.count, &own.nan, &own.inf, &own.zeros, &own.finite})
            *counted *= count / values.count();
        if (before) {
            const int64_t held = std::max(values.count(), before->count());
            const Block now = expanded(values, held);
            const Block then = expanded(*before, held);
            figures.distance.emplace().add(distanceOf(now, then), count / held);
            if (own.inf > 0)
                figures.locateNewInf(now, then, box, shape());
        }
        return figures;
    }

    /// Sums go in the order of the tiles, so that they do not depend on timing. True once all are in.
    bool add(int64_t number, std::vector<StepFigures> parts) {
        const std::scoped_lock lock(m_mutex);
        m_early.emplace(number, std::move(parts));
        for (; const auto due = m_early.extract(m_added); ++m_added) {
            for (size_t step = 0; Stop & stop : m_stops)
                stop.total.merge(due.mapped()[step++]);
        }
        return m_added == tiles();
    }

    void finish(Job& job, const StepConsumer& consume) {
        bool followsFault = false;
        for (size_t step = 0; Stop & stop : m_stops) {
            const Array& array = *stop.array;
            const auto verify = [&] { verifyAfterReading(array, wholeBox(array.shape), job); };
            const Result<Done> sound = stop.fault ? *stop.fault : attemptToRead(array, verify);
            if (std::exchange(followsFault, !sound))
                stop.total.distance.reset();
            if (step >= m_firstMeasured)
                consume(m_firstTask + step - m_firstMeasured,
                        sound ? Result<StepFigures>(stop.total) : sound.error());
            ++step;
        }
    }

    size_t m_firstTask;
    size_t m_firstMeasured; ///< 1 if the first stop is there only to be compared with.
    std::list<Stop> m_stops;
    std::mutex m_mutex;
    std::map<int64_t, std::vector<StepFigures>> m_early;
    int64_t m_added = 0;
};

/// The tiles of all walks are one run of tasks, so that small tensors keep the workers busy too.
void walkTogether(const std::vector<Walk*>& walks, Workload workload, Job& job, const StepConsumer& consume) {
    std::vector<int64_t> firstTiles{0};
    for (const Walk* walk : walks)
        firstTiles.push_back(firstTiles.back() + walk->tiles());
    job.forEach(
        firstTiles.back(),
        [&](int64_t number) {
            const auto first = std::ranges::upper_bound(firstTiles, number) - 1;
            walks[first - firstTiles.begin()]->walkTile(number - *first, job, consume);
        },
        workload);
}

void locateInWhole(StepFigures& figures, const Array& array, Job& job) {
    const Box all = wholeBox(array.shape);
    if (array.sparse()) {
        // Entries come in any order, so each is looked at alone.
        return forEachSparsePart(array, all, job, [&](const SparsePart& part) {
            for (int64_t i = 0; i < std::ssize(part.positions); ++i)
                figures.locate(runOf(part.values, i, 1), [&](int64_t) { return part.positions[i]; });
        });
    }
    std::mutex mutex;
    forEachTileWithValidity(array, all, job, [&](const Tile& tile) {
        const std::scoped_lock lock(mutex);
        figures.locate(tile.block, boxOf(tile, all), array.shape);
    });
}

Distance distanceOfWholes(const Array& a, const Array& b, Job& job) {
    const Box all = wholeBox(a.shape);
    Distance total;
    if (elementCount(a.shape) == 0)
        return total;
    if (a.sparse() && b.sparse()) {
        int64_t fill = elementCount(a.shape);
        forEachSparsePair(a, b, all, job, [&](const SparsePair& pair) {
            total.add(distanceOf(pair.a, pair.b));
            fill -= pair.a.count();
        });
        total.pairs += fill;
        return total;
    }
    std::mutex mutex;
    std::map<int64_t, Distance> parts;
    const auto add = [&](int64_t number, const Block& tileA, const Block& tileB, int64_t times) {
        const Distance part = distanceOf(tileA, tileB);
        const std::scoped_lock lock(mutex);
        parts[number].add(part, times);
    };
    if (a.isRegular() && b.isRegular()) {
        forEachTilePair(a, b, job, add);
    } else {
        forEachTileWithValidity(a, all, job, [&](const Tile& tile) {
            add(tile.number, tile.block, readWithValidity(b, boxOf(tile, all), job), 1);
        });
        verifyAfterReading(b, all, job);
    }
    for (const auto& [number, part] : parts)
        total.add(part);
    return total;
}

/// With a pass for each question.
Result<StepFigures> measureAlone(const StepTask& task, Job& job) {
    const Array& array = *task.array;
    return attemptToRead(array, [&] {
        StepFigures figures{computeStatistics(array, wholeBox(array.shape), job)};
        if (figures.statistics.finite < figures.statistics.count)
            locateInWhole(figures, array, job);
        if (!task.previous)
            return figures;
        if (const Result<Distance> distance =
                attemptToRead(array, [&] { return distanceOfWholes(array, *task.previous, job); }))
            figures.distance = *distance;
        return figures;
    });
}

} // namespace

void measureSteps(std::span<const StepTask> tasks, Job& job, const StepConsumer& consume) {
    std::list<Walk> walks;
    std::vector<size_t> alone;
    for (size_t task = 0; task < tasks.size(); ++task) {
        job.checkCancelled();
        const std::optional<WalkPlan> plan = planWalk(tasks[task], job);
        const bool followsWalk = !walks.empty() && (alone.empty() || alone.back() + 1 != task);
        if (!plan)
            alone.push_back(task);
        else if (!followsWalk || !walks.back().extend(tasks[task], *plan))
            walks.emplace_back(task, tasks[task], *plan);
    }
    std::vector<Walk*> local;
    std::vector<Walk*> remote;
    for (Walk& walk : walks) {
        if (!walk.plan.tiling.runsAlone)
            (walk.plan.isRemote ? remote : local).push_back(&walk);
        for (int64_t tile = 0; walk.plan.tiling.runsAlone && tile < walk.tiles(); ++tile)
            walk.walkTile(tile, job, consume);
    }
    walkTogether(local, Workload::Decoding, job, consume);
    walkTogether(remote, Workload::Waiting, job, consume);
    for (const size_t task : alone)
        consume(task, measureAlone(tasks[task], job));
}

} // namespace tg
