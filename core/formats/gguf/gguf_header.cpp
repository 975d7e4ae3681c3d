#include "core/formats/gguf/gguf_header.h"

#include "core/formats/support/header_cursor.h"
#include "core/source/text_budget.h"
#include "core/text/text.h"

#include <QtEndian>

#include <algorithm>
#include <cmath>
#include <map>

namespace tg {
namespace {

enum class ValueType : uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, String, List, U64, I64, F64 };

constexpr uint64_t listItemsShown = 16;
constexpr uint64_t mostEntries = 1'000'000;

/// Nothing for a type that is no number.
std::optional<DType> dtypeOfValue(ValueType type) {
    static const std::map<ValueType, DType> dtypes{
        {ValueType::U8, DType::UInt8},   {ValueType::I8, DType::Int8},    {ValueType::U16, DType::UInt16},
        {ValueType::I16, DType::Int16},  {ValueType::U32, DType::UInt32}, {ValueType::I32, DType::Int32},
        {ValueType::U64, DType::UInt64}, {ValueType::I64, DType::Int64},  {ValueType::F32, DType::Float32},
        {ValueType::F64, DType::Float64}};
    const auto found = dtypes.find(type);
    return found != dtypes.end() ? std::optional(found->second) : std::nullopt;
}

class HeaderReader {
public:
    HeaderReader(const ByteSourcePtr& file, Job& job, GgufTokens tokens)
        : m_tokens(tokens), m_cursor(file, "the GGUF header", job) {}

    GgufHeader read() {
        m_cursor.take(4);
        readVersion();
        const uint64_t tensors = count("tensors");
        int64_t& alignment = m_header.alignment;
        for (uint64_t keys = count("metadata keys"); keys > 0; --keys) {
            m_key = string();
            const auto type = number<ValueType>();
            if (m_key == "general.alignment") {
                alignment = type == ValueType::U32 ? number<uint32_t>() : 0;
                if (!std::has_single_bit(static_cast<uint64_t>(alignment)))
                    fail(ErrorKind::Damaged, "the GGUF header is damaged: its alignment is no power of two");
                m_header.metadata.emplace_back(m_key, alignment);
            } else if (m_tokens == GgufTokens::Kept && m_key == "tokenizer.ggml.tokens") {
                readTokens(type);
            } else {
                m_header.metadata.emplace_back(m_key, attribute(type));
                noteIfNotFinite(type, {});
            }
        }
        while (m_header.tensors.size() < tensors)
            m_header.tensors.push_back(tensor());
        m_header.dataOffset = divideUp(m_cursor.position(), alignment) * alignment;
        return std::move(m_header);
    }

private:
    template <typename T> T number() { return m_cursor.number<T>(m_header.order); }
    std::string_view string() { return m_cursor.take(number<uint64_t>()); }

    void readVersion() {
        auto version = number<uint32_t>();
        // Nothing else tells the byte order.
        if (version % 0x10000 == 0) {
            m_header.order = std::endian::big;
            version = qbswap(version);
        }
        if (version != 2 && version != 3)
            fail(ErrorKind::Unsupported, "GGUF version {} is not supported, only 2 and 3", version);
        m_header.metadata.emplace_back("GGUF version", version);
    }

    uint64_t count(std::string_view what) {
        const auto stated = number<uint64_t>();
        if (stated > mostEntries)
            fail(ErrorKind::OverLimit, "the GGUF header claims {} {}, over the limit of {}", stated, what,
                 formatCount(mostEntries));
        return stated;
    }

    void readTokens(ValueType type) {
        if (type != ValueType::List || number<ValueType>() != ValueType::String)
            fail(ErrorKind::Damaged, "the GGUF header is damaged: its tokens are not a list of strings");
        m_header.tokens.clear();
        for (uint64_t left = count("tokens"); left > 0; --left)
            m_header.tokens.emplace_back(string());
    }

    GgufTensor tensor() {
        GgufTensor tensor{std::string(string())};
        const auto rank = number<uint32_t>();
        if (rank > limits::rank)
            fail(ErrorKind::OverLimit, "array {}: rank {} is over the limit of {}", inQuotes(tensor.name),
                 rank, limits::rank);
        while (tensor.shape.size() < rank)
            tensor.shape.insert(tensor.shape.begin(), number<int64_t>());
        tensor.type = number<uint32_t>();
        tensor.offset = number<int64_t>();
        return tensor;
    }

    template <typename T> T checkedNumber() {
        const T value = number<T>();
        if constexpr (std::is_floating_point_v<T>)
            m_isFinite = m_isFinite && std::isfinite(value);
        return value;
    }

    AttributeValue numbers(DType dtype, const Shape& shape) {
        return visitNumeric(dtype, [&]<typename T>(T) -> AttributeValue {
            if constexpr (std::is_arithmetic_v<T>) {
                if (shape.empty() && dtype != DType::Float32) // As a double, it would show more digits.
                    return checkedNumber<T>();
                Block block = Block::allocate(dtype, shape);
                std::ranges::generate(block.writable<T>(), [this] { return checkedNumber<T>(); });
                return block;
            }
            return {};
        });
    }

    /// A list that is long, or is not of numbers, is only summarised.
    AttributeValue attribute(ValueType type) {
        if (const std::optional<DType> dtype = dtypeOfValue(type))
            return numbers(*dtype, {});
        if (type == ValueType::Bool) { // GGUF's tools spell these as JSON does.
            static const Json flags = Json::parse("[false, true]", "a flag");
            return flags.items()[number<uint8_t>() != 0 ? 1 : 0];
        }
        std::string text;
        if (type != ValueType::List) {
            value(type, 0, &text);
            return text;
        }
        const auto itemType = number<ValueType>();
        const auto length = number<uint64_t>();
        if (const std::optional<DType> dtype = dtypeOfValue(itemType); dtype && length <= listItemsShown) {
            const Shape shape{static_cast<int64_t>(length)};
            AttributeValue values = numbers(*dtype, shape);
            noteIfNotFinite(itemType, shape);
            return values;
        }
        listItems(itemType, length, 1, &text);
        return text;
    }

    template <typename T> void scalar(std::string* text) {
        const T value = checkedNumber<T>();
        if (!text)
            return;
        if constexpr (std::is_floating_point_v<T>)
            *text += formatFloat(value);
        else
            *text += std::to_string(value);
    }

    /// Appends the value to `text`, unless that is null.
    void value(ValueType type, int depth, std::string* text) {
        // clang-format off
        switch (type) {
        case ValueType::U8: return scalar<uint8_t>(text);
        case ValueType::I8: return scalar<int8_t>(text);
        case ValueType::U16: return scalar<uint16_t>(text);
        case ValueType::I16: return scalar<int16_t>(text);
        case ValueType::U32: return scalar<uint32_t>(text);
        case ValueType::I32: return scalar<int32_t>(text);
        case ValueType::U64: return scalar<uint64_t>(text);
        case ValueType::I64: return scalar<int64_t>(text);
        case ValueType::F32: return scalar<float>(text);
        case ValueType::F64: return scalar<double>(text);
        case ValueType::List: return list(depth + 1, text);
        // clang-format on
        case ValueType::Bool:
            if (const bool isTrue = number<uint8_t>() != 0; text)
                *text += isTrue ? "true" : "false";
            return;
        case ValueType::String:
            if (const std::string_view stored = string(); text)
                *text += depth > 0 ? inQuotes(stored) : std::string(stored);
            return;
        }
        fail(ErrorKind::Damaged, "the GGUF header is damaged: {} has the unknown type {}, before offset {}",
             inQuotes(m_key), static_cast<uint32_t>(type), m_cursor.position());
    }

    void list(int depth, std::string* text) {
        if (depth > limits::nesting)
            fail(ErrorKind::OverLimit, "the GGUF header nests beyond the limit of {} levels",
                 limits::nesting);
        const auto type = number<ValueType>();
        listItems(type, number<uint64_t>(), depth, text);
    }

    void listItems(ValueType type, uint64_t length, int depth, std::string* text) {
        std::string items;
        for (uint64_t i = 0; i < length; ++i) {
            const bool isShown = text && i < listItemsShown;
            if (isShown && i > 0)
                items += ", ";
            value(type, depth, isShown ? &items : nullptr);
        }
        noteIfNotFinite(type, {static_cast<int64_t>(length)});
        if (text && length > listItemsShown)
            *text += fmt::format("[{}, …] ({})", items, formatCount(static_cast<int64_t>(length), "item"));
        else if (text)
            *text += fmt::format("[{}]", items);
    }

    /// For the floats that have just been read.
    void noteIfNotFinite(ValueType type, Shape shape) {
        if (std::exchange(m_isFinite, true))
            return;
        m_names.spend(m_key.size() + sizeof(Array));
        const DType dtype = type == ValueType::F32 ? DType::Float32 : DType::Float64;
        const int64_t offset = m_cursor.position() - elementCount(shape) * dtypeSize(dtype);
        m_header.notFinite.push_back({m_key, dtype, std::move(shape), offset});
    }

    GgufTokens m_tokens;
    std::string m_key; ///< Of the metadata that is being read.
    bool m_isFinite = true;
    TextBudget m_names{"the names of its metadata"};
    HeaderCursor m_cursor;
    GgufHeader m_header;
};

} // namespace

GgufHeader readGgufHeader(const ByteSourcePtr& file, Job& job, GgufTokens tokens) {
    return HeaderReader(file, job, tokens).read();
}

} // namespace tg
