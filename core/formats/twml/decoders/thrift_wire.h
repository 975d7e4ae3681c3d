#pragma once

#include "core/base/limits.h"
#include "core/formats/twml/record.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <cstring>

namespace tg::twml {

using apache::thrift::protocol::TType;
using enum apache::thrift::protocol::TType;

/// Thrift 0.17 does not know it yet.
inline constexpr auto uuidType = static_cast<TType>(16);

/// Thrown where the bytes end inside a record.
struct EndOfBytes {
    int64_t missing = 1; ///< At least.
};

/// Feeds Thrift from memory. Unlike TMemoryBuffer, it lets no length past the end reach an allocation.
class SpanTransport final : public apache::thrift::transport::TVirtualTransport<SpanTransport> {
public:
    SpanTransport()
        : TVirtualTransport(
              std::make_shared<apache::thrift::TConfiguration>(INT32_MAX, INT32_MAX, limits::nesting)) {}

    void reset(std::string_view bytes) {
        m_at = bytes.begin();
        m_end = bytes.end();
    }
    const char* position() const { return m_at; }
    const char* take(int64_t length) {
        checkReadBytesAvailable(length);
        return std::exchange(m_at, m_at + length);
    }

    void checkReadBytesAvailable(int64_t length) const {
        if (length > m_end - m_at) [[unlikely]]
            throw EndOfBytes{length - (m_end - m_at)};
    }
    [[gnu::always_inline]] uint32_t readAll(uint8_t* out, uint32_t length) {
        std::memcpy(out, take(length), length);
        return length;
    }

private:
    const char* m_at = nullptr;
    const char* m_end = nullptr;
};

/// Walks Thrift's binary protocol, and leaves runs of values where they lie.
class Wire {
public:
    struct Field {
        TType type = T_STOP;
        int16_t id = 0;
        explicit operator bool() const { return type != T_STOP; }
    };
    /// The head of a list, set or map.
    struct Container {
        TType key = T_STOP;
        TType item = T_STOP;
        uint32_t size = 0;
    };

    /// No more fit into one record if each is a feature, of 16 bytes.
    static constexpr int32_t mostItems = INT32_MAX / 16;

    void reset(std::string_view bytes) { m_transport->reset(bytes); }
    const char* position() const { return m_transport->position(); }
    const char* take(int64_t length) { return m_transport->take(length); }
    /// Unlike Thrift's own, it copies no string, and passes a run of numbers in one step.
    void skip(TType type);
    void skipItems(const Container& head);

    /// Counts as one level of nesting while it lives. Each struct, list, set and map is one.
    [[nodiscard]] apache::thrift::protocol::TInputRecursionTracker enter() { return {m_protocol}; }

    Field field() {
        Field field;
        m_protocol.readFieldBegin(m_unusedName, field.type, field.id);
        return field;
    }
    /// The head of a value of `type`, which is T_LIST, T_SET or T_MAP. Thrift's own readers
    /// would refuse one of UUIDs.
    [[gnu::flatten, gnu::always_inline]] Container container(TType type) {
        Container head;
        head.key = type == T_MAP ? typeCode() : T_STOP;
        head.item = typeCode();
        head.size = length();
        if (head.size > mostItems)
            throw Fault(Fault::SIZE_LIMIT);
        if (type == T_MAP && head.key == T_STOP && head.size > 0)
            throw Fault(Fault::INVALID_DATA);
        return head;
    }
    int32_t i32() {
        int32_t value = 0;
        m_protocol.readI32(value);
        return value;
    }
    int64_t i64() {
        int64_t value = 0;
        m_protocol.readI64(value);
        return value;
    }
    std::string_view string() {
        const int32_t size = length();
        return {take(size), static_cast<size_t>(size)};
    }

    /// The items of a list or set whose head has been read, and whose type suits `dtype`.
    Items items(const Container& head, DType dtype) {
        Items items{dtype, Packing::BigEndian, head.size, position()};
        if (dtype == DType::String) {
            items.packing = Packing::Strings;
            for (uint32_t i = 0; i < head.size; ++i)
                string();
        } else if (dtype == DType::Float32) {
            items.packing = Packing::WidenedFloats;
            take(items.count * 8);
        } else {
            take(items.count * dtypeSize(dtype));
        }
        return items;
    }

private:
    using Fault = apache::thrift::protocol::TProtocolException;

    [[gnu::always_inline]] TType typeCode() {
        const auto code = static_cast<uint8_t>(*take(1));
        if (code > uuidType)
            throw Fault(Fault::INVALID_DATA);
        return static_cast<TType>(code);
    }
    [[gnu::always_inline]] int32_t length() {
        const int32_t value = i32();
        if (value < 0)
            throw Fault(Fault::NEGATIVE_SIZE);
        return value;
    }

    std::shared_ptr<SpanTransport> m_transport = std::make_shared<SpanTransport>();
    apache::thrift::protocol::TBinaryProtocolT<SpanTransport> m_protocol{m_transport};
    std::string m_unusedName;
};

/// Both read the whole union, so that the record goes on after a tensor that contradicts itself.
/// That becomes the value's fault.
void readTensor(Wire& wire, Draft& draft, Value& value);
void readSparseTensor(Wire& wire, Draft& draft, Value& value);

} // namespace tg::twml
