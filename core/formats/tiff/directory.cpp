#include "core/formats/tiff/directory.h"

#include "core/array/shape.h"
#include "core/base/error.h"

namespace tg::tiff {
namespace {

enum FieldType { Ascii = 2, Rational = 5, SignedRational = 10, Float = 11, Double = 12 };

/// 0 for an unknown type.
int64_t sizeOfType(uint16_t type) {
    constexpr std::array sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type < sizes.size() ? sizes[type] : 0;
}

/// One beyond int64 becomes its largest, which no check of a size or an offset lets pass.
int64_t unsignedAt(std::string_view bytes, size_t at, int64_t size, std::endian order) {
    switch (size) {
    case 1:
        return static_cast<uint8_t>(bytes[at]);
    case 2:
        return numberAt<uint16_t>(bytes, at, order);
    case 4:
        return numberAt<uint32_t>(bytes, at, order);
    default:
        return static_cast<int64_t>(std::min<uint64_t>(numberAt<uint64_t>(bytes, at, order), INT64_MAX));
    }
}

} // namespace

Field Directory::operator[](Tag tag) const {
    const auto found = std::ranges::find(fields, tag, &Field::tag);
    return found != fields.end() ? *found : Field{tag};
}

int64_t DirectoryReader::offsetAt(std::string_view bytes, size_t at) const {
    return unsignedAt(bytes, at, m_file.isBig ? 8 : 4, m_file.order);
}

int64_t DirectoryReader::firstOffset() {
    const int64_t size = m_file.isBig ? 8 : 4;
    return offsetAt(m_window.read(size, size, "the TIFF header"), 0);
}

Directory DirectoryReader::directoryAt(int64_t offset) {
    constexpr int64_t mostFields = 4096;
    constexpr std::string_view what = "a page's directory";
    const int64_t countBytes = m_file.isBig ? 8 : 2;
    const int64_t offsetBytes = m_file.isBig ? 8 : 4;
    const int64_t fieldBytes = 4 + 2 * offsetBytes;
    const int64_t count = unsignedAt(m_window.read(offset, countBytes, what), 0, countBytes, m_file.order);
    if (count > mostFields || offset < 2 * offsetBytes)
        fail(ErrorKind::Damaged, "the file is damaged: there is no page's directory at offset {}", offset);
    const std::string_view bytes = m_window.read(offset + countBytes, count * fieldBytes + offsetBytes, what);
    Directory directory{{}, offsetAt(bytes, count * fieldBytes), countBytes + std::ssize(bytes)};
    directory.fields.reserve(count);
    for (int64_t at = 0; at < count * fieldBytes; at += fieldBytes) {
        Field field{Tag{numberAt<uint16_t>(bytes, at, m_file.order)},
                    numberAt<uint16_t>(bytes, at + 2, m_file.order), offsetAt(bytes, at + 4)};
        bytes.copy(field.contents.data(), offsetBytes, at + 4 + offsetBytes);
        directory.fields.push_back(field);
    }
    return directory;
}

std::string_view DirectoryReader::valuesOf(const Field& field, int64_t first, int64_t count) {
    const int64_t size = sizeOfType(field.type);
    if (size == 0)
        fail(ErrorKind::Damaged, "it is damaged: tag {} has the unknown type {}", static_cast<int>(field.tag),
             field.type);
    if (count > field.count - first)
        fail(ErrorKind::Damaged, "it is damaged: tag {} has {} values, and needs {}",
             static_cast<int>(field.tag), field.count, first + count);
    const std::string_view contents(field.contents.data(), field.contents.size());
    if (checkedMultiply(field.count, size) <= (m_file.isBig ? 8 : 4))
        return contents.substr(first * size, count * size);
    return m_window.read(checkedAdd(offsetAt(contents, 0), first * size), count * size,
                         "a tag's list of values");
}

std::vector<int64_t> DirectoryReader::integers(const Field& field, int64_t first, int64_t count) {
    if (field.type == Ascii || field.type == Rational ||
        (field.type >= SignedRational && field.type <= Double))
        fail(ErrorKind::Damaged, "it is damaged: tag {} holds no integers", static_cast<int>(field.tag));
    const std::string_view values = valuesOf(field, first, count);
    const int64_t size = sizeOfType(field.type);
    std::vector<int64_t> numbers(count);
    for (int64_t i = 0; i < count; ++i)
        numbers[i] = unsignedAt(values, i * size, size, m_file.order);
    return numbers;
}

int64_t DirectoryReader::integer(const Field& field, int64_t ifAbsent) {
    return field.count > 0 ? integers(field, 0, 1)[0] : ifAbsent;
}

std::vector<double> DirectoryReader::reals(const Field& field, int64_t most) {
    std::vector<double> numbers(std::min(field.count, most));
    const std::string_view values = numbers.empty() ? "" : valuesOf(field, 0, std::ssize(numbers));
    const std::endian order = m_file.order;
    for (size_t at = 0; double& number : numbers) {
        const int64_t size = sizeOfType(field.type);
        if (field.type == Rational || field.type == SignedRational) {
            const double divisor = numberAt<uint32_t>(values, at + 4, order);
            number = divisor == 0 ? 0 : numberAt<uint32_t>(values, at, order) / divisor;
        } else if (field.type == Float || field.type == Double) {
            number = field.type == Float ? numberAt<float>(values, at, order)
                                         : numberAt<double>(values, at, order);
        } else {
            number = static_cast<double>(unsignedAt(values, at, size, order));
        }
        at += size;
    }
    return numbers;
}

std::string DirectoryReader::bytes(const Field& field) {
    return std::string(field.count > 0 ? valuesOf(field, 0, field.count) : "");
}

std::string DirectoryReader::text(const Field& field) {
    std::string all = field.type == Ascii ? bytes(field) : "";
    all.erase(all.find_last_not_of(std::string_view(" \t\r\n\0", 5)) + 1);
    return all;
}

} // namespace tg::tiff
