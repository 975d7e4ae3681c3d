#include "core/samples/query/row_set.h"

#include "core/engine/chunked_reader.h"
#include "core/engine/missing_values.h"
#include "core/samples/query/ranking.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <deque>
#include <numeric>

namespace tg {
namespace {

constexpr int64_t mostRows = 50'000'000;

/// Where a column has chunks of a fair size, each task takes one, so that no two wait for the same.
AxisCuts runsOf(const std::vector<ArrayPtr>& columns, int64_t count) {
    int64_t width = 1;
    for (const ArrayPtr& column : columns)
        width = checkedAdd(width, sampleValues(*column));
    for (const ArrayPtr& column : columns) {
        const auto* chunked = std::get_if<Chunked>(&column->layout);
        if (chunked && chunked->grid[0].parts() > 1 && chunked->grid[0].longest() >= 4 * KiB &&
            chunked->grid[0].longest() <= 8 * MiB / width)
            return chunked->grid[0];
    }
    return AxisCuts::every(std::max<int64_t>(1, 256 * KiB / width), count);
}

/// Numbers that lie in one cached chunk are not copied out of it.
Block readRows(const Array& column, const Range& rows, Job& job) {
    const Box box = sampleBox(column.shape, rows.start, rows.count);
    const auto* chunked = std::get_if<Chunked>(&column.layout);
    if (!chunked || job.priority() == Priority::Background || column.shape.size() > 1 || rows.count == 0 ||
        column.dtype == DType::String || chunksIn(*chunked, box)[0].parts() > 1)
        return readWithValidity(column, box, job);
    Block block = within(column.place(), [&] {
        const OpenChunk chunk = openChunk(column.dtype, *chunked, box, job);
        return readBox(*chunk.values, chunk.inside, job);
    });
    if (column.validity)
        block.validity = readRows(*column.validity, rows, job).data;
    return block;
}

/// Rows that follow one another, of each column that a query reads.
struct ReadRun {
    int64_t number = 0;
    Range rows;
    std::vector<Block> blocks;
    /// 1 for each row that passes the filter, and 0 for any other.
    Bytes marks;
    int64_t matches = 0;

    std::span<const uint8_t> passes() const { return {marks.data(), static_cast<size_t>(rows.count)}; }
};

int64_t countMarks(std::span<const uint8_t> marks) {
    int64_t count = 0;
    for (; marks.size() >= 8; marks = marks.subspan(8)) {
        uint64_t eight = 0;
        std::memcpy(&eight, marks.data(), 8);
        count += static_cast<int64_t>(eight * 0x0101'0101'0101'0101 >> 56); // The sum of its bytes.
    }
    return std::accumulate(marks.begin(), marks.end(), count);
}

/// `columns` begin with those of the filter.
void forEachRun(const SampleTable& table, const RowQuery& query, const std::vector<ArrayPtr>& columns,
                Job& job, const std::function<void(const ReadRun&)>& visit) {
    const AxisCuts runs = runsOf(columns, table.count);
    job.expect(table.count);
    job.forEach(runs.parts(), [&](int64_t number) {
        ReadRun run{number, {runs.begin(number), 1, runs.end(number) - runs.begin(number)}};
        for (const ArrayPtr& column : columns)
            run.blocks.push_back(readRows(*column, run.rows, job));
        run.marks = Bytes::allocate(run.rows.count);
        if (query.filter)
            query.filter->mark(run.rows, run.blocks, run.marks.writable());
        else
            std::ranges::fill(run.marks.writable(), 1);
        run.matches = countMarks(run.passes());
        visit(run);
        job.advance(run.rows.count);
    });
    for (const ArrayPtr& column : columns)
        verifyAfterReading(*column, wholeBox(column->shape), job);
}

void requireRoomFor(int64_t rows) {
    if (rows > mostRows)
        fail(ErrorKind::OverLimit,
             "more than the limit of {} samples are chosen; filter them, or give a limit",
             formatCount(mostRows));
}

/// The numbers of a few samples, from the columns that pass by. Those samples may lie in every chunk, so
/// reading them afterwards would take as long as the query.
class KeptNumbers {
public:
    KeptNumbers(const std::vector<ArrayPtr>& columns, int64_t limit) : m_columns(columns) {
        constexpr int64_t mostKept = 1000;
        for (size_t place = 0; place < columns.size() && limit <= mostKept; ++place) {
            const Array& column = *columns[place];
            if (column.isRegular() && column.shape.size() == 1 && column.dtype != DType::String)
                m_places.push_back(place);
        }
    }

    void add(const ReadRun& run, std::span<const int64_t> indices) {
        for (const size_t place : m_places) {
            const Block& block = run.blocks[place];
            const int64_t size = dtypeSize(block.dtype);
            for (const int64_t index : indices)
                m_rows[index] += block.data.text().substr((index - run.rows.start) * size, size);
        }
    }

    void keepOnly(std::span<const int64_t> some, std::span<const int64_t> more) {
        std::map<int64_t, std::string> kept;
        for (const std::span<const int64_t> indices : {some, more}) {
            for (size_t i = 0; i < indices.size() && !m_rows.empty(); ++i)
                kept.insert(m_rows.extract(indices[i]));
        }
        m_rows = std::move(kept);
    }

    std::map<ArrayPtr, Block> valuesOf(std::span<const int64_t> indices) const {
        std::map<ArrayPtr, Block> all;
        for (int64_t offset = 0; const size_t place : m_places) {
            Block block = Block::allocate(m_columns[place]->dtype, {std::ssize(indices)});
            const int64_t size = dtypeSize(block.dtype);
            for (uint8_t* out = block.data.writable().data(); const int64_t index : indices)
                out = std::copy_n(m_rows.at(index).begin() + offset, size, out);
            offset += size;
            all.emplace(m_columns[place], std::move(block));
        }
        return all;
    }

private:
    const std::vector<ArrayPtr>& m_columns;
    std::vector<size_t> m_places;
    /// For each sample, its numbers end to end.
    std::map<int64_t, std::string> m_rows;
};

template <typename Key>
RowSet sortedRows(const SampleTable& table, const RowQuery& query, const ArrayPtr& keys, Job& job) {
    std::vector<ArrayPtr> columns = query.filter ? query.filter->columns() : std::vector<ArrayPtr>();
    const size_t keysPlace = std::ranges::find(columns, keys) - columns.begin();
    if (keysPlace == columns.size())
        columns.push_back(keys);
    RowSet rows;
    query::Ranking<Key> all;
    if (table.count <= std::min(query.limit, mostRows)) {
        all.keys.reserve(table.count);
        all.indices.reserve(table.count);
    }
    KeptNumbers numbers(columns, query.limit);
    // Once the limit is reached, the key of the last sample within it. Later runs must do better.
    std::optional<Key> bar;
    std::mutex guardsBar;
    Turnstile adding;
    forEachRun(table, query, columns, job, [&](const ReadRun& run) {
        std::unique_lock lock(guardsBar);
        const std::optional<Key> known = bar;
        lock.unlock();
        query::Ranking<Key> own;
        own.take(run.blocks[keysPlace], run.passes(), run.rows.start, known, query.isDescending);
        if (own.size() > query.limit)
            own.trim(query.limit, query.isDescending, job);
        adding.pass(run.number, job, [&] {
            rows.total += run.matches;
            requireRoomFor(std::min(rows.total, query.limit));
            numbers.add(run, own.indices);
            numbers.add(run, own.missing);
            all.append(std::move(own));
            if (all.size() / 2 < query.limit)
                return;
            all.trim(query.limit, query.isDescending, job);
            numbers.keepOnly(all.indices, all.missing);
            lock.lock();
            if (!all.keys.empty() && std::ssize(all.keys) == query.limit)
                bar = all.keys.back();
        });
    });
    rows.indices = all.sorted(query.limit, query.isDescending, job);
    rows.values = numbers.valuesOf(rows.indices);
    return rows;
}

RowSet rowsInOrder(const SampleTable& table, const RowQuery& query, Job& job) {
    if (!query.filter) {
        const int64_t count = std::min(table.count, query.limit);
        requireRoomFor(count);
        RowSet rows{table.count, allSamples(count)};
        for (int64_t& index : rows.indices)
            index = query.isDescending ? table.count - 1 - index : index;
        return rows;
    }
    RowSet rows;
    std::deque<int64_t> kept;
    Turnstile adding;
    forEachRun(table, query, query.filter->columns(), job, [&](const ReadRun& run) {
        // Each index is written, and stays if it passes.
        std::vector<int64_t> matches(run.matches + 1);
        for (int64_t count = 0, index = run.rows.start; const uint8_t passes : run.passes()) {
            matches[count] = index++;
            count += passes;
        }
        matches.pop_back();
        adding.pass(run.number, job, [&] {
            rows.total += run.matches;
            requireRoomFor(std::min(rows.total, query.limit));
            const int64_t wanted =
                std::min(run.matches, query.limit - (query.isDescending ? 0 : std::ssize(kept)));
            const auto first = query.isDescending ? matches.end() - wanted : matches.begin();
            kept.insert(kept.end(), first, first + wanted);
            kept.erase(kept.begin(), kept.begin() + std::max<int64_t>(0, std::ssize(kept) - query.limit));
        });
    });
    rows.indices.assign(kept.begin(), kept.end());
    if (query.isDescending)
        std::ranges::reverse(rows.indices);
    return rows;
}

} // namespace

RowSet selectRows(const SampleTable& table, const RowQuery& query, Job& job) {
    if (!query.sortBy || (query.sortBy == "index" && !table.find("index")))
        return rowsInOrder(table, query, job);
    const ArrayPtr keys = comparableValues(table.require(*query.sortBy));
    if (sampleValues(*keys) != 1)
        fail(ErrorKind::Usage, "the column {} has {} values for each sample, so it gives no order",
             inQuotes(*query.sortBy), formatCount(sampleValues(*keys)));
    return keys->dtype == DType::String ? sortedRows<std::string>(table, query, keys, job)
                                        : sortedRows<uint64_t>(table, query, keys, job);
}

} // namespace tg
