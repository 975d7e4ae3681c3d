#include "core/os/memory.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tg::os {

std::shared_ptr<uint8_t[]> allocateToFill(size_t size) {
    constexpr size_t hugePage = 2 << 20;
    std::unique_ptr<uint8_t[]> memory(new uint8_t[size]);
    void* aligned = memory.get();
    if (size < 2 * hugePage || !std::align(hugePage, hugePage, aligned, size))
        return memory;
    const size_t length = size / hugePage * hugePage;
    ::madvise(aligned, length, MADV_HUGEPAGE);
    // The advice would outlast the block, and the kernel would fill each hole that malloc gave back there.
    return {memory.release(), [aligned, length](const uint8_t* block) {
                ::madvise(aligned, length, MADV_NOHUGEPAGE);
                delete[] block;
            }};
}

std::shared_ptr<const uint8_t> mapReadOnly(int descriptor, int64_t offset, int64_t size) {
    const int64_t lead = offset % ::sysconf(_SC_PAGESIZE);
    const size_t length = lead + size;
    void* pages = ::mmap(nullptr, length, PROT_READ, MAP_SHARED, descriptor, offset - lead);
    if (pages == MAP_FAILED)
        return nullptr;
    return {std::shared_ptr<void>(pages, [length](void* start) { ::munmap(start, length); }),
            static_cast<const uint8_t*>(pages) + lead};
}

} // namespace tg::os
