#include "core/os/sealed_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace tg::os {
namespace {

constexpr int lastingSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE;

} // namespace

Descriptor sealedMemoryOf(std::string_view bytes) {
    Descriptor file(::memfd_create("tensorglass", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    for (size_t done = 0; done < bytes.size();) {
        const int64_t count = writeAt(file.number(), static_cast<int64_t>(done), bytes.substr(done));
        if (count <= 0)
            return Descriptor();
        done += count;
    }
    return ::fcntl(file.number(), F_ADD_SEALS, lastingSeals) == 0 ? std::move(file) : Descriptor();
}

bool isSealed(int descriptor) {
    const int seals = ::fcntl(descriptor, F_GET_SEALS);
    return seals >= 0 && (seals & lastingSeals) == lastingSeals;
}

} // namespace tg::os
