#pragma once

#include <cstdint>
#include <memory>

namespace tg {

/// A number that is never given twice.
uint64_t newSerial();

/// Whose chunks they are. What is cached under it cannot be mistaken for the contents of another array, or of
/// the same file opened again, and is of no use once the last copy of it has gone.
class CacheOwner {
public:
    uint64_t serial() const { return m_serial; }
    /// Expires with the last copy.
    std::weak_ptr<const void> lifetime() const { return m_lifetime; }
    bool operator==(const CacheOwner& other) const { return m_serial == other.m_serial; }

private:
    uint64_t m_serial = newSerial();
    std::shared_ptr<const void> m_lifetime = std::make_shared<char>();
};

} // namespace tg
