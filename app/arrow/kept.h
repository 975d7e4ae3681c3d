#pragma once

#include <array>
#include <cstdint>
#include <memory>

// What is kept from one request for the next, so that reading on does not start over.
namespace tg::columnar {

struct Keepable {
    virtual ~Keepable() = default;
    virtual int64_t memoryBytes() const = 0;
};

/// Its owner's address, and two numbers of the owner's choice.
struct KeptKey {
    const void* owner = nullptr;
    int64_t group = 0;
    int64_t part = 0;
    auto operator<=>(const KeptKey&) const = default;
};

/// Null if it has been dropped. What is taken and not kept again, as after an error, is gone.
std::unique_ptr<Keepable> takeAnyKept(const KeptKey& key);
template <typename T> std::unique_ptr<T> takeKept(const KeptKey& key) {
    return std::unique_ptr<T>(static_cast<T*>(takeAnyKept(key).release()));
}
void keep(const KeptKey& key, std::unique_ptr<Keepable> thing);

/// Drops the oldest until the others fit. What has been kept since the last call stays, whatever its size,
/// and so does the largest thing that has been of use lately.
void trimKept(int64_t bytes);
void dropKept(const void* owner);

} // namespace tg::columnar
