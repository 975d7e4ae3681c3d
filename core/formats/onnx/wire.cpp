#include "core/formats/onnx/wire.h"

#include "core/formats/support/cut_short.h"

#include <google/protobuf/io/coded_stream.h>

namespace tg::onnx {
namespace {

google::protobuf::io::CodedInputStream streamOf(std::string_view bytes) {
    return google::protobuf::io::CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                  static_cast<int>(bytes.size()));
}

} // namespace

std::optional<Field> Wire::fieldAt(int64_t position) {
    constexpr int64_t longestTagAndVarint = 15;
    auto in = streamOf(m_reader.peek(position, longestTagAndVarint));
    Field field{.tag = in.ReadTag()};
    field.begin = position + in.CurrentPosition();
    const uint32_t number = field.number();
    if (number == 0)
        return std::nullopt;
    if (field.tag == fixed32(number) || field.tag == fixed64(number)) {
        field.end = field.begin + (field.tag == fixed32(number) ? 4 : 8);
        return field;
    }
    uint64_t value = 0;
    if (!in.ReadVarint64(&value))
        return std::nullopt;
    field.end = position + in.CurrentPosition();
    if (field.tag == varint(number)) {
        field.integer = static_cast<int64_t>(value);
        return field;
    }
    if (field.tag != delimited(number) || value > static_cast<uint64_t>(INT64_MAX - field.end))
        return std::nullopt;
    field.begin = field.end;
    field.end += static_cast<int64_t>(value);
    return field;
}

void Wire::forEachField(const Field& message, const std::function<void(const Field&)>& visit) {
    for (int64_t position = message.begin; position < message.end;) {
        const std::optional<Field> field = fieldAt(position);
        if (field && message.begin == 0)
            requireFileSize(*m_reader.source(), field->end);
        if (!field || field->end > message.end)
            fail(ErrorKind::Damaged, "the ONNX file is damaged: the field at offset {} {}", position,
                 field ? "is longer than its message" : "is malformed");
        visit(*field);
        position = field->end;
    }
}

std::string_view Wire::contentOf(const Field& field) {
    spend(field.size());
    return m_reader.read(field.begin, field.size(), "a field of the ONNX model");
}

void Wire::addIntegers(const Field& field, std::vector<int64_t>& numbers) {
    const std::string_view bytes = contentOf(field);
    for (auto in = streamOf(bytes); in.CurrentPosition() < std::ssize(bytes);) {
        uint64_t value = 0;
        if (!in.ReadVarint64(&value))
            fail(ErrorKind::Damaged, "the ONNX file is damaged: the numbers at offset {} are malformed",
                 field.begin);
        spend(0);
        numbers.push_back(static_cast<int64_t>(value));
    }
}

} // namespace tg::onnx
