#include "core/formats/twml/plain_columns.h"

#include "core/formats/twml/decoders/decoder.h"
#include "core/work/runtime.h"

#include <QtEndian>

#include <algorithm>

namespace tg::twml {
namespace {

constexpr int64_t plainValueBytes = sizeof(PlainValue);

/// The run's plain values, sorted by feature, as the bytes of a block.
Block decodePlainValues(const RecordIndex& index, const Contents& contents, const RunExtent& place,
                        Job& job) {
    std::vector<PlainValue> values;
    values.reserve(place.arrays);
    int32_t number = 0;
    const auto collect = [&](const Record& record, int64_t) {
        for (const Value& value : record.values) {
            if (isPlain(value.kind) && !value.fault)
                values.push_back(
                    {static_cast<int32_t>(contents.places.at(value.key)), number,
                     value.kind == Kind::Binary ? 1 : qFromBigEndian<quint64>(value.items.data)});
        }
        ++number;
    };
    Decoder(index.file().container)
        .forEachRecord(index.file().readRun(place.offset, place.length, job), job, collect);
    std::ranges::stable_sort(values, {}, &PlainValue::place);
    Block block = Block::allocate(DType::UInt8, {static_cast<int64_t>(values.size() * sizeof(PlainValue))});
    std::ranges::copy(values, block.writable<PlainValue>().begin());
    return block;
}

} // namespace

bool sharesDecoding(const Contents& contents, const FeatureTally& feature, const Job& job) {
    constexpr size_t manyFeatures = 32;
    const int64_t budget = job.runtime().memoryBudget();
    return isPlain(feature.kind) && !feature.kindVaries && contents.features.size() > manyFeatures &&
           contents.total.arrays * plainValueBytes <= budget / 8 * 5 &&
           contents.mostArraysInRun * plainValueBytes <= budget / 32;
}

void forEachPlainValue(const RecordIndex& index, const Contents& contents, FeatureKey feature, int32_t run,
                       Job& job, const std::function<void(const PlainValue&)>& visit) {
    const RunExtent& place = contents.runs[run];
    const int64_t memory = place.length + 2 * place.arrays * plainValueBytes;
    const Block block = job.runtime().cache().get({contents.cacheOwner, run}, memory, job, [&] {
        return decodePlainValues(index, contents, place, job);
    });
    const auto wanted = static_cast<int32_t>(contents.places.at(feature));
    const auto values = block.values<PlainValue>();
    for (const PlainValue& value : std::ranges::equal_range(values, wanted, {}, &PlainValue::place))
        visit(value);
}

} // namespace tg::twml
