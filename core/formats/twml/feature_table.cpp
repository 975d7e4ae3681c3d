#include "core/formats/twml/feature_arrays.h"

#include "core/engine/computed_layout.h"
#include "core/formats/twml/record_arrays.h"

#include <algorithm>

namespace tg::twml {
namespace {

/// Reads one feature from a run of records.
struct FeatureReader {
    std::shared_ptr<const RecordIndex> index;
    const FeatureTally* feature;

    /// Visits each record, with its sound value of the feature or else null.
    void forEach(const Range& rows, Job& job,
                 const std::function<void(const Record&, const Value*)>& visit) const {
        const int64_t together = rows.step == 1 ? rows.count : 1;
        for (int64_t done = 0; done < rows.count; done += together) {
            forEachRecordIn(
                *index, rows.at(done), rows.at(done) + together, job,
                [&](const Record& record, int64_t, int64_t) {
                    const auto value = std::ranges::find(record.values, feature->key, &Value::key);
                    visit(record, value != record.values.end() && !value->fault ? &*value : nullptr);
                });
        }
    }

    Block values(const Box& box, Job& job) const {
        const int64_t valuesInCell = elementCount(feature->longest);
        BlockBuilder out(feature->dtype);
        forEach(box[0], job, [&](const Record&, const Value* value) {
            if (value)
                return appendItems(value->items, out);
            for (int64_t i = 0; feature->dtype == DType::String && i < valuesInCell; ++i)
                out.addString({});
            out.addPacked(std::string(valuesInCell * dtypeSize(feature->dtype), '\0'));
        });
        Block block = out.finish();
        block.shape = shapeOf(box);
        return block;
    }

    Block validity(const Box& box, Job& job) const {
        Block block = Block::allocate(DType::Bool, shapeOf(box));
        uint8_t* next = block.writable<uint8_t>().data();
        forEach(box[0], job, [&, each = block.count() / box[0].count](const Record&, const Value* value) {
            next = std::fill_n(next, each, value != nullptr);
        });
        return block;
    }

    std::vector<Block> items(const Range& rows, Job& job) const {
        std::vector<Block> blocks;
        forEach(rows, job, [&](const Record& record, const Value* value) {
            BlockBuilder out(feature->dtype);
            if (value)
                appendItems(value->items, out);
            Block& item = blocks.emplace_back(out.finish());
            if (value)
                item.shape.assign(record.shapeOf(*value).begin(), record.shapeOf(*value).end());
        });
        return blocks;
    }
};

/// Chunks of about one run of the file, unless their cells are large.
std::vector<AxisCuts> gridOfRecords(const Contents& contents, const Shape& shape) {
    const int64_t rows = std::min(divideUp(shape[0], std::ssize(contents.runs)),
                                  shape[0] * MiB / std::max<int64_t>(1, elementCount(shape)));
    std::vector<AxisCuts> grid;
    for (const int64_t length : shape)
        grid.push_back(AxisCuts::every(grid.empty() ? std::max<int64_t>(1, rows) : length, length));
    return grid;
}

} // namespace

Array featureColumn(const std::shared_ptr<const RecordIndex>& index, const Contents& contents,
                    const IndexedFeature& feature, const std::string& label) {
    const FeatureTally& tally = feature.tally;
    const std::string name = fmt::format("{}/{}", tableName, label);
    if (tally.records == contents.total.records && hasArray(contents, tally, Across::Stacked) &&
        tally.kind != Kind::SparseTensor) {
        Array whole = arrayAcross(index, contents, feature, Across::Stacked, label);
        whole.name = name;
        return whole;
    }
    Array column{.name = name,
                 .dtype = tally.dtype,
                 .shape = {contents.total.records},
                 .omission = omissionOf(contents, tally)};
    if (!column.omission.empty())
        column.header.emplace_back("warning", column.omission);
    if (tally.records == 0 || tally.dtypeVaries || tally.kindVaries || tally.kind == Kind::SparseTensor) {
        column.layout =
            Unreadable{{ErrorKind::Unsupported, "it is sparse, or of no one type, so it forms no column"},
                       tally.kind == Kind::SparseTensor ? "sparse" : "mixed"};
        return column;
    }
    const FeatureReader reader{index, &tally};
    Shape stacked = tally.longest;
    stacked.insert(stacked.begin(), contents.total.records);
    if (!tally.rankVaries && tally.shortest == tally.longest && elementCount(tally.longest) > 0 &&
        attempt([&] { validateShape(stacked, MiB); })) {
        column.shape = stacked;
        column.layout =
            computedLayout(gridOfRecords(contents, stacked),
                           {{}, 2 * sizeof(double), std::bind_front(&FeatureReader::values, reader)});
    } else {
        column.layout = tg::Items{std::bind_front(&FeatureReader::items, reader)};
    }
    column.axes.resize(column.shape.size());
    column.axes[0] = recordAxis(contents.total.records, [](int64_t row, Job&) { return row; });
    if (tally.records < contents.total.records)
        column.validity = std::make_shared<const Array>(
            Array{.name = name,
                  .dtype = DType::Bool,
                  .shape = column.shape,
                  .layout = computedLayout(gridOfRecords(contents, column.shape),
                                           {{}, 1, std::bind_front(&FeatureReader::validity, reader)})});
    return tally.holdsPictures() ? picturesInRecords(std::move(column)) : column;
}

} // namespace tg::twml
