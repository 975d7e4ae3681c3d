#include "core/array/bytes.h"

#include "core/os/memory.h"

namespace tg {

Bytes Bytes::allocate(int64_t size) {
    // Vectors that straddle two cache lines load at half the speed.
    constexpr size_t cacheLine = 64;
    const size_t slack = size >= 16 << 10 ? cacheLine - 1 : 0;
    const std::shared_ptr<uint8_t[]> memory = os::allocateToFill(static_cast<size_t>(size) + slack);
    uint8_t* const data = memory.get() + (-reinterpret_cast<uintptr_t>(memory.get()) & slack);
    return {memory, data, size};
}

Bytes Bytes::from(std::string text) {
    const auto owner = std::make_shared<const std::string>(std::move(text));
    return {owner, reinterpret_cast<const uint8_t*>(owner->data()), std::ssize(*owner)};
}

} // namespace tg
