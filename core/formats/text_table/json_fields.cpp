#include "core/formats/text_table/json_fields.h"

#include "core/formats/support/lone_array.h"
#include "core/formats/text_table/csv_columns.h"
#include "core/formats/text_table/parsed_table.h"

#include <algorithm>

namespace tg::text_table {
namespace {

using Kind = Json::Kind;

bool hasShape(const JsonNode& value, std::span<const int64_t> shape) {
    if (shape.empty())
        return value.kind < Kind::Array;
    if (value.kind != Kind::Array || value.children != shape[0])
        return false;
    for (const JsonNode* item = value.first(); item != value.next(); item = item->next()) {
        if (!hasShape(*item, shape.subspan(1)))
            return false;
    }
    return true;
}

/// Nothing unless the list is a block of scalars, as NumPy would take it.
std::optional<Shape> shapeOfList(const JsonNode& list) {
    Shape shape;
    for (const JsonNode* level = &list; level->kind == Kind::Array; level = level->first()) {
        shape.push_back(level->children);
        if (level->children == 0)
            break;
    }
    return std::ssize(shape) < limits::rank && hasShape(list, shape) ? std::optional(shape) : std::nullopt;
}

void packLeaf(const JsonNode& leaf, const ColumnType& type, ColumnPacker& packer) {
    if (leaf.kind == Kind::Null)
        return packer.addHole(type.dtype);
    if (type.dtype == DType::String && leaf.kind == Kind::String)
        return packer.addString(leaf.string);
    if (type.dtype == DType::Bool && leaf.kind == Kind::Bool)
        return packer.addInteger(leaf.written == "true" ? 1 : 0);
    if (type.dtype == DType::Float64 && (leaf.kind == Kind::Real || leaf.kind == Kind::Integer))
        return packer.addReal(realOf(leaf.written).value_or(NAN));
    const std::optional<int64_t> value = integerOf(leaf.written);
    if ((type.dtype != DType::Int64 && type.dtype != DType::UInt64) || !value || *value < type.min ||
        *value > type.max)
        failAsChanged();
    packer.addInteger(*value);
}

} // namespace

JsonFields::Field* JsonFields::Field::member(std::string_view name, size_t position) const {
    if (position < members.size() && members[position]->key == name)
        return members[position];
    const auto found = byKey.find(name);
    return found != byKey.end() ? found->second : nullptr;
}

void JsonFields::Field::addShape(const Shape& found) {
    if (!shape)
        shape = found;
    isIrregular |= shape->size() != found.size();
    isRagged |= *shape != found;
}

void JsonFields::Field::addLeaf(const JsonNode& leaf) {
    if (leaf.kind == Kind::Integer) {
        const auto [bits, number] = spellingOf(leaf.written);
        leaves |= bits;
        min = std::min(min, number);
        max = std::max(max, number);
    } else {
        leaves |= leaf.kind == Kind::Real     ? spelt::Real
                  : leaf.kind == Kind::Bool   ? spelt::Bool
                  : leaf.kind == Kind::String ? spelt::Text
                                              : 0;
        hasHoles |= leaf.kind == Kind::Null;
    }
}

JsonFields::Field& JsonFields::memberOf(Field& parent, std::string_view key, size_t position, int64_t line) {
    if (Field* known = parent.member(key, position))
        return *known;
    // Some of the fields are objects, and not columns.
    if (std::ssize(m_fields) > 2 * limits::tableColumns)
        throw LineError(
            ErrorKind::OverLimit, line,
            fmt::format("has keys beyond the limit of {} columns", formatCount(limits::tableColumns)));
    Field& added = m_fields.emplace_back();
    added.key = key;
    parent.members.push_back(&added);
    return *(parent.byKey[added.key] = &added);
}

void JsonFields::add(const JsonNode& row, int64_t line) {
    add(m_fields[0], row, line);
}

void JsonFields::add(Field& field, const JsonNode& value, int64_t line) {
    if (std::exchange(field.lastLine, line) == line)
        throw LineError(ErrorKind::Damaged, line,
                        fmt::format("has the key {} twice in one object", shown(field.key)));
    if (value.kind == Kind::Null)
        return;
    if (std::ssize(value.written) > limits::cellBytes && value.kind != Kind::Object)
        throw LineError(ErrorKind::OverLimit, line, "has a value over the limit of 256 MiB");
    const Kind kind = value.kind == Kind::Real ? Kind::Integer : value.kind;
    if (std::ranges::none_of(field.firsts, [&](const auto& first) { return first.first == kind; }))
        field.firsts.push_back({kind, {line, shown(value.written)}});
    if (value.kind == Kind::Object) {
        ++field.objects;
        size_t position = 0;
        for (const JsonNode* member = value.first(); member != value.next(); member = member->next())
            add(memberOf(field, member->key, position++, line), *member, line);
        return;
    }
    ++field.cells;
    if (value.kind != Kind::Array)
        return field.addLeaf(value);
    const std::optional<Shape> shape = field.isIrregular ? std::nullopt : shapeOfList(value);
    if (!shape)
        field.isIrregular = true;
    else if (shape->back() == 0)
        field.emptyRank = std::max(field.emptyRank, shape->size());
    else
        field.addShape(*shape);
    for (const JsonNode* leaf = value.first(); shape && leaf != value.next(); ++leaf)
        field.addLeaf(*leaf);
}

void JsonFields::merge(const JsonFields& block, int64_t firstLine) {
    merge(m_fields[0], block.m_fields[0], firstLine);
}

void JsonFields::merge(Field& whole, const Field& part, int64_t firstLine) {
    whole.objects += part.objects;
    whole.cells += part.cells;
    whole.leaves |= part.leaves;
    whole.min = std::min(whole.min, part.min);
    whole.max = std::max(whole.max, part.max);
    whole.emptyRank = std::max(whole.emptyRank, part.emptyRank);
    whole.hasHoles |= part.hasHoles;
    whole.isRagged |= part.isRagged;
    whole.isIrregular |= part.isIrregular;
    if (part.shape)
        whole.addShape(*part.shape);
    for (const auto& [kind, example] : part.firsts) {
        if (std::ranges::none_of(whole.firsts,
                                 [wanted = kind](const auto& first) { return first.first == wanted; }))
            whole.firsts.push_back({kind, {firstLine + example.first, example.second}});
    }
    for (size_t position = 0; const Field* member : part.members)
        merge(memberOf(whole, member->key, position++, member->lastLine), *member, firstLine);
}

JsonFields::Column JsonFields::columnOf(const Field& field, int64_t rows, int64_t longestBlock) {
    Column column;
    ColumnType& type = column.type;
    type.hasMissing = field.cells + field.objects < rows;
    const Spellings kinds = field.leaves & (spelt::Text | spelt::Bool);
    const bool hasNumbers = (field.leaves & spelt::Number) != 0;
    const std::optional<DType> dtype = hasNumbers ? (kinds == 0 ? dtypeOfNumbers(field.leaves) : std::nullopt)
                                       : kinds == spelt::Text ? DType::String
                                       : kinds == spelt::Bool ? DType::Bool
                                       : kinds == 0           ? std::optional(DType::Float64)
                                                              : std::nullopt;
    if (!dtype || field.objects > 0 || field.isIrregular || field.firsts.size() > 1 ||
        (field.shape && field.emptyRank > field.shape->size())) {
        column.isJsonText = true;
        type.dtype = DType::String;
        if (field.firsts.size() > 1) {
            const auto& [line, text] = field.firsts[0].second;
            const auto& [otherLine, otherText] = field.firsts[1].second;
            column.note = fmt::format("it is JSON text, because line {} holds {} and line {} holds {}", line,
                                      text, otherLine, otherText);
        } else if (hasNumbers && kinds == 0 && !dtype) {
            column.note = "it is JSON text, because no dtype holds all of its numbers exactly";
        }
        return column;
    }
    type.dtype = *dtype;
    if (type.dtype == DType::Int64) {
        type.min = field.min;
        type.max = field.max;
    }
    type.cellShape = field.shape.value_or(Shape(field.emptyRank, 0));
    // A few long lists among many missing ones must not fill the memory with gaps.
    const int64_t inCell = elementCount(type.cellShape);
    const bool isMostlyGaps = inCell > 1 && field.cells * 16 < rows && inCell * longestBlock > 16 * MiB;
    type.isRagged = field.isRagged || field.emptyRank > 0 || isMostlyGaps;
    type.hasMissing |= field.hasHoles && !type.isRagged;
    return column;
}

void JsonFields::settle(Field& field, const std::string& name, int64_t rows, int64_t longestBlock) {
    m_nameBytes += std::ssize(name);
    if (m_nameBytes > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the names of its columns are over the limit of 256 MiB");
    const bool isRoot = &field == &m_fields[0];
    if (field.cells == 0 && !field.members.empty()) {
        for (Field* member : field.members)
            settle(*member, isRoot ? member->key : name + "/" + member->key, rows, longestBlock);
        return;
    }
    if (isRoot && field.objects > 0 && field.cells > 0) {
        const auto& [line, text] = field.firsts[1].second;
        fail(ErrorKind::Damaged, "line {} holds {}, which is not of the kind that line {} holds: {}", line,
             text, field.firsts[0].second.first, field.firsts[0].second.second);
    }
    field.column = std::ssize(m_columns);
    m_columns.push_back(columnOf(field, rows, longestBlock));
    m_columns.back().name = isRoot ? unnamedArray : name;
}

const std::vector<JsonFields::Column>& JsonFields::settleColumns(int64_t rows, int64_t longestBlock) {
    settle(m_fields[0], {}, rows, longestBlock);
    return m_columns;
}

void JsonFields::pack(const JsonNode& value, int64_t row, std::span<ColumnPacker> packers) const {
    pack(m_fields[0], value, row, packers);
}

void JsonFields::pack(const Field& field, const JsonNode& value, int64_t row,
                      std::span<ColumnPacker> packers) const {
    if (value.kind == Kind::Null)
        return;
    if (field.column < 0) {
        if (value.kind != Kind::Object)
            failAsChanged();
        size_t position = 0;
        for (const JsonNode* member = value.first(); member != value.next(); member = member->next()) {
            const Field* known = field.member(member->key, position++);
            if (!known)
                failAsChanged();
            pack(*known, *member, row, packers);
        }
        return;
    }
    const Column& column = m_columns[field.column];
    ColumnPacker& packer = packers[field.column];
    if (packer.hasCell(row))
        failAsChanged();
    packer.beginCell(row);
    if (column.isJsonText)
        return packer.addString(value.written);
    if (column.type.isRagged) {
        const std::optional<Shape> shape = shapeOfList(value);
        const size_t rank = column.type.cellShape.size();
        if (!shape || shape->empty() || shape->size() > rank || (shape->size() < rank && shape->back() != 0))
            failAsChanged();
        for (size_t axis = 0; axis < rank; ++axis)
            packer.addLength(axis < shape->size() ? (*shape)[axis] : 0);
    } else if (!hasShape(value, column.type.cellShape)) {
        failAsChanged();
    }
    for (const JsonNode* leaf = &value; leaf != value.next(); ++leaf) {
        if (leaf->kind != Kind::Array)
            packLeaf(*leaf, column.type, packer);
    }
}

} // namespace tg::text_table
