// Preloaded into a program, this tells another process how much of the heap is in use. Each byte that comes
// through the socket whose descriptor TENSORGLASS_HEAP_METER gives is answered with that, as a uint64.
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

void answer(int socket) {
    for (char request = 0; ::read(socket, &request, 1) == 1;) {
        const struct mallinfo2 heap = ::mallinfo2();
        const uint64_t inUse = heap.uordblks + heap.hblkhd;
        if (::write(socket, &inUse, sizeof inUse) != sizeof inUse)
            return;
    }
}

[[gnu::constructor]] void start() {
    const char* descriptor = std::getenv("TENSORGLASS_HEAP_METER");
    if (!descriptor)
        return;
    const int socket = std::stoi(descriptor);
    // The program's own children are not measured.
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    ::unsetenv("TENSORGLASS_HEAP_METER");
    ::unsetenv("LD_PRELOAD");
    std::thread(answer, socket).detach();
}

} // namespace
