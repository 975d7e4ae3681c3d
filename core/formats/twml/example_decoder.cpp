#include "core/formats/twml/example_decoder.h"

#include "core/formats/twml/feature_names.h"

#include <QtEndian>
#include <example.pb.h>

#include <bit>

namespace tg::twml {
namespace {

static_assert(std::endian::native == std::endian::little, "protobuf's lists are taken as little-endian");

template <typename List> Items numbersOf(const List& list, DType dtype) {
    return {dtype, Packing::LittleEndian, list.value_size(),
            reinterpret_cast<const char*>(list.value().data())};
}

Items stringsOf(const proto::BytesList& list, std::string& packed) {
    packed.clear();
    for (const std::string& text : list.value()) {
        const auto length = qToBigEndian(static_cast<qint32>(text.size()));
        packed.append(reinterpret_cast<const char*>(&length), sizeof length).append(text);
    }
    return {DType::String, Packing::Strings, list.value_size(), packed.data()};
}

Value& addValue(Draft& draft, const std::string& name, Kind kind) {
    Value& value = draft.values.emplace_back(murmurHash(name), kind);
    value.name = &name;
    return value;
}

} // namespace

struct ExampleDecoder::State {
    proto::Example example;
    std::vector<std::string> packedStrings;
};

ExampleDecoder::ExampleDecoder() : m_state(std::make_unique<State>()) {}
ExampleDecoder::~ExampleDecoder() = default;

bool ExampleDecoder::decode(std::string_view bytes, Draft& draft) {
    proto::Example& example = m_state->example;
    // Protobuf accepts nearly any message as one of unknown fields.
    if ((!bytes.empty() && bytes[0] != '\x0a' && bytes[0] != '\x12') ||
        !example.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
        return false;
    draft.clear();
    draft.type = example.has_feature_lists() ? "tf.train.SequenceExample" : "tf.train.Example";
    auto& packed = m_state->packedStrings;
    packed.resize(std::max<size_t>(packed.size(), example.features().feature_size()));
    for (const auto& entry : example.features().feature()) {
        const proto::Feature& feature = entry.value();
        Value& value = addValue(draft, entry.key(), Kind::FloatList);
        if (feature.has_bytes_list()) {
            value.kind = Kind::BytesList;
            value.items = stringsOf(feature.bytes_list(), packed[draft.values.size() - 1]);
        } else if (feature.has_int64_list()) {
            value.kind = Kind::Int64List;
            value.items = numbersOf(feature.int64_list(), DType::Int64);
        } else {
            value.items = numbersOf(feature.float_list(), DType::Float32);
        }
        draft.shapeAsList(value);
        if (int{feature.has_bytes_list()} + int{feature.has_int64_list()} + int{feature.has_float_list()} > 1)
            value.fault = draft.keep({ErrorKind::Damaged, "it has lists of several kinds"});
    }
    for (const auto& entry : example.feature_lists().feature_list())
        addValue(draft, entry.key(), Kind::FeatureList).fault =
            draft.keep({ErrorKind::Unsupported, "the feature lists of a SequenceExample are not read"});
    draft.records.push_back({0, draft.values.size()});
    return true;
}

} // namespace tg::twml
