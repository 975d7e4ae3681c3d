#include "core/analysis/columns/column_figures.h"

#include "core/analysis/statistics/histogram.h"
#include "core/engine/missing_values.h"
#include "core/engine/time_zones.h"
#include "core/io/bytes/byte_source.h"
#include "core/render/masking.h"
#include "core/work/job.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace tg {
namespace {

constexpr int64_t mostBins = 20;
constexpr int64_t mostFrequent = 10;

size_t longAxisOf(const Box& rows) {
    return std::ranges::max_element(rows, {}, &Range::count) - rows.begin();
}

/// Whether its cells are neither lists nor pictures.
bool hasOneValue(const Array& column, const Box& rows) {
    return !column.items() &&
           elementCount(Shape(column.shape.begin() + std::ssize(rows), column.shape.end())) == 1;
}

/// Reads the sample in pieces that suit the size of its cells, and gives the boxes of rows that it read.
std::vector<Box> forEachPiece(const Array& array, const RowSample& sample, Job& job,
                              const std::function<void(const Block&, int64_t rows)>& visit) {
    constexpr int64_t pieceBytes = 4 * MiB;
    std::vector<Box> done;
    for (const Box& part : sample.parts) {
        const size_t axis = longAxisOf(part);
        Box piece = wholeBox(array.shape);
        std::ranges::copy(part, piece.begin());
        int64_t first = 0;
        for (int64_t length = 16, left = sample.mostBytes / std::ssize(sample.parts);
             first < part[axis].count && left > 0;) {
            job.checkCancelled();
            length = std::min(length, part[axis].count - first);
            piece[axis] = part[axis].part(first, length);
            const Block block = readWithValidity(array, piece, job);
            visit(block, length);
            job.advance(length);
            first += length;
            left -= block.memoryBytes();
            length = std::clamp<int64_t>(length * pieceBytes / (block.memoryBytes() + 1), 1, 64 * length);
        }
        done.push_back(part);
        done.back()[axis].count = first;
    }
    return done;
}

int64_t rowsIn(const std::vector<Box>& parts) {
    int64_t rows = 0;
    for (const Box& part : parts)
        rows += elementCount(shapeOf(part));
    return rows;
}

/// For cells that have no one value.
ColumnFigures countMissing(const Array& column, const RowSample& sample, Job& job) {
    ColumnFigures figures;
    const auto count = [&](const Block& marks, int64_t rows) {
        const int64_t each = marks.count() / rows;
        for (int64_t row = 0; row < rows && each > 0; ++row)
            figures.missing +=
                std::ranges::count(marks.values<uint8_t>().subspan(row * each, each), 0) == each;
    };
    figures.rows =
        rowsIn(column.validity ? forEachPiece(*column.validity, sample, job, count) : sample.parts);
    return figures;
}

std::string labelOfBin(const Bins& bins, size_t bin, const Array& column) {
    const DType dtype = column.dtype;
    if (dtypeKind(dtype) == DTypeKind::Float || dtypeKind(dtype) == DTypeKind::Complex) {
        const WideFloat size = std::max(-bins.edges.front(), bins.edges.back());
        const int digits = size > 100 * (bins.edges.back() - bins.edges.front()) ? 12 : 4;
        return fmt::format("{0:.{2}g} to {1:.{2}g}", bins.edges[bin], bins.edges[bin + 1], digits);
    }
    const WideFloat top = dtypeKind(dtype) == DTypeKind::Unsigned ? WideFloat{UINT64_MAX} : INT64_MAX;
    const std::string low = formatValueOf(column, std::ceil(bins.edges[bin]));
    const std::string high = formatValueOf(column, std::min(top, std::floor(bins.edges[bin + 1])));
    return low == high ? low : low + " to " + high;
}

ColumnFigures countNumbers(const Array& column, const RowSample& sample, Job& job) {
    ColumnFigures figures{.statistics = Statistics{}};
    Statistics& total = *figures.statistics;
    const auto present = [](const Block& block) {
        return block.validity.size() > 0 ? presentValuesOf(block) : block;
    };
    // The bins follow from the range, so the values are needed twice.
    std::vector<Block> kept;
    int64_t room = 16 * MiB;
    const std::vector<Box> read = forEachPiece(column, sample, job, [&](const Block& block, int64_t) {
        Block values = present(block);
        total.merge(statisticsOf(values));
        if ((room -= values.memoryBytes()) >= 0)
            kept.push_back(std::move(values));
    });
    figures.rows = rowsIn(read);
    figures.missing = figures.rows - total.count;
    if (masksWithNan(column))
        figures.missing += std::exchange(total.nan, 0);
    if (total.finite == 0)
        return figures;
    const DTypeKind kind = dtypeKind(column.dtype);
    const Bins bins =
        kind == DTypeKind::Float || kind == DTypeKind::Complex
            ? Bins::even(total.min, total.max, total.min < total.max ? mostBins : 1, column.dtype)
            : Bins::ofWholeNumbers(total.min, total.max, mostBins, column.dtype);
    std::vector<int64_t> slots(bins.edges.size() + 1);
    if (room >= 0) {
        for (const Block& values : kept)
            countInSlots(values, bins, slots);
    } else {
        forEachPiece(column, {read}, job,
                     [&](const Block& block, int64_t) { countInSlots(present(block), bins, slots); });
    }
    for (size_t bin = 0; bin + 1 < bins.edges.size(); ++bin)
        figures.bars.push_back(
            {total.min == total.max ? formatValueOf(column, total.min) : labelOfBin(bins, bin, column),
             slots[bin + 1]});
    return figures;
}

/// Counts each value of a column, under a key that is never long.
class Frequencies {
public:
    explicit Frequencies(const Array& column) : m_column(column) {}

    void add(const Block& block) {
        for (int64_t i = 0, count = block.count(); i < count; ++i) {
            if (block.isMissing(i))
                ++m_missing;
            else if (std::ssize(m_counts) <= ColumnFigures::mostDistinct)
                ++m_counts[keyOf(block, i)];
        }
    }

    ColumnFigures figures(int64_t rows) const {
        ColumnFigures result{.rows = rows, .missing = m_missing, .distinct = std::ssize(m_counts)};
        if (std::ssize(m_counts) > ColumnFigures::mostDistinct)
            return result;
        std::vector<std::pair<std::string_view, int64_t>> all(m_counts.begin(), m_counts.end());
        if (m_column.dtype != DType::String && std::ssize(all) <= mostBins) {
            std::ranges::sort(all, {}, [this](const auto& each) { return codeOf(each.first); });
        } else {
            std::ranges::sort(all, {}, [](const auto& each) { return std::pair(-each.second, each.first); });
            all.resize(all.size() > 1 && all[0].second == 1 ? 0 : std::min(std::ssize(all), mostFrequent));
        }
        for (const auto& [key, count] : all)
            result.bars.push_back({labelOf(key), count});
        return result;
    }

private:
    static constexpr size_t longestKey = 60;

    const std::string& keyOf(const Block& block, int64_t position) {
        if (block.dtype != DType::String) {
            const int64_t size = dtypeSize(block.dtype);
            return m_key.assign(reinterpret_cast<const char*>(block.data.data()) + position * size, size);
        }
        const std::string_view text = block.stringAt(position);
        m_key.assign(text.substr(0, longestKey));
        if (text.size() > longestKey)
            m_key += std::to_string(std::hash<std::string_view>()(text));
        return m_key;
    }

    int64_t codeOf(std::string_view key) const {
        return visitNumeric(m_column.dtype, [key]<typename T>(T code) -> int64_t {
            if constexpr (std::is_integral_v<T>) {
                std::memcpy(&code, key.data(), sizeof(T));
                return static_cast<int64_t>(+code);
            }
            return 0;
        });
    }

    std::string labelOf(std::string_view key) const {
        if (m_column.dtype == DType::String)
            return inQuotes(key.size() > longestKey ? std::string(key.substr(0, longestKey)) + "…" : key);
        const int64_t code = codeOf(key);
        if (m_column.dtype == DType::Bool)
            return code != 0 ? "True" : "False";
        const auto named = m_column.categories->find(code);
        return std::to_string(code) + (named != m_column.categories->end() ? " " + named->second : "");
    }

    const Array& m_column;
    std::unordered_map<std::string, int64_t> m_counts;
    std::string m_key;
    int64_t m_missing = 0;
};

} // namespace

std::string formatValueOf(const Array& column, WideFloat value) {
    if (column.timeZone.empty())
        return formatExtreme(value, column.dtype);
    return formatTimeIn(column.timeZone, Ticks{static_cast<int64_t>(value)}, column.dtype);
}

RowSample quickSample(const Array& column, const Box& rows, int64_t columns) {
    constexpr int64_t runs = 16;
    constexpr int64_t mostBytes = 128 * MiB;
    constexpr int64_t mostCells = 64'000'000;
    const size_t axis = longAxisOf(rows);
    const int64_t count = rows[axis].count;
    int64_t most = std::clamp<int64_t>(mostCells / std::max<int64_t>(1, columns), 1000, 1'000'000);
    // To tell which pictures are missing, a format may have to read them.
    const int64_t rowBytes = column.storage.storedBytes
                                 ? *column.storage.storedBytes / std::max<int64_t>(1, column.shape[axis])
                                 : (column.pictures() ? 64 * KiB : 0);
    most = std::min(most, std::max(runs, mostBytes / std::max<int64_t>(1, rowBytes)));
    const bool needsNoReading = !column.validity && !hasOneValue(column, rows);
    if (count <= most || needsNoReading)
        return {{rows}, mostBytes};
    // One compressed stream has no quick way to its later rows.
    const auto* strided = std::get_if<Strided>(&column.layout);
    const int64_t parts = strided && strided->source->hints().sequential ? 1 : runs;
    RowSample sample{std::vector(parts, rows), mostBytes};
    for (int64_t part = 0; part < parts; ++part)
        sample.parts[part][axis] = rows[axis].part(count / parts * part, most / parts);
    return sample;
}

ColumnFigures figuresOfColumn(const Array& column, const RowSample& sample, Job& job) {
    if (const Error* problem = column.problem())
        throw *problem;
    job.expect(rowsIn(sample.parts));
    if (!hasOneValue(column, sample.parts.front()))
        return countMissing(column, sample, job);
    const bool areCodes = column.categories && dtypeKind(column.dtype) <= DTypeKind::Unsigned;
    if (column.dtype != DType::String && column.dtype != DType::Bool && !areCodes)
        return countNumbers(column, sample, job);
    Frequencies frequencies(column);
    return frequencies.figures(rowsIn(
        forEachPiece(column, sample, job, [&](const Block& block, int64_t) { frequencies.add(block); })));
}

} // namespace tg
