#pragma once

#include "core/array/array.h"
#include "core/array/block_builder.h"

#include <deque>

namespace tg::twml {

enum class Kind : uint8_t {
    Binary,
    Continuous,
    Discrete,
    String,
    SparseBinary,
    SparseContinuous,
    Blob,
    Tensor,
    SparseTensor,
    FloatList,
    Int64List,
    BytesList,
    FeatureList,
    Scalar,
    Histogram,
};

std::string_view kindName(Kind kind);

/// Whether a feature of this kind is always one number of one dtype.
constexpr bool isPlain(Kind kind) {
    return kind == Kind::Binary || kind == Kind::Continuous || kind == Kind::Discrete;
}

enum class Packing : uint8_t {
    BigEndian,
    LittleEndian,
    WidenedFloats, ///< float32 as big-endian doubles.
    Strings,       ///< Each after its big-endian int32 length.
    KeysOfPairs,   ///< The strings of a map from string to double;
    ValuesOfPairs, ///< and its doubles.
};

/// Values where they lie in a record. The decoder has checked that all are there.
struct Items {
    DType dtype = DType::UInt8;
    Packing packing = Packing::BigEndian;
    int64_t count = 0;
    const char* data = nullptr;
};

/// A sparse continuous feature makes two arrays, which share its id.
struct FeatureKey {
    int64_t id = 0;
    bool isKeys = false;
    auto operator<=>(const FeatureKey&) const = default;
};

struct FeatureKeyHash {
    size_t operator()(const FeatureKey& key) const {
        return static_cast<size_t>(key.id) ^ size_t { key.isKeys };
    }
};

/// One feature of one record. It borrows from the record's bytes and from its decoder.
struct Value {
    Value() = default;
    Value(int64_t id, Kind ofKind, Items held = {}) : key{id}, kind(ofKind), items(held) {}

    FeatureKey key;
    Kind kind = Kind::Binary;
    bool isShared = false; ///< Given once for all records of a batch.
    int32_t rank = 0;
    int64_t firstLength = 0; ///< Where its shape begins in Record::lengths.
    Items items;
    const char* coordinates = nullptr; ///< Of a sparse tensor: big-endian int64, axis after axis.
    const std::string* name = nullptr; ///< Where the file gives one.
    const Error* fault = nullptr;      ///< If set, the values cannot be had.
};

struct Record {
    std::string_view type; ///< Such as "DataRecord". It is a literal.
    std::span<const Value> values;
    std::span<const int64_t> lengths;
    /// If set, there are no values.
    const Error* fault = nullptr;
    /// What was passed over, though it may have held features.
    const Error* omission = nullptr;

    std::span<const int64_t> shapeOf(const Value& value) const {
        return lengths.subspan(value.firstLength, value.rank);
    }
};

/// What a decoder fills, again for each frame, so that its memory is reused.
struct Draft {
    struct Part {
        size_t begin = 0;
        size_t end = 0;
    };

    std::string_view type;
    std::vector<Value> values;
    std::vector<int64_t> lengths;
    std::vector<Part> records; ///< Of `values`.
    Part shared;
    std::deque<Error> errors;
    std::deque<std::string> texts; ///< Names and values that the decoder has had to put together.
    const Error* omission = nullptr;
    const Error* refusal = nullptr; ///< Well-formed, but not records that we read.

    void clear();
    const Error* keep(Error error) { return &errors.emplace_back(std::move(error)); }
    const std::string& keepText(std::string text) { return texts.emplace_back(std::move(text)); }
    /// Notes a field that is skipped, though it may hold values.
    void omit(int field);
    /// Gives `value` the one axis of its items.
    void shapeAsList(Value& value);
};

void appendItems(const Items& items, BlockBuilder& out);
/// Adds the index of each entry of a sparse tensor, after `leading` if that is given.
void appendIndices(const Value& value, std::optional<int64_t> leading, BlockBuilder& out);

} // namespace tg::twml
