#include "core/formats/pickle/values/numpy_types.h"

#include <charconv>

namespace tg::pickle {
namespace {

/// The positions in a dtype's state.
enum TypeState { ByteOrder = 1, SubArray, Names, Fields, ItemSize, Flags = 7, Metadata };

const Value& stateOf(const Value& dtype, TypeState part) {
    return dtype.at(Value::State).at(part);
}

PythonLiteral textLiteral(std::string text) {
    return {PythonLiteral::Kind::String, std::move(text)};
}

PythonLiteral pairOf(PythonLiteral first, PythonLiteral second) {
    PythonLiteral pair{PythonLiteral::Kind::Sequence};
    pair.items.push_back(std::move(first));
    pair.items.push_back(std::move(second));
    return pair;
}

/// As in `dtype.descr`.
PythonLiteral literalOfType(const Value& dtype, int depth, int64_t& fieldsLeft) {
    if (depth > limits::nesting / 4 || --fieldsLeft < 0)
        fail(ErrorKind::OverLimit, "its records have too many fields, or nest too deeply");
    PythonLiteral list{PythonLiteral::Kind::Sequence};
    if (const Value& repeated = stateOf(dtype, SubArray); repeated.isSequence()) {
        for (const int64_t length : repeated.at(1).asShape("shape"))
            list.items.push_back({PythonLiteral::Kind::Integer, {}, length});
        return pairOf(literalOfType(repeated.at(0), depth + 1, fieldsLeft), std::move(list));
    }
    if (!isRecord(dtype))
        return textLiteral(descrOf(dtype));
    int64_t end = 0;
    const auto padTo = [&](int64_t offset) {
        if (offset < end)
            fail(ErrorKind::Unsupported,
                 "records whose fields overlap or are out of order are not supported");
        if (offset > end)
            list.items.push_back(pairOf(textLiteral(""), textLiteral(fmt::format("|V{}", offset - end))));
    };
    for (const RecordField& field : fieldsOf(dtype)) {
        padTo(field.offset);
        fieldsLeft -= std::ssize(field.name) / 64;
        list.items.push_back(
            pairOf(textLiteral(std::string(field.name)), literalOfType(*field.dtype, depth + 1, fieldsLeft)));
        end = checkedAdd(field.offset, itemSizeOf(*field.dtype));
    }
    padTo(itemSizeOf(dtype));
    return list;
}

} // namespace

std::string descrOf(const Value& dtype) {
    std::string descr = fmt::format("{:.1}{:.40}", stateOf(dtype, ByteOrder).text, dtype.argument(0).text);
    if (const Value& time = stateOf(dtype, Metadata).at(1); time.isSequence()) {
        const std::string_view unit =
            (time.at(0).isEncodedBytes() ? time.at(0).argument(0) : time.at(0)).text;
        if (const int64_t multiple = time.at(1).number; unit != "generic")
            descr += fmt::format("[{}{:.8}]", multiple == 1 ? "" : std::to_string(multiple), unit);
    }
    return descr;
}

int64_t itemSizeOf(const Value& dtype) {
    if (const Value& stated = stateOf(dtype, ItemSize); stated.is(Value::Kind::Integer) && stated.number >= 0)
        return stated.number;
    const std::string_view code = dtype.argument(0).text;
    uint16_t size = 0;
    if (code.size() < 2 ||
        std::from_chars(code.data() + 1, code.data() + code.size(), size).ec != std::errc())
        fail(ErrorKind::Unsupported, "an array has a dtype whose size is not stated");
    return size;
}

bool hasObjects(const Value& dtype) {
    return (stateOf(dtype, Flags).number & 1) != 0 || dtype.called().ends_with("_to_stringdtype_kwargs");
}

bool isRecord(const Value& dtype) {
    return stateOf(dtype, Names).isSequence();
}

std::vector<RecordField> fieldsOf(const Value& dtype) {
    const Value& described = stateOf(dtype, Fields);
    if (std::ssize(described.items) > 4 * limits::tableColumns ||
        stateOf(dtype, Names).items.size() > described.items.size())
        fail(ErrorKind::OverLimit, "its records have too many fields");
    std::unordered_map<std::string_view, const Value*> byName;
    for (size_t i = 0; i < described.items.size(); i += 2)
        byName[described.at(i).text] = &described.at(i + 1);
    std::vector<RecordField> fields;
    for (const Value* name : stateOf(dtype, Names).items) {
        const auto field = byName.find(name->text);
        if (field == byName.end())
            fail(ErrorKind::Damaged, "the dtype is damaged: a field is named, but not described");
        fields.push_back({name->text, &field->second->at(0), field->second->at(1).asCount("field offset")});
    }
    return fields;
}

ItemLayout recordLayoutOf(const Value& dtype, int64_t& fieldsLeft) {
    ItemLayout layout = parseItemLayout(literalOfType(dtype, 0, fieldsLeft));
    if (layout.size != itemSizeOf(dtype))
        fail(ErrorKind::Unsupported, "its records have a field of a type that is not supported");
    return layout;
}

} // namespace tg::pickle
