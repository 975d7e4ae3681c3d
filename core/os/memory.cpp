#include "core/os/memory.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tg::os {

void preferHugePages(std::span<uint8_t> fresh) {
    constexpr size_t hugePage = 2 << 20;
    void* aligned = fresh.data();
    size_t room = fresh.size();
    if (room >= 2 * hugePage && std::align(hugePage, hugePage, aligned, room))
        ::madvise(aligned, room / hugePage * hugePage, MADV_HUGEPAGE);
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
