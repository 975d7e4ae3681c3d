#include "core/os/shared_library.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <dlfcn.h>
#include <sys/mman.h>

namespace tg::os {
namespace {

/// The loader gives no code for its failures, so this tries whether a library would still fit.
bool isAddressSpaceShort() {
    constexpr size_t ample = 64 * MiB;
    void* pages = ::mmap(nullptr, ample, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return true;
    ::munmap(pages, ample);
    return false;
}

} // namespace

void* SharedLibrary::find(const char* symbol) {
    if (!m_handle) {
        // Threads that race here get the same handle.
        void* handle = ::dlopen(m_fileName, RTLD_LAZY | RTLD_LOCAL);
        if (!handle && isAddressSpaceShort())
            throw std::bad_alloc();
        if (!handle)
            fail(ErrorKind::Io, "{} needs the library {}, which cannot be loaded ({})", m_purpose, m_fileName,
                 ::dlerror());
        m_handle = handle;
    }
    return ::dlsym(m_handle, symbol);
}

void* SharedLibrary::require(const char* symbol) {
    void* address = find(symbol);
    if (!address)
        fail(ErrorKind::Io, "{} needs a version of the library {} that has {}", m_purpose, m_fileName,
             symbol);
    return address;
}

} // namespace tg::os
