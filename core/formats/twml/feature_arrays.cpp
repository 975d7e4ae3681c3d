#include "core/formats/twml/feature_arrays.h"

#include "core/engine/pictures.h"
#include "core/formats/twml/decoders/decoder.h"
#include "core/formats/twml/plain_columns.h"
#include "core/source/records.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <cstring>

namespace tg::twml {
namespace {

Shape stackedShape(const FeatureTally& feature) {
    Shape shape = feature.longest;
    shape.insert(shape.begin(), feature.records);
    return shape;
}

bool stacks(const FeatureTally& feature) {
    // In a sparse continuous feature, one position means another key in each record.
    return feature.records > 0 && feature.dtype != DType::String && feature.kind != Kind::SparseContinuous &&
           !feature.kindVaries && !feature.dtypeVaries && !feature.rankVaries &&
           feature.shortest == feature.longest &&
           attempt([&] { validateShape(stackedShape(feature), dtypeSize(feature.dtype)); });
}

/// One feature in a complete index, which it keeps alive.
struct Column {
    std::shared_ptr<const RecordIndex> index;
    const Contents* contents;
    const IndexedFeature* feature;

    /// Visits the feature's sound values in a span, with the numbers of their records.
    template <typename Visitor> void forEachValue(const RunSpan& span, Job& job, Visitor&& visit) const {
        Decoder decoder(index->file().container);
        for (int32_t run = span.firstRun; run <= span.lastRun; ++run) {
            const RunExtent& place = contents->runs[run];
            int64_t number = place.firstRecord;
            const auto look = [&](const Record& record, int64_t) {
                const auto value = std::ranges::find(record.values, feature->tally.key, &Value::key);
                if (value != record.values.end() && !value->fault)
                    visit(*value, number);
                ++number;
            };
            decoder.forEachRecord(index->file().readRun(place.offset, place.length, job), job, look);
        }
    }

    Block readPlain(const RunSpan& span, Across across, DType dtype, Job& job) const {
        BlockBuilder out(dtype);
        for (int32_t run = span.firstRun; run <= span.lastRun; ++run) {
            forEachPlainValue(*index, *contents, feature->tally.key, run, job, [&](const PlainValue& value) {
                if (across == Across::Rows)
                    out.addNumber(contents->runs[run].firstRecord + value.record);
                else if (dtype == DType::Bool)
                    out.addNumber(uint8_t{1});
                else
                    out.addNumber(value.bits);
            });
        }
        return out.finish();
    }

    Block read(const RunSpan& span, Across across, DType dtype, Job& job) const {
        if (sharesDecoding(*contents, feature->tally, job))
            return readPlain(span, across, dtype, job);
        BlockBuilder out(dtype);
        forEachValue(span, job, [&](const Value& value, int64_t record) {
            if (across == Across::Rows)
                out.addNumber(record);
            else
                appendItems(value.items, out);
        });
        return out.finish();
    }
};

Sparse sparseStack(const Column& column) {
    const auto forEachPart = [column](const Box& box, Job& job, const auto& visit) {
        const auto& [tally, spans] = *column.feature;
        const auto [low, high] = std::minmax({box[0].start, box[0].at(box[0].count - 1)});
        for (size_t i = 0; i < spans.size(); ++i) {
            int64_t row = spans[i].recordsBefore;
            const int64_t end = i + 1 < spans.size() ? spans[i + 1].recordsBefore : tally.records;
            if (row > high || end <= low)
                continue;
            BlockBuilder indices(DType::Int64);
            BlockBuilder values(tally.dtype);
            column.forEachValue(spans[i], job, [&](const Value& value, int64_t) {
                appendIndices(value, row++, indices);
                appendItems(value.items, values);
            });
            SparseEntries entries{indices.finish(), values.finish()};
            entries.indices.shape = {entries.values.count(), std::ssize(box)};
            visit(entries);
        }
    };
    return {column.feature->tally.items, forEachPart};
}

Chunked chunkedStack(const Column& column, Across across, DType dtype, const Shape& shape) {
    std::vector<int64_t> bounds;
    std::vector<RunSpan> spans;
    for (const RunSpan& span : column.feature->spans) {
        const int64_t begin = across == Across::Joined ? span.itemsBefore : span.recordsBefore;
        if (!bounds.empty() && bounds.back() == begin) { // The one before has no items.
            spans.back() = span;
        } else if (begin < shape[0]) {
            bounds.push_back(begin);
            spans.push_back(span);
        }
    }
    bounds.push_back(shape[0]);

    Chunked layout{.grid = {AxisCuts::at(bounds)}};
    for (size_t axis = 1; axis < shape.size(); ++axis)
        layout.grid.push_back(AxisCuts::every(shape[axis], shape[axis]));
    const int64_t itemSize = dtypeSize(dtype);
    const CacheOwner owner = layout.cacheOwner;
    layout.chunkAt = [=](const Index& position, Job& job) -> Chunk {
        const RunSpan span = spans[position[0]];
        Shape part = shape;
        part[0] = bounds[position[0] + 1] - bounds[position[0]];
        const auto decode = [=](Job& decoding) {
            Block block = column.read(span, across, dtype, decoding);
            block.shape = part;
            return block;
        };
        const int64_t bytes = elementCount(part) * itemSize;
        // A stream takes a small chunk whole, and would only fill the cache with it.
        if (job.priority() == Priority::Background && dtype != DType::String &&
            bytes <= std::min(MiB, job.runtime().tileBudget() / 2) &&
            !job.runtime().cache().contains({owner, position[0]}))
            return std::make_shared<Array>(
                Array{.dtype = dtype,
                      .shape = part,
                      .layout = Strided{memorySource(decode(job).data), 0, rowMajorStrides(part, itemSize),
                                        itemSize}});
        return EncodedChunk{bytes + column.contents->runs[span.firstRun].length, decode};
    };
    return layout;
}

/// For the records of a span that have the feature: where the rows of each end, and then their numbers.
Block recordsIn(const Column& column, const RunSpan& span, Across across, Job& job) {
    BlockBuilder ends(DType::Int64);
    std::vector<int64_t> records;
    int64_t end = across == Across::Joined ? span.itemsBefore : span.recordsBefore;
    column.forEachValue(span, job, [&](const Value& value, int64_t record) {
        ends.addNumber(end += across == Across::Joined ? value.items.count : 1);
        records.push_back(record);
    });
    for (const int64_t record : records)
        ends.addNumber(record);
    return ends.finish();
}

RecordOfRow recordFinder(const Column& column, Across across) {
    if (across != Across::Joined && column.feature->tally.records == column.contents->total.records)
        return [](int64_t row, Job&) { return row; };
    return [column, across, owner = CacheOwner()](int64_t row, Job& job) {
        const std::vector<RunSpan>& spans = column.feature->spans;
        const auto rowsBefore = across == Across::Joined ? &RunSpan::itemsBefore : &RunSpan::recordsBefore;
        const int64_t number = std::ranges::upper_bound(spans, row, {}, rowsBefore) - spans.begin() - 1;
        const RunSpan& span = spans.at(number);
        const Block table = job.runtime().cache().get({owner, number}, 0, job,
                                                      [&] { return recordsIn(column, span, across, job); });
        const auto ends = table.values<int64_t>().first(table.count() / 2);
        const auto found = std::ranges::upper_bound(ends, row);
        if (found == ends.end())
            fail(ErrorKind::Usage, "no record has the row {}", row);
        return table.values<int64_t>()[ends.size() + (found - ends.begin())];
    };
}

/// The numbers of records as int64. Each is worked out when it is read, since a search asks for single ones.
class RecordNumbers final : public ByteSource {
public:
    RecordNumbers(int64_t rows, RecordOfRow recordOfRow)
        : m_rows(rows), m_recordOfRow(std::move(recordOfRow)) {}

    int64_t size(Job&) const override { return sizeBound(); }
    int64_t sizeBound() const override { return m_rows * width; }
    ReadHints hints() const override { return {.mergeGap = 0}; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = std::clamp<int64_t>(sizeBound() - offset, 0, std::ssize(out));
        for (int64_t done = 0; done < length;) {
            const int64_t number = m_recordOfRow((offset + done) / width, job);
            const int64_t skipped = (offset + done) % width;
            const int64_t taken = std::min(width - skipped, length - done);
            std::memcpy(&out[done], reinterpret_cast<const char*>(&number) + skipped, taken);
            done += taken;
        }
        return length;
    }

    static constexpr int64_t width = sizeof(int64_t);

private:
    int64_t m_rows;
    RecordOfRow m_recordOfRow;
};

} // namespace

Axis recordAxis(int64_t rows, RecordOfRow recordOfRow) {
    const Strided layout{std::make_shared<RecordNumbers>(rows, std::move(recordOfRow)),
                         0,
                         {RecordNumbers::width},
                         RecordNumbers::width};
    return {.name = "record",
            .coordinates = std::make_shared<const Array>(
                Array{.name = "record", .dtype = DType::Int64, .shape = {rows}, .layout = layout}),
            .isOfRecords = true};
}

std::string omissionOf(const Contents& contents, const FeatureTally& feature) {
    if (contents.total.lostRecords > 0 || contents.brokenBlocks > 0)
        return "it lacks the records that were lost to damage";
    if (feature.faults > 0)
        return fmt::format("it lacks {} in which the feature cannot be read",
                           formatCount(feature.faults, "record"));
    if (contents.total.unsupportedRecords > 0)
        return fmt::format("it may lack values from {} with contents that are not supported",
                           formatCount(contents.total.unsupportedRecords, "record"));
    return {};
}

Array picturesInRecords(Array files) {
    files.isBinary = true;
    return picturesIn(std::make_shared<const Array>(std::move(files)));
}

std::string groupOf(Across across) {
    return across == Across::Stacked ? "features" : across == Across::Joined ? "values" : "rows";
}

bool hasArray(const Contents& contents, const FeatureTally& feature, Across across) {
    if (across == Across::Joined)
        return contents.total.records > mostRecordsListed && feature.records > 0 && !feature.dtypeVaries &&
               !stacks(feature);
    return (stacks(feature) || feature.holdsPictures()) &&
           (across == Across::Stacked || feature.records < contents.total.records);
}

Array arrayAcross(const std::shared_ptr<const RecordIndex>& index, const Contents& contents,
                  const IndexedFeature& feature, Across across, const std::string& label) {
    const FeatureTally& tally = feature.tally;
    Array array{.name = groupOf(across) + "/" + label,
                .dtype = across == Across::Rows ? DType::Int64 : tally.dtype,
                .shape = across == Across::Stacked
                             ? stackedShape(tally)
                             : Shape{across == Across::Rows ? tally.records : tally.items},
                .omission = omissionOf(contents, tally)};
    const Column column{index, &contents, &feature};
    array.axes.resize(array.shape.size());
    array.axes[0] = recordAxis(array.shape[0], recordFinder(column, across));
    if (across == Across::Stacked && tally.kind == Kind::SparseTensor)
        array.layout = sparseStack(column);
    else
        array.layout = chunkedStack(column, across, array.dtype, array.shape);

    if (!tally.name)
        array.header.emplace_back("id", tally.key.id);
    array.header.emplace_back("kind", tally.kindVaries ? "mixed" : kindName(tally.kind));
    array.header.emplace_back("records", ItemCount{tally.records, contents.total.records});
    if (array.sparse())
        array.header.emplace_back("stored entries", ItemCount{tally.items});
    if (!array.omission.empty())
        array.header.emplace_back("warning", array.omission);
    if (across == Across::Stacked && tally.holdsPictures())
        return picturesInRecords(std::move(array));
    return array;
}

} // namespace tg::twml
