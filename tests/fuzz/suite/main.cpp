#include "core/base/limits.h"
#include "tests/fuzz/suite/allocations.h"

#include <QCoreApplication>
#include <gtest/gtest.h>

#include <atomic>

namespace {
std::atomic<size_t> refusedAllocation{0};
}

// Not inlined, or the compiler would take free() for the wrong partner of new.
[[gnu::noinline]] void* operator new(size_t size) {
    if (size > 128 * tg::MiB)
        refusedAllocation = size;
    else if (void* memory = std::malloc(size))
        return memory;
    throw std::bad_alloc();
}
void* operator new[](size_t size) {
    return operator new(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, size_t) noexcept {
    operator delete(memory);
}
void operator delete[](void* memory) noexcept {
    operator delete(memory);
}
void operator delete[](void* memory, size_t) noexcept {
    operator delete(memory);
}

/// What the forms of new that are not replaced allocate is freed by the delete above.
extern "C" const char* __asan_default_options() {
    return "alloc_dealloc_mismatch=0";
}

size_t tg::fuzz::takeRefusedAllocation() {
    return refusedAllocation.exchange(0);
}

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    const QCoreApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
