#include "core/formats/arrow/stored_column.h"

#include "core/work/runtime.h"

#include <unordered_set>

namespace tg::columnar {
namespace {

constexpr int64_t usualChunkBytes = MiB;
/// A few bytes of a file can claim any number of rows, so chunks grow rather than pass this number in all.
constexpr int64_t mostChunks = 1 << 22;

Survey surveyOf(const HeldRun& run, const Shape& declared) {
    Survey found{declared, run.hasRectangularRows(declared), !run.levels[0].validity.empty(), run.lacksAny()};
    for (size_t level = 0; level < run.depth(); ++level) {
        const auto& [count, offsets, validity] = run.levels[level];
        if (declared[level] != anyLength || count == 0 || !validity.empty())
            continue;
        const auto differs = [length = offsets[1]](int64_t begin, int64_t end) {
            return end - begin != length;
        };
        if (std::ranges::adjacent_find(offsets, differs) == offsets.end() && offsets[1] > 0)
            found.lengths[level] = offsets[1];
    }
    return found;
}

} // namespace

StoredColumn::StoredColumn(std::shared_ptr<const TableFile> file, int64_t number, Column described)
    : column(std::move(described)), m_file(std::move(file)), m_number(number) {
    // What a dictionary stands for is not known, and strings cost more on their way than their bytes.
    const int64_t mostRows = column.dtype == DType::String ? 16 * KiB : 256 * KiB;
    const auto rowsInChunk = [&](size_t group) {
        return std::max(std::clamp<int64_t>(usualChunkBytes / rowBytes(group), 1, mostRows),
                        divideUp(m_file->rows(), std::max<int64_t>(KiB, mostChunks / m_file->columns)));
    };
    if (column.parts.size() == 1) {
        m_cuts = AxisCuts::every(rowsInChunk(0), m_file->rows());
        return;
    }
    std::vector<int64_t> bounds{0};
    for (size_t group = 0; group < column.parts.size(); ++group) {
        const int64_t end = m_file->groupBounds[group + 1];
        while (bounds.back() < end)
            bounds.push_back(bounds.back() + std::min(rowsInChunk(group), end - bounds.back()));
    }
    m_cuts = AxisCuts::at(std::move(bounds));
}

int64_t StoredColumn::rowBytes(size_t group) const {
    const int64_t size = column.dtype == DType::String ? 8 : dtypeSize(column.dtype);
    const int64_t rows = std::max<int64_t>(1, m_file->rowsOf(group));
    const auto [bytes, entries] = column.parts[group];
    const int64_t decoded = std::clamp<int64_t>(entries / rows, 1, limits::chunkBytes) * size;
    const int64_t offsets = column.lengths.empty() ? 0 : 8;
    return offsets +
           (column.dtype != DType::String ? decoded : decoded + std::clamp<int64_t>(bytes / rows, 0, GiB));
}

size_t StoredColumn::groupOf(int64_t chunk) const {
    return std::ranges::upper_bound(m_file->groupBounds, m_cuts.begin(chunk)) - m_file->groupBounds.begin() -
           1;
}

int64_t StoredColumn::chunkBytes(int64_t chunk) const {
    return checkedMultiply(rowBytes(groupOf(chunk)), m_cuts.end(chunk) - m_cuts.begin(chunk));
}

std::optional<int64_t> StoredColumn::evenShare() const {
    std::optional<int64_t> share;
    for (size_t group = 0; group < column.parts.size(); ++group) {
        const int64_t rows = m_file->rowsOf(group);
        const int64_t entries = column.parts[group].entries;
        if (rows == 0)
            continue;
        if (entries <= 0 || entries % rows != 0 || share.value_or(entries / rows) != entries / rows)
            return std::nullopt;
        share = entries / rows;
    }
    return share;
}

HeldRun StoredColumn::request(int64_t chunk, bool skipsValues, Job& job) const {
    const size_t group = groupOf(chunk);
    const Request request{.column = m_number,
                          .group = static_cast<int64_t>(group),
                          .first = m_cuts.begin(chunk) - m_file->groupBounds[group],
                          .rows = m_cuts.end(chunk) - m_cuts.begin(chunk),
                          .valuesInRow = valuesInRow,
                          .skipsValues = skipsValues};
    HeldRun run(m_file->served.ask(Task::Read, request, !column.seeksCheaply, job), column.dtype);
    run.validate(request.rows, column.lengths.size(), !skipsValues);
    return run;
}

HeldRun StoredColumn::read(int64_t chunk, Job& job) const {
    HeldRun run = request(chunk, false, job);
    if ((column.values == Presence::Whole && run.lacksAny()) ||
        (column.rows == Presence::Whole && !run.levels[0].validity.empty()))
        fail(ErrorKind::Damaged, "it is damaged: it has nulls, but the file's statistics count none");
    // The checksum of a zip or gzip around the file covers all of it, so a small read of a large file skips
    // it.
    const ByteSource& bytes = m_file->served.bytes();
    const bool isThorough =
        job.priority() == Priority::Background && (bytes.hints().sequential || chunk + 1 == m_cuts.parts());
    if (isThorough || bytes.hints().revocable || bytes.sizeBound() <= 8 * MiB)
        bytes.verify(job);
    return run;
}

HeldRun StoredColumn::cached(int64_t chunk, Job& job) const {
    const auto decode = [&] { return Block{.data = read(chunk, job).frame()}; };
    return {job.runtime().cache().get({m_cacheOwner, chunk}, chunkBytes(chunk), job, decode).data,
            column.dtype};
}

void StoredColumn::forEachRow(
    int64_t count, const std::function<int64_t(int64_t)>& rowAt, Job& job,
    const std::function<void(int64_t, const Result<HeldRun>&, int64_t)>& visit) const {
    for (int64_t i = 0; i < count;) {
        job.checkCancelled();
        const int64_t chunk = m_cuts.partOf(rowAt(i));
        const int64_t begin = m_cuts.begin(chunk);
        const Result<HeldRun> run = attempt([&] { return cached(chunk, job); });
        do
            visit(i, run, rowAt(i) - begin);
        while (++i < count && rowAt(i) >= begin && rowAt(i) < m_cuts.end(chunk));
    }
}

std::optional<Survey> StoredColumn::survey(const std::function<bool(const Survey&)>& isSettled,
                                           Job& job) const {
    Survey all = surveyOf(request(0, true, job), column.lengths);
    std::mutex mutex;
    std::atomic<bool> isOver = isSettled(all);
    // A task for each group, since a column is cheapest to read from its start.
    const auto surveyGroup = [&](int64_t group) {
        const int64_t end = m_file->groupBounds[group + 1];
        for (int64_t row = std::max(m_file->groupBounds[group], m_cuts.end(0)); row < end && !isOver;) {
            const int64_t chunk = m_cuts.partOf(row);
            const Survey part = surveyOf(request(chunk, true, job), column.lengths);
            const std::scoped_lock lock(mutex);
            for (size_t level = 0; level < all.lengths.size(); ++level)
                all.lengths[level] =
                    all.lengths[level] == part.lengths[level] ? part.lengths[level] : anyLength;
            all.hasRectangularRows = all.hasRectangularRows && part.hasRectangularRows;
            all.lacksRows = all.lacksRows || part.lacksRows;
            all.lacksAny = all.lacksAny || part.lacksAny;
            isOver = isSettled(all);
            row = m_cuts.end(chunk);
        }
    };
    job.forEach(std::ssize(column.parts), surveyGroup,
                m_file->isRemote() ? Workload::Waiting : Workload::Decoding);
    return isOver ? std::nullopt : std::optional(all);
}

std::optional<Shape> StoredColumn::lengthsAtStart(Job& job) const {
    const Shape lengths = surveyOf(request(0, true, job), column.lengths).lengths;
    return std::ranges::count(lengths, anyLength) == 0 ? std::optional(lengths) : std::nullopt;
}

Verdict StoredColumn::compareLists(const Shape& lengths, Job& job) const {
    std::atomic<Verdict> verdict = Verdict::Yes;
    const auto compareGroup = [&](int64_t group) {
        if (verdict != Verdict::Yes || m_file->rowsOf(group) == 0)
            return;
        const Request request{.column = m_number, .group = group, .lengths = lengths};
        if (const auto found = unpacked<Verdict>(m_file->served.ask(Task::Compare, request, false, job));
            found != Verdict::Yes)
            verdict = found;
    };
    job.forEach(std::ssize(column.parts), compareGroup,
                m_file->isRemote() ? Workload::Waiting : Workload::Decoding);
    return verdict;
}

std::vector<std::string> StoredColumn::dictionary(Job& job) const {
    constexpr size_t mostCategories = 100'000;
    const HeldRun run(m_file->served.ask(Task::Dictionary, {.column = m_number}, false, job), DType::String);
    run.validate(run.levels.empty() ? 0 : run.rows(), 0, true);
    std::vector<std::string> distinct;
    std::unordered_set<std::string_view> seen;
    for (int64_t i = 0; i < run.rows() && distinct.size() <= mostCategories; ++i) {
        if (!run.levels[0].isMissing(i) && seen.insert(run.stringAt(i)).second)
            distinct.emplace_back(run.stringAt(i));
    }
    return distinct.size() <= mostCategories ? distinct : std::vector<std::string>();
}

} // namespace tg::columnar
