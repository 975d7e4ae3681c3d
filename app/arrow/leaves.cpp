#include "app/arrow/leaves.h"

#include <arrow/extension_type.h>
#include <arrow/util/key_value_metadata.h>

namespace tg::columnar {
namespace {

using arrow::Type;

template <typename Timed> std::string_view unitOf(const arrow::DataType& type) {
    return std::array{"s", "ms", "us", "ns"}.at(static_cast<const Timed&>(type).unit());
}

std::optional<DType> dtypeOf(const arrow::DataType& type) {
    // clang-format off
    switch (type.id()) {
    case Type::BOOL: return DType::Bool;
    case Type::INT8: return DType::Int8;
    case Type::INT16: return DType::Int16;
    case Type::INT32: return DType::Int32;
    case Type::INT64: return DType::Int64;
    case Type::UINT8: return DType::UInt8;
    case Type::UINT16: return DType::UInt16;
    case Type::UINT32: return DType::UInt32;
    case Type::UINT64: return DType::UInt64;
    case Type::HALF_FLOAT: return DType::Float16;
    case Type::FLOAT: return DType::Float32;
    case Type::NA:
    case Type::DOUBLE: return DType::Float64;
    case Type::DATE32: return timeType(DType::DateTime, "D");
    case Type::DATE64: return timeType(DType::DateTime, "ms");
    case Type::TIMESTAMP: return timeType(DType::DateTime, unitOf<arrow::TimestampType>(type));
    case Type::TIME32:
    case Type::TIME64: return timeType(DType::TimeDelta, unitOf<arrow::TimeType>(type));
    case Type::DURATION: return timeType(DType::TimeDelta, unitOf<arrow::DurationType>(type));
    case Type::INTERVAL_MONTHS: return timeType(DType::TimeDelta, "M");
    default: break;
    }
    // clang-format on
    if (arrow::is_base_binary_like(type.id()) || arrow::is_fixed_size_binary(type.id()) || isView(type))
        return DType::String;
    return std::nullopt;
}

void describeValues(const arrow::DataType& type, Column& column) {
    const std::optional<DType> dtype = dtypeOf(type);
    column.typeName = type.ToString();
    column.dtype = dtype.value_or(DType::UInt8);
    if (!dtype) {
        column.problem = fmt::format("its type {} is not supported", column.typeName);
    } else if (arrow::is_decimal(type.id())) {
        column.meaning = Meaning::Decimal;
        column.precision = static_cast<const arrow::DecimalType&>(type).precision();
        column.scale = static_cast<const arrow::DecimalType&>(type).scale();
        if (constexpr int64_t mostScale = 300; std::abs(column.scale) > mostScale)
            column.problem = fmt::format("its scale of {} is over the limit of {}", column.scale, mostScale);
    } else if (type.id() == Type::TIMESTAMP) {
        column.timeZone = static_cast<const arrow::TimestampType&>(type).timezone();
    } else if (arrow::is_time(type.id())) {
        column.meaning = Meaning::TimeOfDay;
    } else if (column.extension == "arrow.uuid" && type.byte_width() == 16 && dtype == DType::String) {
        column.meaning = Meaning::Uuid;
    } else if (column.extension == "arrow.bool8" && dtype == DType::Int8) {
        column.dtype = DType::Bool;
    } else if (dtype == DType::String && !arrow::is_string(type.id()) && type.id() != Type::STRING_VIEW) {
        column.meaning = Meaning::Binary;
    }
}

const arrow::DataType* storageOf(const arrow::DataType* type, Column& column) {
    while (type->id() == Type::EXTENSION) {
        const auto* extension = static_cast<const arrow::ExtensionType*>(type);
        column.extension = extension->extension_name();
        column.extensionMetadata = extension->Serialize();
        type = extension->storage_type().get();
    }
    return type;
}

class SchemaWalk {
public:
    std::vector<Leaf> leaves;

    /// `way` leads to the field's parent.
    void visit(const arrow::Field& field, Leaf way) {
        Column& column = way.column;
        // Arrow leaves the extension types that it does not know in the metadata.
        if (const auto& metadata = field.metadata(); metadata && metadata->Contains("ARROW:extension:name")) {
            column.extension = metadata->Get("ARROW:extension:name").ValueOr("");
            column.extensionMetadata = metadata->Get("ARROW:extension:metadata").ValueOr("");
        }
        const arrow::DataType* type = storageOf(field.type().get(), column);
        const bool isEntry = !way.steps.empty() && way.steps.back().type->id() == Type::MAP;
        way.steps.push_back(pass(*type));
        if (type->id() == Type::STRUCT && type->num_fields() > 0) {
            for (int i = 0; i < type->num_fields(); ++i) {
                column.path.push_back(!isEntry ? type->field(i)->name() : i == 0 ? "key" : "value");
                visit(*type->field(i), way);
                column.path.pop_back();
            }
        } else if (arrow::is_list_like(type->id()) || arrow::is_list_view(type->id())) {
            const bool isFixed = type->id() == Type::FIXED_SIZE_LIST;
            column.lengths.push_back(isFixed ? static_cast<const arrow::FixedSizeListType*>(type)->list_size()
                                             : anyLength);
            if (isFixed && column.lengths.back() < 0)
                failDamaged("a list has a negative length");
            visit(*type->field(0), std::move(way));
        } else {
            passChildren(*type);
            if (type->id() == Type::DICTIONARY) {
                const auto* dictionary = static_cast<const arrow::DictionaryType*>(type);
                column.isDictionary = true;
                column.isOrdered = dictionary->ordered();
                way.steps.back().type = dictionary->index_type().get();
                type = storageOf(dictionary->value_type().get(), column);
            }
            way.type = type;
            describeValues(*type, column);
            leaves.push_back(std::move(way));
            if (std::ssize(leaves) > limits::tableColumns)
                fail(ErrorKind::OverLimit, "its columns are over the limit of 100,000");
        }
    }

private:
    Step pass(const arrow::DataType& type) {
        const Step step{&type, m_next.node++, m_next.buffer, m_next.viewsBefore};
        for (const auto& buffer : type.layout().buffers)
            m_next.buffer += buffer.kind == arrow::DataTypeLayout::ALWAYS_NULL ? 0 : 1;
        m_next.viewsBefore += isView(type) ? 1 : 0;
        return step;
    }

    void passChildren(const arrow::DataType& type) {
        for (const auto& child : type.fields()) {
            Column ignored;
            const arrow::DataType* stored = storageOf(child->type().get(), ignored);
            pass(*stored);
            passChildren(*stored);
        }
    }

    Step m_next;
};

} // namespace

bool isView(const arrow::DataType& type) {
    return type.id() == Type::STRING_VIEW || type.id() == Type::BINARY_VIEW;
}

DType timeType(DType first, std::string_view unit) {
    return static_cast<DType>(static_cast<int>(first) + std::ranges::find(timeUnits, unit) -
                              timeUnits.begin());
}

std::vector<Leaf> leavesOf(const arrow::Schema& schema) {
    SchemaWalk walk;
    for (const auto& field : schema.fields()) {
        Leaf top;
        top.column.path = {field->name()};
        walk.visit(*field, std::move(top));
    }
    return std::move(walk.leaves);
}

std::vector<KeyValue> metadataOf(const arrow::KeyValueMetadata* metadata) {
    std::vector<KeyValue> pairs;
    for (int64_t i = 0; metadata && i < metadata->size(); ++i) {
        if (metadata->key(i) != "ARROW:schema")
            pairs.push_back({metadata->key(i), metadata->value(i)});
    }
    return pairs;
}

} // namespace tg::columnar
