#include "core/array/bytes.h"

#include "core/array/limits.h"

#include <sys/mman.h>

namespace tg {

Bytes Bytes::allocate(int64_t size) {
    const std::shared_ptr<uint8_t[]> memory(new uint8_t[static_cast<size_t>(size)]);
    // Filling fresh memory costs a fault for each page, so ask for huge ones. It is only advice.
    constexpr size_t hugePage = 2 * MiB;
    void* aligned = memory.get();
    auto room = static_cast<size_t>(size);
    if (size >= 4 * MiB && std::align(hugePage, hugePage, aligned, room))
        madvise(aligned, room / hugePage * hugePage, MADV_HUGEPAGE);
    return {memory, memory.get(), size};
}

Bytes Bytes::from(std::string text) {
    const auto owner = std::make_shared<const std::string>(std::move(text));
    return {owner, reinterpret_cast<const uint8_t*>(owner->data()), std::ssize(*owner)};
}

} // namespace tg
