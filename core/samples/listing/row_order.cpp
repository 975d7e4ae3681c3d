#include "core/samples/listing/row_order.h"

#include "core/engine/region.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <numeric>

namespace tg {

RowOrder::RowOrder(SampleList indices, int64_t rows) {
    const auto isEveryRow = [rows](const SharedSamples& rising) {
        return std::ssize(rising.list()) == rows &&
               std::ranges::adjacent_find(rising.list()) == rising.list().end();
    };
    const SharedSamples listed(std::move(indices));
    const SharedSamples rising =
        listed.isSorted() ? listed : SharedSamples(inRisingOrder(listed.list(), rows));
    if (!isEveryRow(rising))
        m_subset = rising;
    if (m_subset || !listed.isSorted())
        m_listed = listed;
}

std::optional<int64_t> RowOrder::positionOf(int64_t index) const {
    if (!m_listed)
        return index;
    const SampleList& all = m_listed->list();
    const auto found = std::ranges::find(all, index);
    return found != all.end() ? std::optional(found - all.begin()) : std::nullopt;
}

SampleList RowOrder::indicesAt(int64_t first, int64_t count) const {
    if (m_listed)
        return {m_listed->list().begin() + first, m_listed->list().begin() + first + count};
    SampleList indices(count);
    std::iota(indices.begin(), indices.end(), first);
    return indices;
}

SampleList inRisingOrder(SampleList indices, int64_t rows) {
    // A pass over all the rows is not worth it for a few.
    std::vector<bool> isThere(std::ssize(indices) > rows / 64 ? rows : 0);
    const auto isNew = [&](int64_t index) {
        const bool wasThere = isThere[index];
        isThere[index] = true;
        return !wasThere;
    };
    if (isThere.empty() || !std::ranges::all_of(indices, isNew)) {
        std::ranges::sort(indices);
        return indices;
    }
    indices.clear();
    for (int64_t index = 0; index < rows; ++index) {
        if (isThere[index])
            indices.push_back(index);
    }
    return indices;
}

std::vector<CellPreview> previewRows(const Array& table, const SampleList& rows, const Range& columns,
                                     Job& job) {
    // In the order of the file, so that a compressed one is passed over once.
    SampleList places = allSamples(std::ssize(rows));
    std::ranges::sort(places, {}, [&](int64_t place) { return rows[place]; });
    std::vector<std::span<const int64_t>> runs;
    for (auto begin = places.cbegin(); begin != places.cend();) {
        auto end = begin + 1;
        while (end != places.cend() && rows[*end] == rows[end[-1]] + 1)
            ++end;
        runs.emplace_back(std::exchange(begin, end), end);
    }
    const auto columnAt = [&](int64_t number) -> const Array& {
        return *table.table()->columns[columns.at(number)].values;
    };
    std::vector<CellPreview> cells(rows.size() * columns.count);
    const auto read = [&](int64_t task) {
        const int64_t number = task / std::ssize(runs);
        const std::span<const int64_t> run = runs[task % runs.size()];
        const Box box{Range{rows[run.front()], 1, std::ssize(run)}};
        for (size_t row = 0; CellPreview & cell : previewColumn(columnAt(number), box, {}, job))
            cells[run[row++] * columns.count + number] = std::move(cell);
    };
    job.forEach(std::ssize(runs) * columns.count, read,
                columns.count > 0 && isRemote(columnAt(0)) ? Workload::Waiting : Workload::Decoding);
    return cells;
}

ArrayPtr partOfTable(const Array& table, const std::optional<SharedSamples>& rows, const Range& columns,
                     const Runtime& runtime) {
    // A writer goes through all the columns side by side, so the cache must hold a chunk of each.
    const GatherOptions options{.chunkBytes =
                                    runtime.memoryBudget() / 4 / std::max<int64_t>(1, columns.count)};
    Table part;
    for (int64_t number = 0; number < columns.count; ++number) {
        const auto& [name, values] = table.table()->columns[columns.at(number)];
        part.columns.push_back(
            {name, rows && !values->problem() ? gatheredSamples(values, *rows, runtime, options) : values});
    }
    Array result{.name = table.name,
                 .dtype = table.dtype,
                 .shape = {rows ? std::ssize(rows->list()) : table.shape[0], columns.count}};
    result.layout = std::move(part);
    result.isDerived = table.isDerived;
    return std::make_shared<const Array>(std::move(result));
}

} // namespace tg
