#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tg {

/// A run of bytes that keeps its memory alive, whoever allocated it. Copies share that memory.
class Bytes {
public:
    Bytes() = default;
    /// Borrows `data`, which stays valid while `owner` lives.
    Bytes(std::shared_ptr<const void> owner, const uint8_t* data, int64_t size)
        : m_owner(std::move(owner)), m_data(data), m_size(size) {}

    /// Uninitialised, to be filled through `writable`.
    static Bytes allocate(int64_t size);
    static Bytes from(std::string text);

    const uint8_t* data() const { return m_data; }
    int64_t size() const { return m_size; }
    std::string_view text() const {
        return {reinterpret_cast<const char*>(m_data), static_cast<size_t>(m_size)};
    }
    Bytes part(int64_t offset, int64_t size) const { return {m_owner, m_data + offset, size}; }
    /// Only for whoever allocated these bytes, before sharing them.
    std::span<uint8_t> writable() { return {const_cast<uint8_t*>(m_data), static_cast<size_t>(m_size)}; }

private:
    std::shared_ptr<const void> m_owner;
    const uint8_t* m_data = nullptr;
    int64_t m_size = 0;
};

} // namespace tg
