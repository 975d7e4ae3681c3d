#include "core/samples/query/row_set.h"

#include "core/engine/missing_values.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <bit>
#include <cmath>
#include <deque>
#include <numeric>

namespace tg {
namespace {

constexpr int64_t mostRows = 50'000'000;

/// A sample, with what it is sorted by. `Key` is a string, or bits that rise as a number does.
template <typename Key> struct SortEntry {
    Key key{};
    int64_t index : 63 = 0;
    bool isMissing : 1 = false;
};

template <typename T> std::optional<uint64_t> orderedBits(DType dtype, T value) {
    constexpr uint64_t sign = uint64_t{1} << 63;
    if constexpr (std::is_unsigned_v<T>) {
        return value;
    } else if constexpr (std::is_integral_v<T>) {
        return static_cast<uint64_t>(int64_t{value}) ^ sign;
    } else if constexpr (std::is_same_v<T, Ticks>) {
        return value.isNaT() ? std::nullopt : orderedBits(dtype, value.count);
    } else if constexpr (isSmallFloat<T>) {
        return orderedBits(dtype, floatOf(dtype, value));
    } else if constexpr (isComplex<T>) {
        fail(ErrorKind::Usage, "complex numbers have no order");
    } else {
        const auto bits = std::bit_cast<uint64_t>(value + 0.0); // So that -0 is 0.
        return std::isnan(value) ? std::nullopt : std::optional((bits & sign) != 0 ? ~bits : bits | sign);
    }
}

template <typename Key>
std::vector<SortEntry<Key>> entriesOf(const std::vector<int64_t>& samples, const Block& keys, int64_t first) {
    std::vector<SortEntry<Key>> entries(samples.size());
    const auto fill = [&](const auto& keyAt) {
        for (size_t i = 0; i < samples.size(); ++i) {
            std::optional<Key> key =
                keys.isMissing(samples[i] - first) ? std::nullopt : keyAt(samples[i] - first);
            entries[i] = {key ? std::move(*key) : Key(), samples[i], !key};
        }
    };
    if constexpr (std::is_same_v<Key, std::string>)
        fill([&](int64_t at) { return std::optional<Key>(keys.stringAt(at)); });
    else
        visitNumeric(keys.dtype, [&]<typename T>(T) {
            fill([&, values = keys.values<T>()](int64_t at) { return orderedBits(keys.dtype, values[at]); });
        });
    return entries;
}

/// Where a column has chunks of a fair size, each task takes one, so that no two wait for the same.
AxisCuts runsOf(const std::vector<ArrayPtr>& columns, int64_t count) {
    int64_t width = 1;
    for (const ArrayPtr& column : columns)
        width = checkedAdd(width, sampleValues(*column));
    for (const ArrayPtr& column : columns) {
        const auto* chunked = std::get_if<Chunked>(&column->layout);
        if (chunked && chunked->grid[0].longest() >= 4 * KiB && chunked->grid[0].longest() <= 8 * MiB / width)
            return chunked->grid[0];
    }
    return AxisCuts::every(std::max<int64_t>(1, 256 * KiB / width), count);
}

/// `keys` is empty if there are none.
using RunVisitor = std::function<void(int64_t number, const Range& rows, const std::vector<int64_t>& matches,
                                      const Block& keys)>;

void forEachRunOfMatches(const SampleTable& table, const RowQuery& query, const ArrayPtr& keys, Job& job,
                         const RunVisitor& visit) {
    std::vector<ArrayPtr> columns = query.filter ? query.filter->columns() : std::vector<ArrayPtr>();
    const size_t keysPlace = std::ranges::find(columns, keys) - columns.begin();
    if (keys && keysPlace == columns.size())
        columns.push_back(keys);
    const AxisCuts runs = runsOf(columns, table.count);
    job.expect(table.count);
    job.forEach(runs.parts(), [&](int64_t run) {
        const Range rows{runs.begin(run), 1, runs.end(run) - runs.begin(run)};
        std::vector<Block> blocks;
        for (const ArrayPtr& column : columns)
            blocks.push_back(
                readWithValidity(*column, sampleBox(column->shape, rows.start, rows.count), job));
        std::vector<int64_t> matches(query.filter ? 0 : rows.count);
        std::iota(matches.begin(), matches.end(), rows.start);
        visit(run, rows, query.filter ? query.filter->matchesIn(rows, blocks) : std::move(matches),
              keys ? blocks[keysPlace] : Block());
        job.advance(rows.count);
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

template <typename Key>
RowSet sortedRows(const SampleTable& table, const RowQuery& query, const ArrayPtr& keys, Job& job) {
    using Entry = SortEntry<Key>;
    const auto comesFirst = [isDescending = query.isDescending](const Entry& a, const Entry& b) {
        if (a.isMissing != b.isMissing)
            return b.isMissing;
        return a.key == b.key ? a.index < b.index : (a.key < b.key) != isDescending;
    };
    const auto trim = [&](std::vector<Entry>& entries) {
        if (std::ssize(entries) <= query.limit)
            return;
        // A heap turns most entries away with one comparison.
        const auto end = entries.begin() + query.limit;
        if (query.limit < std::ssize(entries) / 16)
            std::partial_sort(entries.begin(), end, entries.end(), comesFirst);
        else
            std::nth_element(entries.begin(), end, entries.end(), comesFirst);
        entries.resize(query.limit);
    };
    RowSet rows;
    std::vector<Entry> all;
    std::mutex mutex;
    forEachRunOfMatches(
        table, query, keys, job,
        [&](int64_t, const Range& run, const std::vector<int64_t>& matches, const Block& block) {
            std::vector<Entry> entries = entriesOf<Key>(matches, block, run.start);
            trim(entries);
            const std::scoped_lock lock(mutex);
            rows.total += std::ssize(matches);
            requireRoomFor(std::min(rows.total, query.limit));
            std::ranges::move(entries, std::back_inserter(all));
            if (std::ssize(all) / 2 > query.limit)
                trim(all);
        });
    trim(all);
    std::sort(all.begin(), all.end(), comesFirst);
    for (const Entry& entry : all)
        rows.indices.push_back(entry.index);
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
    forEachRunOfMatches(table, query, nullptr, job,
                        [&](int64_t number, const Range&, const std::vector<int64_t>& matches, const Block&) {
                            adding.pass(number, job, [&] {
                                rows.total += std::ssize(matches);
                                requireRoomFor(std::min(rows.total, query.limit));
                                kept.insert(kept.end(), matches.begin(), matches.end());
                                const int64_t surplus = std::max<int64_t>(0, std::ssize(kept) - query.limit);
                                const auto first = query.isDescending ? kept.begin() : kept.end() - surplus;
                                kept.erase(first, first + surplus);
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
