#include "core/formats/twml/decoders/example_decoder.h"

#include "core/formats/twml/decoders/named_values.h"
#include "core/formats/twml/decoders/tensor_decoder.h"

#include <example.pb.h>

#include <unordered_set>

namespace tg::twml {
namespace {

/// Sets the kind and the items of `value`. Strings go into `packed`.
template <typename Feature> void takeList(const Feature& feature, Value& value, std::string& packed) {
    if (feature.has_bytes_list()) {
        packed.clear();
        for (const std::string& text : feature.bytes_list().value())
            packString(text, packed);
        value.kind = Kind::BytesList;
        value.items = {DType::String, Packing::Strings, feature.bytes_list().value_size(), packed.data()};
    } else if (feature.has_int64_list()) {
        value.kind = Kind::Int64List;
        value.items = itemsIn(feature.int64_list().value(), DType::Int64);
    } else {
        value.items = itemsIn(feature.float_list().value(), DType::Float32);
    }
}

template <typename Feature> bool hidesFields(const Feature& feature) {
    return hasUnknownFields(feature) ||
           (feature.has_bytes_list() && hasUnknownFields(feature.bytes_list())) ||
           (feature.has_int64_list() && hasUnknownFields(feature.int64_list())) ||
           (feature.has_float_list() && hasUnknownFields(feature.float_list()));
}

/// tf.io.serialize_tensor is how an Example keeps a shape. `number` counts the feature's strings.
template <typename Feature>
void addTensorsIn(Draft& draft, const std::string& name, const Feature& feature, int64_t& number) {
    for (const std::string& text : feature.bytes_list().value())
        addIfSerialised(draft, name, number++, text);
}

/// A feature list has a row for each step or, if their lengths differ, one axis and a list of the lengths.
void addSteps(Draft& draft, const std::string& name, const proto::FeatureLists::Steps& steps) {
    std::optional<DType> dtype;
    bool isMixed = false;
    std::string joined;
    std::string packed;
    Shape lengths;
    int64_t count = 0;
    for (const proto::OneList& step : steps.feature()) {
        Value part;
        takeList(step, part, packed);
        const Items& items = part.items;
        count += lengths.emplace_back(items.count);
        if (step.kind_case() != proto::OneList::KIND_NOT_SET)
            isMixed |= std::exchange(dtype, items.dtype).value_or(items.dtype) != items.dtype;
        joined += items.dtype == DType::String
                      ? std::string_view(packed)
                      : std::string_view(items.data, items.count * dtypeSize(items.dtype));
    }
    Value& value = addNamed(draft, name, Kind::FeatureList);
    if (isMixed) {
        value.fault = draft.keep({ErrorKind::Unsupported, "its steps have lists of several kinds"});
        return;
    }
    value.items = keptItems(draft, std::move(joined), dtype.value_or(DType::Float32), count);
    if (std::ranges::adjacent_find(lengths, std::not_equal_to()) == lengths.end())
        return setShape(draft, value, {std::ssize(lengths), lengths.empty() ? 0 : lengths.front()});
    draft.shapeAsList(value);
    Value& beside = addNamed(draft, draft.keepText(name + " (lengths)"), Kind::FeatureList);
    beside.items = keptItems(draft, {itemsIn(lengths, DType::Int64).data, lengths.size() * sizeof(int64_t)},
                             DType::Int64, std::ssize(lengths));
    draft.shapeAsList(beside);
}

/// Says whether they have no unknown fields.
bool addFeatureLists(Draft& draft, const proto::FeatureLists& lists) {
    // The context is another map, which may have the same keys.
    std::unordered_set<int64_t> context;
    for (const Value& value : draft.values)
        context.insert(value.key.id);
    bool isKnown = !hasUnknownFields(lists);
    for (const auto& entry : lists.feature_list()) {
        const std::string& key = entry.key();
        const std::string& name = context.contains(murmurHash(key)) ? draft.keepText(key + " (steps)") : key;
        addSteps(draft, name, entry.value());
        for (int64_t number = 0; const proto::OneList& step : entry.value().feature())
            addTensorsIn(draft, name, step, number);
        isKnown &= !hasUnknownFields(entry, entry.value()) &&
                   std::ranges::none_of(entry.value().feature(), hidesFields<proto::OneList>);
    }
    return isKnown;
}

} // namespace

struct ExampleDecoder::State {
    proto::Example example;
    proto::ExampleOfOneLists strict;
    std::vector<std::string> packedStrings;
};

ExampleDecoder::ExampleDecoder() : m_state(std::make_unique<State>()) {}
ExampleDecoder::~ExampleDecoder() = default;

bool ExampleDecoder::decode(std::string_view bytes, Draft& draft) {
    auto& [example, strict, packed] = *m_state;
    const auto size = static_cast<int>(bytes.size());
    // Protobuf accepts nearly any message as one of unknown fields.
    if ((!bytes.empty() && bytes[0] != '\x0a' && bytes[0] != '\x12') ||
        !example.ParseFromArray(bytes.data(), size))
        return false;

    draft.clear();
    draft.type = example.has_feature_lists() ? "tf.train.SequenceExample" : "tf.train.Example";
    packed.resize(std::max<size_t>(packed.size(), example.features().feature_size()));
    bool isKnown = !hasUnknownFields(example, example.features());
    bool hasStrict = false;
    for (int i = 0; const auto& entry : example.features().feature()) {
        const proto::Feature& feature = entry.value();
        Value& value = addNamed(draft, entry.key(), Kind::FloatList);
        if (int{feature.has_bytes_list()} + int{feature.has_int64_list()} + int{feature.has_float_list()} <=
            1) {
            takeList(feature, value, packed[i]);
        } else {
            if (!std::exchange(hasStrict, true) && !strict.ParseFromArray(bytes.data(), size))
                return false;
            takeList(strict.features().feature(i).value(), value, packed[i]);
        }
        draft.shapeAsList(value);
        if (int64_t number = 0; value.kind == Kind::BytesList)
            addTensorsIn(draft, entry.key(), feature, number);
        isKnown &= !hasUnknownFields(entry) && !hidesFields(feature);
        ++i;
    }
    if (example.has_feature_lists())
        isKnown &= addFeatureLists(draft, example.feature_lists());
    if (!isKnown &&
        std::ranges::all_of(draft.values, [](const Value& value) { return value.items.count == 0; }))
        return false;
    if (!isKnown)
        draft.omission =
            draft.keep({ErrorKind::Unsupported, "fields that an Example does not have are skipped"});
    draft.records.push_back({0, draft.values.size()});
    return true;
}

} // namespace tg::twml
