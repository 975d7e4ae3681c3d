#pragma once

#include "core/formats/support/window_reader.h"
#include "core/source/text_budget.h"

// Protobuf's wire format, read in place: a generated parser would load every tensor to list them.
namespace tg::onnx {

// The tag of a field, by its wire type and its number in onnx.proto.
constexpr uint32_t varint(uint32_t number) {
    return number << 3;
}
constexpr uint32_t fixed64(uint32_t number) {
    return number << 3 | 1;
}
constexpr uint32_t delimited(uint32_t number) {
    return number << 3 | 2;
}
constexpr uint32_t fixed32(uint32_t number) {
    return number << 3 | 5;
}

struct Field {
    uint32_t tag = 0;
    int64_t integer = 0; ///< Of a varint.
    /// Where its content lies in the file.
    int64_t begin = 0;
    int64_t end = 0;

    uint32_t number() const { return tag >> 3; }
    int64_t size() const { return end - begin; }
};

/// One file, for one thread.
class Wire {
public:
    Wire(const ByteSourcePtr& file, Job& job) : m_reader(file, job) {}

    /// The field that begins at `position`, whose end is not checked. Nothing if it is malformed.
    std::optional<Field> fieldAt(int64_t position);
    /// The whole file, as the message that it is.
    Field whole() const { return {.end = m_reader.source()->size(m_reader.job())}; }
    /// Throws Damaged at a field that is malformed or leaves `message`, or Truncated if that is the file.
    void forEachField(const Field& message, const std::function<void(const Field&)>& visit);

    /// Valid until the next call.
    std::string_view contentOf(const Field& field);
    std::string text(const Field& field) { return std::string(contentOf(field)); }
    /// Adds the numbers of a repeated int64, whether they are packed or not.
    void addIntegers(const Field& field, std::vector<int64_t>& numbers);
    /// Counts memory that the listing keeps. All content that is read counts too.
    void spend(size_t bytes) { m_budget.spend(bytes); }

private:
    WindowReader m_reader;
    TextBudget m_budget{"the nodes, names and lists of the ONNX model"};
};

} // namespace tg::onnx
