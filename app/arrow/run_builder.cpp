#include "app/arrow/run_builder.h"

#include <arrow/util/decimal.h>

namespace tg::columnar {
namespace {

[[noreturn]] void failTooLarge() {
    fail(ErrorKind::OverLimit, "its rows are over the limit of 2 GiB for one chunk");
}

std::string decimalText(std::string_view bigEndian, int64_t scale) {
    std::string digits;
    if (!bigEndian.empty() && bigEndian.size() <= sizeof(int64_t)) {
        uint64_t bits = static_cast<int8_t>(bigEndian[0]) < 0 ? UINT64_MAX : 0;
        for (const char byte : bigEndian)
            bits = bits << 8 | static_cast<uint8_t>(byte);
        digits = std::to_string(static_cast<int64_t>(bits));
    } else {
        digits = checked(arrow::Decimal256::FromBigEndian(reinterpret_cast<const uint8_t*>(bigEndian.data()),
                                                          static_cast<int32_t>(bigEndian.size())))
                     .ToIntegerString();
    }
    if (scale <= 0)
        return digits == "0" ? digits : digits.append(-scale, '0');
    const int64_t sign = digits[0] == '-' ? 1 : 0;
    digits.insert(sign, std::max<int64_t>(0, scale + 1 + sign - std::ssize(digits)), '0');
    return digits.insert(digits.size() - scale, 1, '.');
}

std::string uuidText(std::string_view bytes) {
    std::string text;
    for (size_t i = 0; i < bytes.size(); ++i)
        text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                            static_cast<uint8_t>(bytes[i]));
    return text;
}

template <typename From, typename To> void convert(const void* stored, int64_t count, char* out) {
    for (int64_t i = 0; i < count; ++i) {
        From value;
        std::memcpy(&value, static_cast<const char*>(stored) + i * sizeof value, sizeof value);
        const auto converted = static_cast<To>(value);
        std::memcpy(out + i * sizeof converted, &converted, sizeof converted);
    }
}

} // namespace

RunBuilder::RunBuilder(const Column& column, bool skipsValues)
    : m_column(column), m_itemSize(dtypeSize(column.dtype)), m_skipsValues(skipsValues) {
    m_run.levels.resize(column.lengths.size() + 1);
}

void RunBuilder::addList(int64_t level, bool isPresent, int64_t itemsPending) {
    m_run.levels[level].offsets.push_back(count(level + 1) + itemsPending);
    mark(level, isPresent, 1);
}

void RunBuilder::mark(int64_t level, bool isPresent, int64_t slots) {
    Run::Level& own = m_run.levels[level];
    if (slots > limits::chunkBytes - own.count)
        failTooLarge();
    if (slots > 0 && (!isPresent || !own.validity.empty())) {
        own.validity.resize(own.count, 1);
        own.validity.resize(own.count + slots, isPresent ? 1 : 0);
    }
    own.count += slots;
}

char* RunBuilder::grow(int64_t bytes) {
    const int64_t size = std::ssize(m_run.values);
    if (bytes > limits::chunkBytes - size)
        failTooLarge();
    m_run.values.resize(size + bytes);
    return m_run.values.data() + size;
}

void RunBuilder::addNumbers(const void* stored, int64_t number, int64_t width) {
    if (m_skipsValues || number == 0)
        return;
    if (m_column.meaning == Meaning::Decimal) {
        for (const char* next = static_cast<const char*>(stored); number-- > 0; next += width)
            addBytes(std::string(std::reverse_iterator(next + width), std::reverse_iterator(next)));
        return;
    }
    char* out = grow(number * m_itemSize);
    if (m_column.dtype == DType::Bool && width == 1)
        convert<uint8_t, bool>(stored, number, out);
    else if (width == m_itemSize)
        std::memcpy(out, stored, number * width);
    else if (width == 4 && m_itemSize == 1)
        convert<int32_t, int8_t>(stored, number, out);
    else if (width == 4 && m_itemSize == 2)
        convert<int32_t, int16_t>(stored, number, out);
    else if (width == 4 && m_itemSize == 8)
        convert<int32_t, int64_t>(stored, number, out);
    else if (width == 8 && m_itemSize == 4)
        convert<int64_t, int32_t>(stored, number, out);
    else
        failDamaged("its values are not stored as their type must be");
}

void RunBuilder::addString(std::string_view text) {
    if (std::ssize(text) > limits::cellBytes)
        fail(ErrorKind::OverLimit, "a cell of {} bytes is over the limit of 256 MiB", text.size());
    m_run.levels.back().offsets.push_back(std::ssize(m_run.values));
    text.copy(grow(std::ssize(text)), text.size());
}

void RunBuilder::addBytes(std::string_view stored) {
    if (m_skipsValues)
        return;
    if (m_itemSize > 0)
        addNumbers(stored.data(), 1, std::ssize(stored));
    else if (m_column.meaning == Meaning::Decimal)
        addString(decimalText(stored, m_column.scale));
    else if (m_column.meaning == Meaning::Uuid)
        addString(uuidText(stored));
    else
        addString(stored);
}

void RunBuilder::addFrom(const Run& other, int64_t slot) {
    if (m_skipsValues)
        return;
    if (m_itemSize > 0)
        std::memcpy(grow(m_itemSize), other.values.data() + slot * m_itemSize, m_itemSize);
    else
        addString(other.stringAt(slot));
}

void RunBuilder::addBlanks(int64_t number) {
    if (m_skipsValues)
        return;
    if (std::vector<int64_t>& offsets = m_run.levels.back().offsets; m_itemSize == 0)
        offsets.insert(offsets.end(), number, std::ssize(m_run.values));
    else
        grow(number * m_itemSize);
}

Run RunBuilder::finish() {
    for (int64_t level = 0; level < depth(); ++level)
        m_run.levels[level].offsets.push_back(count(level + 1));
    if (m_itemSize == 0 && !m_skipsValues)
        m_run.levels.back().offsets.push_back(std::ssize(m_run.values));
    return std::move(m_run);
}

} // namespace tg::columnar
