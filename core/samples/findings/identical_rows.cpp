#include "core/samples/findings/identical_rows.h"

#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/engine/slicer.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <xxhash.h>

#include <cmath>

namespace tg {
namespace {

/// Spells cells so that two are equal only if their bytes are.
class CellSpeller {
public:
    explicit CellSpeller(const Block& block) : m_block(block) {
        if (dtypeKind(block.dtype) != DTypeKind::Float)
            return;
        m_floats.resize(block.count());
        toDoubles(block.dtype, block.data.data(), m_floats);
        // Adding zero turns -0.0 into 0.0.
        for (double& value : m_floats)
            value = std::isnan(value) ? NAN : value + 0.0;
    }

    void append(int64_t first, int64_t count, std::string& bytes) const {
        for (int64_t i = first; i < first + count; ++i) {
            bytes += m_block.isMissing(i) ? '-' : '+';
            if (m_block.isMissing(i))
                continue;
            if (m_block.dtype == DType::String)
                bytes.append(std::to_string(m_block.stringAt(i).size()))
                    .append(":")
                    .append(m_block.stringAt(i));
            else if (!m_floats.empty())
                bytes.append(reinterpret_cast<const char*>(&m_floats[i]), sizeof(double));
            else
                bytes.append(
                    m_block.data.text().substr(i * dtypeSize(m_block.dtype), dtypeSize(m_block.dtype)));
        }
    }

private:
    const Block& m_block;
    std::vector<double> m_floats;
};

/// `spell` appends a cell to the hash of those before it in its row.
void extendHash(ImageHash& hash, std::string& bytes, const auto& spell) {
    const std::array halves{hash.first, hash.second};
    bytes.assign(reinterpret_cast<const char*>(halves.data()), sizeof(halves));
    spell();
    const XXH128_hash_t next = XXH3_128bits(bytes.data(), bytes.size());
    hash = {next.high64, next.low64};
}

void hashItems(const Array& column, std::vector<Fingerprint>& rows, Job& job) {
    std::string bytes;
    forEachItemRun(column, Range::all(column.shape[0]), job, [&](const ItemRun& run) {
        for (int64_t row = run.first; const std::optional<Block>& item : run.items)
            extendHash(rows[row++].hash, bytes, [&] {
                if (!item)
                    return;
                bytes += formatShape(item->shape);
                CellSpeller(*item).append(0, item->count(), bytes);
            });
    });
}

void hashValues(const Array& column, std::vector<Fingerprint>& rows, Job& job) {
    const int64_t values = sampleValues(column);
    const AxisCuts runs = AxisCuts::every(samplesWithin(MiB, column), column.shape[0]);
    // In turn, since a column is often one compressed stream.
    for (int64_t run = 0; run < runs.parts(); ++run) {
        job.checkCancelled();
        const int64_t count = runs.end(run) - runs.begin(run);
        const Block block = readWithValidity(column, sampleBox(column.shape, runs.begin(run), count), job);
        const CellSpeller speller(block);
        std::string bytes;
        for (int64_t i = 0; i < count; ++i)
            extendHash(rows[runs.begin(run) + i].hash, bytes,
                       [&] { speller.append(i * values, values, bytes); });
        job.advance(count);
    }
    verifyAfterReading(column, wholeBox(column.shape), job);
}

} // namespace

std::vector<std::vector<SampleRef>> identicalRows(const std::vector<ArrayPtr>& columns, Job& job) {
    std::vector<Fingerprint> rows(columns.empty() ? 0 : columns[0]->shape.at(0));
    job.expect(std::ssize(rows) * std::ssize(columns));
    for (int64_t i = 0; i < std::ssize(rows); ++i)
        rows[i].sample.index = i;
    for (const ArrayPtr& column : columns) {
        if (const Error* problem = column->problem())
            throw problem->within(column->place());
        column->items() ? hashItems(*column, rows, job) : hashValues(*column, rows, job);
        // Decimals may differ in digits that their floats lack.
        if (column->exactText)
            hashValues(*column->exactText, rows, job);
    }
    std::ranges::sort(rows);
    std::vector<std::vector<SampleRef>> groups;
    for (size_t i = 1; i < rows.size(); ++i) {
        if (rows[i].hash != rows[i - 1].hash)
            continue;
        if (groups.empty() || groups.back().back() != rows[i - 1].sample)
            groups.push_back({rows[i - 1].sample});
        groups.back().push_back(rows[i].sample);
    }
    std::ranges::sort(groups, {}, [](const auto& group) { return group.front(); });
    return groups;
}

} // namespace tg
