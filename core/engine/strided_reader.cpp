#include "core/engine/strided_reader.h"

#include "core/engine/strided_copy.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

/// Plans the reads for one box, and runs them in parallel in batches of bounded size.
class Gather {
public:
    Gather(const Strided& layout, const Box& box, Job& job)
        : m_source(*layout.source), m_hints(m_source.hints()), m_itemSize(layout.itemSize), m_job(job),
          m_firstFrom(layout.offset) {
        const Shape targetStrides = rowMajorStrides(shapeOf(box), m_itemSize);
        for (size_t axis = 0; axis < box.size(); ++axis) {
            CopyAxis loop{box[axis].count, layout.strides[axis] * box[axis].step, targetStrides[axis]};
            m_firstFrom += layout.strides[axis] * box[axis].start;
            if (loop.from < 0) {
                m_firstFrom += (loop.count - 1) * loop.from;
                m_firstTo += (loop.count - 1) * loop.to;
                loop = {loop.count, -loop.from, -loop.to};
            }
            m_loops.push_back(loop);
        }
        std::ranges::stable_sort(m_loops, std::greater(), &CopyAxis::from);
        m_loops = joinedAxes(m_loops);

        m_steps.assign(m_loops.size(), {m_itemSize, true, true});
        for (size_t level = m_loops.size() - 1; level > 0; --level) {
            const CopyAxis& loop = m_loops[level];
            const Step& inner = m_steps[level];
            m_steps[level - 1] = {inner.span + (loop.count - 1) * loop.from,
                                  inner.isDense && loop.from - inner.span <= m_hints.mergeGap,
                                  inner.isContiguous && loop.from == inner.span && loop.to == inner.span};
        }
    }

    Bytes run(int64_t bytes) {
        const bool isOneRequest = m_hints.remote && !m_hints.segmented && bytes <= m_hints.largestRead;
        if ((m_hints.inMemory || isOneRequest) && isContiguous(0, m_loops[0].count))
            return m_source.fetch(m_firstFrom, bytes, m_job);
        Bytes target = Bytes::allocate(bytes);
        m_target = target.writable().data();
        plan(0, m_firstFrom, m_firstTo);
        runBatch();
        return target;
    }

private:
    /// What one step of a loop covers in the source.
    struct Step {
        int64_t span;
        bool isDense;
        bool isContiguous;
    };

    /// `count` steps of the loop at `level`, got with one read.
    struct Read {
        int64_t from;
        int64_t to;
        size_t level;
        int64_t count;
    };

    bool isContiguous(size_t level, int64_t count) const {
        const Step& step = m_steps[level];
        return step.isContiguous &&
               (count == 1 || (m_loops[level].from == step.span && m_loops[level].to == step.span));
    }

    int64_t spanOf(const Read& read) const {
        return m_steps[read.level].span + (read.count - 1) * m_loops[read.level].from;
    }

    void plan(size_t level, int64_t from, int64_t to) {
        const CopyAxis& loop = m_loops[level];
        const Step& step = m_steps[level];
        for (int64_t done = 0; done < loop.count;) {
            Read read{from + done * loop.from, to + done * loop.to, level, 1};
            const int64_t segmentEnd = m_source.segmentEnd(read.from);
            const int64_t room = std::min(segmentEnd - read.from, m_hints.largestRead);
            if (level + 1 < m_loops.size() && (!step.isDense || step.span > room)) {
                plan(level + 1, read.from, read.to);
            } else {
                if (loop.from == 0)
                    read.count = loop.count;
                else if (loop.from - step.span <= m_hints.mergeGap && room > step.span)
                    read.count = std::min(loop.count - done, (room - step.span) / loop.from + 1);
                add(read, segmentEnd);
            }
            done += read.count;
        }
    }

    /// A task is one segment, or else enough reads to be worth a thread's while, as any remote one is.
    void add(const Read& read, int64_t segmentEnd) {
        const bool isFull =
            !m_hints.segmented && !m_hints.sequential && (m_hints.remote || m_taskCost >= 512 * KiB);
        if (m_tasks.empty() || segmentEnd != m_taskSegmentEnd || isFull) {
            m_tasks.emplace_back();
            m_taskSegmentEnd = segmentEnd;
            m_taskCost = 0;
        }
        m_tasks.back().push_back(read);
        m_taskCost += spanOf(read) + 4 * KiB;
        if (++m_batchedReads == 1 << 16)
            runBatch();
    }

    void runBatch() {
        const auto runTask = [&](int64_t task) {
            for (const Read& read : m_tasks[task])
                perform(read);
        };
        m_job.forEach(std::ssize(m_tasks), runTask, m_hints.remote ? Workload::Waiting : Workload::Decoding);
        m_tasks.clear();
        m_batchedReads = 0;
    }

    void perform(const Read& read) const {
        m_job.checkCancelled();
        if (isContiguous(read.level, read.count)) {
            m_source.read(read.from, {m_target + read.to, static_cast<size_t>(spanOf(read))}, m_job);
            return;
        }
        std::vector<CopyAxis> loops(m_loops.begin() + static_cast<ptrdiff_t>(read.level), m_loops.end());
        loops.front().count = read.count;
        const Bytes stored = m_source.fetch(read.from, spanOf(read), m_job);
        copyStrided(stored.data(), m_target + read.to, std::move(loops), m_itemSize);
    }

    const ByteSource& m_source;
    ReadHints m_hints;
    int64_t m_itemSize;
    Job& m_job;
    int64_t m_firstFrom;
    int64_t m_firstTo = 0;
    std::vector<CopyAxis> m_loops; ///< By falling stride in the source.
    std::vector<Step> m_steps;

    uint8_t* m_target = nullptr;
    std::vector<std::vector<Read>> m_tasks;
    int64_t m_taskSegmentEnd = 0;
    int64_t m_taskCost = 0;
    int m_batchedReads = 0;
};

} // namespace

Block readStrided(DType dtype, const Strided& layout, const Box& box, Job& job) {
    const Shape shape = shapeOf(box);
    const int64_t bytes = elementCount(shape) * layout.itemSize;
    const Bytes items = bytes > 0 ? Gather(layout, box, job).run(bytes) : Bytes();
    const ReadHints hints = layout.source->hints();
    const Block stored = decodeItems(layout.conversion ? layout.conversion->stored : dtype, shape, layout,
                                     items, !hints.inMemory && !hints.remote);
    return layout.conversion ? layout.conversion->apply(stored) : stored;
}

} // namespace tg
