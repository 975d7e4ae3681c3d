#pragma once

#include "core/base/error.h"

#include <cstring>
#include <optional>

namespace tg::columnar {

/// A table in a FlatBuffer, as the headers of Arrow IPC are. Fields go by their numbers in its schema.
class FlatTable {
public:
    static FlatTable root(std::string_view buffer) { return {buffer, load<uint32_t>(buffer, 0)}; }

    template <typename T> static T load(std::string_view bytes, int64_t at) {
        T value{};
        std::memcpy(&value, cut(bytes, at, sizeof value).data(), sizeof value);
        return value;
    }

    /// 0 if it is absent.
    template <typename T> T number(int field) const {
        const int64_t at = placeOf(field);
        return at == 0 ? T{} : load<T>(m_buffer, at);
    }
    std::optional<FlatTable> table(int field) const {
        const int64_t at = placeOf(field);
        return at == 0 ? std::nullopt : std::optional(FlatTable(m_buffer, follow(at)));
    }
    /// The bytes of a string, or of a vector of numbers or structs.
    std::string_view items(int field, int64_t itemSize = 1) const {
        const int64_t at = placeOf(field);
        return at == 0 ? "" : cut(m_buffer, follow(at) + 4, load<uint32_t>(m_buffer, follow(at)) * itemSize);
    }
    std::vector<FlatTable> tables(int field) const {
        const std::string_view links = items(field, 4);
        std::vector<FlatTable> all;
        for (size_t at = 0; at < links.size(); at += 4)
            all.push_back({m_buffer, follow(links.data() + at - m_buffer.data())});
        return all;
    }

private:
    FlatTable(std::string_view buffer, int64_t at) : m_buffer(buffer), m_at(at) {}

    static std::string_view cut(std::string_view bytes, int64_t at, int64_t size) {
        if (at < 0 || size > std::ssize(bytes) - at)
            fail(ErrorKind::Damaged, "it is damaged: a header points outside itself");
        return bytes.substr(at, size);
    }
    int64_t follow(int64_t at) const { return at + load<uint32_t>(m_buffer, at); }
    int64_t placeOf(int field) const {
        const int64_t layout = m_at - load<int32_t>(m_buffer, m_at);
        const int entry = 4 + 2 * field;
        const int offset =
            entry < load<uint16_t>(m_buffer, layout) ? load<uint16_t>(m_buffer, layout + entry) : 0;
        return offset == 0 ? 0 : m_at + offset;
    }

    std::string_view m_buffer;
    int64_t m_at;
};

/// The fields of Arrow's Message table, and the kinds of its header.
namespace message {
enum Field { Version, HeaderKind, Header, BodyLength, Metadata };
enum Kind : uint8_t { Schema = 1, DictionaryBatch, RecordBatch };
} // namespace message

} // namespace tg::columnar
