#include "core/formats/numpy/item_layout.h"

#include "core/source/text_budget.h"
#include "core/text/text.h"

#include <QRegularExpression>

namespace tg {
namespace {

using Kind = PythonLiteral::Kind;

[[noreturn]] void failDescr(std::string_view why) {
    fail(ErrorKind::Damaged, "the dtype is damaged: {}", why);
}

void addOuterAxes(Column& column, const Shape& shape, int64_t itemSize) {
    validateShape(shape, itemSize);
    const Shape strides = rowMajorStrides(shape, itemSize);
    column.shape.insert(column.shape.begin(), shape.begin(), shape.end());
    column.strides.insert(column.strides.begin(), strides.begin(), strides.end());
    validateShape(column.shape, 1);
    // No bytes bound their number, and a table's cell would hold them all.
    if (constexpr int64_t mostEmptyValues = 1000;
        itemSize == 0 && elementCount(column.shape) > mostEmptyValues)
        column.type = Unreadable{
            Error(ErrorKind::OverLimit, "each record has more than the limit of 1,000 strings of width 0"),
            "string"};
}

/// The size is negative if it cannot be told.
ItemLayout parseScalar(const std::string& descr) {
    static const QRegularExpression form(
        QStringLiteral(R"(^([<>|=]?)([a-zA-Z])(\d{1,10})(?:\[(\d{1,10})(\w+)\])?$)"));
    const auto parts = form.match(QString::fromStdString(descr));
    const int64_t statedSize =
        parts.hasMatch() && parts.captured(2) != u"O" ? parts.captured(3).toLongLong() : -1;
    const bool hasOrder = descr.find_first_of("<>|=") == 0;
    Column column{.type = parseNumpyType(descr)};
    if (parts.captured(2) == u"V") {
        column.type = NumpyItemType{DType::UInt8, 1, Encoding::LittleEndian};
        column.isUntyped = true;
        addOuterAxes(column, {statedSize}, 1);
        return {statedSize, {column}};
    }
    if (const auto named = dtypeNamed(descr.substr(hasOrder ? 1 : 0)); named && dtypeSize(*named) > 0) {
        column.type = NumpyItemType{*named, dtypeSize(*named),
                                    descr.starts_with('>') ? Encoding::BigEndian : Encoding::LittleEndian};
    } else if (const int64_t tick = parts.captured(4).toLongLong(); tick > 0) {
        const auto base =
            parseNumpyType(descr.substr(0, parts.capturedStart(4)) + descr.substr(parts.capturedEnd(4)));
        if (std::holds_alternative<NumpyItemType>(base))
            column = {.type = base, .tick = tick};
    }
    const auto* type = std::get_if<NumpyItemType>(&column.type);
    return {type ? type->size : statedSize, {column}};
}

Shape subArrayShape(const PythonLiteral& literal) {
    Shape shape;
    for (const PythonLiteral& length :
         literal.kind == Kind::Sequence ? literal.items : std::vector{literal}) {
        if (length.kind != Kind::Integer)
            failDescr("the shape of a field holds something other than integers");
        shape.push_back(length.integer);
    }
    return shape;
}

void repeat(ItemLayout& item, const Shape& shape) {
    for (std::vector<Column>* list : {&item.columns, &item.records}) {
        for (Column& column : *list)
            addOuterAxes(column, shape, item.size);
    }
    item.size = checkedMultiply(item.size, elementCount(shape));
}

/// A sub-array of sub-arrays is written as (type, shape).
bool isSubArray(const PythonLiteral& descr) {
    if (descr.items.size() != 2)
        return false;
    const PythonLiteral& shape = descr.items[1];
    return shape.kind == Kind::Integer || (!shape.items.empty() && shape.items[0].kind == Kind::Integer);
}

ItemLayout parseRecord(const PythonLiteral& descr) {
    ItemLayout record{.records = {{.type = NumpyItemType{}}}};
    TextBudget names("the names of its fields");
    for (const PythonLiteral& field : descr.items) {
        if (field.kind != Kind::Sequence || field.items.size() < 2 || field.items.size() > 3)
            failDescr("a field is not a name, a type and perhaps a shape");
        const PythonLiteral& label = field.items[0];
        const bool hasTitle = label.kind == Kind::Sequence && label.items.size() == 2;
        const PythonLiteral& name = hasTitle ? label.items[1] : label;
        if (name.kind != Kind::String)
            failDescr("the name of a field is not text");
        ItemLayout inner = parseItemLayout(field.items[1]);
        if (inner.size < 0) { // The other fields cannot be found; with objects, all are pickled.
            auto& why = std::get<Unreadable>(inner.columns[0].type);
            why = {why.reason.within("field " + inQuotes(name.text)), "record"};
            return inner;
        }
        if (field.items.size() == 3)
            repeat(inner, subArrayShape(field.items[2]));
        const bool isPadding = name.text.empty() && field.items[1].text.starts_with("|V");
        for (const auto list : {&ItemLayout::columns, &ItemLayout::records}) {
            for (Column& column : isPadding ? std::span<Column>() : inner.*list) {
                if (column.path.empty() && hasTitle)
                    column.title = label.items[0].text;
                column.path = "/" + name.text + column.path;
                names.spend(column.path.size());
                column.offset = checkedAdd(column.offset, record.size);
                (record.*list).push_back(std::move(column));
            }
        }
        record.size = checkedAdd(record.size, inner.size);
    }
    if (record.columns.empty())
        return {
            record.size,
            {{.type = Unreadable{Error(ErrorKind::Unsupported, "its records have no fields"), "record"}}}};
    return record;
}

} // namespace

ItemLayout parseItemLayout(const PythonLiteral& descr) {
    if (descr.kind != Kind::Sequence)
        return parseScalar(descr.text);
    if (!isSubArray(descr))
        return parseRecord(descr);
    ItemLayout item = parseItemLayout(descr.items[0]);
    if (item.size >= 0)
        repeat(item, subArrayShape(descr.items[1]));
    return item;
}

Strided Column::within(Strided items) const {
    const auto& item = std::get<NumpyItemType>(type);
    items.strides.insert(items.strides.end(), strides.begin(), strides.end());
    return {items.source, checkedAdd(items.offset, offset), items.strides, item.size, item.encoding};
}

} // namespace tg
