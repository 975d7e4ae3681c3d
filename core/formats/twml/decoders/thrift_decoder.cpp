#include "core/formats/twml/decoders/thrift_decoder.h"

#include "core/formats/twml/decoders/thrift_schema.h"

#include <QtEndian>

namespace tg::twml {
namespace {

using apache::thrift::protocol::TProtocolException;

class Walk {
public:
    Walk(Wire& wire, Draft& draft) : m_wire(wire), m_draft(draft) {}

    void readFrame() {
        const auto level = m_wire.enter();
        m_draft.type = "DataRecord";
        Draft::Part own;
        bool holdsRecords = false;
        while (const auto field = m_wire.field()) {
            if (field.id == 1 && field.type == T_LIST) {
                holdsRecords |= readBatch(field);
            } else if (field.id == 1 && field.type == T_STRUCT) {
                m_draft.records.push_back(readRecord());
                m_draft.type = "PredictionRequest or PredictionResponse";
                holdsRecords = true;
            } else if (field.id == 2 && field.type == T_STRUCT) {
                m_draft.shared = readRecord();
                holdsRecords = m_isRequest = true;
            } else {
                const size_t before = m_draft.values.size();
                readField(field);
                own.end += m_draft.values.size() - before;
            }
        }
        if (m_isRequest)
            m_draft.type = "BatchPredictionRequest";
        if (holdsRecords && own.end > 0)
            m_draft.omission =
                m_draft.keep({ErrorKind::Unsupported, "features beside its records are skipped"});
        // Shared features must show even if the batch has no record.
        if (!holdsRecords || (m_draft.records.empty() && m_draft.shared.end > m_draft.shared.begin))
            m_draft.records.push_back(holdsRecords ? Draft::Part{} : own);
    }

private:
    bool readBatch(Wire::Field field) {
        const auto level = m_wire.enter();
        const auto head = m_wire.container(T_LIST);
        if (head.item != T_STRUCT) {
            m_wire.skipItems(head);
            m_draft.omit(field.id);
            return false;
        }
        for (uint32_t i = 0; i < head.size; ++i)
            m_draft.records.push_back(readRecord());
        m_draft.type = "batch of DataRecords";
        return true;
    }

    Draft::Part readRecord() {
        const auto level = m_wire.enter();
        const size_t begin = m_draft.values.size();
        while (const auto field = m_wire.field()) {
            if (isCatalogueField(field))
                refuse("it is a FeatureMetaInfoList, which holds no values; use it as a file of names");
            readField(field);
        }
        return {begin, m_draft.values.size()};
    }

    void readField(Wire::Field field) {
        if (field.type != T_MAP && field.type != T_SET) {
            m_wire.skip(field.type);
            return m_draft.omit(field.id);
        }
        const auto level = m_wire.enter();
        const auto head = m_wire.container(field.type);
        const Slot* slot = slotOf(field, head);
        if (!slot) {
            m_wire.skipItems(head);
            if (isCompact(field, head))
                refuse("it is a CompactDataRecord, whose packing is not published");
            else if (head.size > 0)
                m_draft.omit(field.id);
            return;
        }
        if (slot->item == T_STRUCT && slot->id <= 2)
            m_draft.type = "TensorRecord";
        if (isPlain(slot->kind))
            return readPlain(slot->kind, head.size);
        for (uint32_t i = 0; i < head.size; ++i)
            readValue(slot->kind);
    }

    /// Most of a record is these, so they are taken in one step.
    void readPlain(Kind kind, int64_t count) {
        const bool isFlag = kind == Kind::Binary;
        const DType dtype = isFlag ? DType::Bool : kind == Kind::Discrete ? DType::Int64 : DType::Float64;
        const int64_t width = isFlag ? 8 : 16;
        const char* at = m_wire.take(count * width);
        // Whole copies take fewer stores than setting each member.
        const Value like(0, kind, Items{dtype, Packing::BigEndian, 1});
        for (const char* end = at + count * width; at != end; at += width) {
            Value& value = m_draft.values.emplace_back(like);
            value.key.id = qFromBigEndian<int64_t>(at);
            value.items.data = isFlag ? "\1" : at + 8;
        }
    }

    [[gnu::always_inline]] void readValue(Kind kind) {
        Value& value = m_draft.values.emplace_back(m_wire.i64(), kind);
        switch (kind) {
        case Kind::SparseBinary:
            return readStrings(value);
        case Kind::SparseContinuous:
            return readPairs(value);
        case Kind::Tensor:
            return readTensor(m_wire, m_draft, value);
        case Kind::SparseTensor:
            return readSparseTensor(m_wire, m_draft, value);
        default:
            value.items = m_wire.items({.size = 1}, DType::String);
        }
    }

    void readStrings(Value& value) {
        const auto head = m_wire.container(T_SET);
        if (head.size > 0 && head.item != T_STRING)
            return mistyped(head, value);
        value.items = m_wire.items(head, DType::String);
        m_draft.shapeAsList(value);
    }

    void readPairs(Value& value) {
        const auto head = m_wire.container(T_MAP);
        if (head.size > 0 && (head.key != T_STRING || head.item != T_DOUBLE))
            return mistyped(head, value);
        value.items = {DType::Float64, Packing::ValuesOfPairs, head.size, m_wire.position()};
        for (uint32_t i = 0; i < head.size; ++i) {
            m_wire.string();
            m_wire.take(8);
        }
        m_draft.shapeAsList(value);
        Value keys = value;
        keys.key.isKeys = true;
        keys.items.dtype = DType::String;
        keys.items.packing = Packing::KeysOfPairs;
        m_draft.values.push_back(keys);
    }

    void mistyped(const Wire::Container& head, Value& value) {
        const auto level = m_wire.enter();
        m_wire.skipItems(head);
        value.fault =
            m_draft.keep({ErrorKind::Unsupported, "its items are not of the types that twml defines"});
    }

    void refuse(const char* reason) {
        if (!m_draft.refusal)
            m_draft.refusal = m_draft.keep({ErrorKind::Unsupported, reason});
    }

    Wire& m_wire;
    Draft& m_draft;
    bool m_isRequest = false;
};

Error errorOf(const TProtocolException& exception, int64_t at) {
    switch (exception.getType()) {
    case TProtocolException::DEPTH_LIMIT:
        return {ErrorKind::OverLimit, fmt::format("its nesting is over the limit of {}", limits::nesting)};
    case TProtocolException::SIZE_LIMIT:
        return {ErrorKind::OverLimit,
                fmt::format("a count before its byte {} is over the limit of {}", at, Wire::mostItems)};
    case TProtocolException::NEGATIVE_SIZE:
        return {ErrorKind::Damaged, fmt::format("a length before its byte {} is negative", at)};
    default:
        return {ErrorKind::Damaged, fmt::format("a type code before its byte {} is not Thrift's", at)};
    }
}

template <typename Read> Extent extentOf(std::string_view bytes, std::unique_ptr<Wire>& wire, Read&& read) {
    wire->reset(bytes);
    try {
        read();
        return {wire->position() - bytes.data()};
    } catch (const EndOfBytes& end) {
        return {0, end.missing};
    } catch (const TProtocolException& exception) {
        const Error error = errorOf(exception, wire->position() - bytes.data());
        wire = std::make_unique<Wire>(); // Thrift's count of the depth does not recover.
        throw error;
    }
}

} // namespace

ThriftDecoder::ThriftDecoder() : m_wire(std::make_unique<Wire>()) {}
ThriftDecoder::~ThriftDecoder() = default;

Extent ThriftDecoder::decode(std::string_view bytes, Draft& draft) {
    draft.clear();
    return extentOf(bytes, m_wire, [&] { Walk(*m_wire, draft).readFrame(); });
}

Extent ThriftDecoder::measure(std::string_view bytes) {
    return extentOf(bytes, m_wire, [&] { m_wire->skip(T_STRUCT); });
}

} // namespace tg::twml
