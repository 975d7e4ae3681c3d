#include "tests/support/records.h"

#include "core/formats/twml/containers/containers.h"

#include <algorithm>
#include <bit>

namespace tg::test::thrift {
namespace {

std::string int64Tensor(const std::vector<int64_t>& values, const std::vector<int64_t>& shape) {
    return field(15, 1) + int64List(values) + field(15, 2) + int64List(shape) + stop;
}

std::string varint(size_t number) {
    const std::string low(1, static_cast<char>(number < 128 ? number : number | 128));
    return number < 128 ? low : low + varint(number >> 7);
}

} // namespace

std::string i32(int32_t value) {
    return i64(value).substr(4);
}

std::string i64(int64_t value) {
    std::string bytes;
    for (int shift = 56; shift >= 0; shift -= 8)
        bytes += static_cast<char>(value >> shift);
    return bytes;
}

std::string real(double value) {
    return i64(std::bit_cast<int64_t>(value));
}

std::string field(char type, int id) {
    return type + i64(id).substr(6);
}

std::string int64List(const std::vector<int64_t>& values) {
    std::string bytes = '\x0a' + i32(static_cast<int32_t>(values.size()));
    for (const int64_t value : values)
        bytes += i64(value);
    return bytes;
}

std::string featureMap(int id, char type, const std::vector<std::pair<int64_t, std::string>>& entries) {
    std::string bytes = field(13, id) + '\x0a' + type + i32(static_cast<int32_t>(entries.size()));
    for (const auto& [key, value] : entries)
        bytes += i64(key) + value;
    return bytes;
}

std::string tensor(const std::vector<int64_t>& values, const std::vector<int64_t>& shape) {
    return field(12, 4) + int64Tensor(values, shape) + stop;
}

std::string sparseTensor(const std::vector<int64_t>& shape, const std::vector<int64_t>& indices,
                         const std::vector<int64_t>& values) {
    return field(12, 1) + field(15, 1) + int64List(shape) + field(12, 2) +
           int64Tensor(indices, {std::ssize(shape), std::ssize(values)}) + field(12, 3) +
           tensor(values, {std::ssize(values)}) + stop + stop;
}

std::string numbered(int64_t number) {
    return featureMap(3, 10, {{1, i64(number)}, {2 + number % 2, i64(number)}}) + stop;
}

std::string block(const std::vector<std::string>& records) {
    std::string body = "\x08\x01\x12\x01R";
    for (const std::string& record : records)
        body += '\x1a' + varint(record.size()) + record;
    std::string length = i32(static_cast<int32_t>(body.size()));
    std::ranges::reverse(length);
    return std::string(twml::blockMarker) + length + body;
}

std::string numberedBlocks(int64_t records, int64_t inBlock) {
    std::string bytes;
    for (int64_t first = 0; first < records; first += inBlock) {
        std::vector<std::string> some;
        for (int64_t number = first; number < std::min(records, first + inBlock); ++number)
            some.push_back(numbered(number));
        bytes += block(some);
    }
    return bytes;
}

} // namespace tg::test::thrift
