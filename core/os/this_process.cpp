#include "core/os/this_process.h"

#include "core/os/socket.h"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

namespace tg::os {
namespace {

constexpr int trimThreshold = 32 << 20;

/// malloc spreads the threads over this many heaps.
int arenaCount() {
    return static_cast<int>(std::thread::hardware_concurrency()) + 14;
}

void limit(decltype(RLIMIT_DATA) resource, rlim_t most) {
    rlimit bounds{};
    ::getrlimit(resource, &bounds);
    bounds.rlim_cur = std::min(most, bounds.rlim_max);
    ::setrlimit(resource, &bounds);
}

} // namespace

std::string programPath() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

bool isTypedAtPrompt() {
    return ::tcgetpgrp(STDIN_FILENO) >= 0 && ::getpgrp() == ::getpid() && ::getsid(0) != ::getpid();
}

std::optional<int64_t> readStandardInput(std::span<std::byte> out, std::chrono::milliseconds within) {
    if (!becomesReady(STDIN_FILENO, Direction::Receiving, within))
        return std::nullopt;
    return TEMP_FAILURE_RETRY(::read(STDIN_FILENO, out.data(), out.size()));
}

bool isStandardErrorATerminal() {
    return ::isatty(STDERR_FILENO) != 0;
}

bool withUtf8Locale(const std::function<void()>& work) {
    static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    if (!utf8)
        return false;
    const std::shared_ptr<void> restoreLocale(nullptr,
                                              [users = ::uselocale(utf8)](void*) { ::uselocale(users); });
    work();
    return true;
}

void configureProcess() {
#ifdef __GLIBC__
    // Otherwise malloc hands each chunk's memory back to the system, and faults it in again for the next.
    ::mallopt(M_MMAP_THRESHOLD, 16 << 20);
    ::mallopt(M_TRIM_THRESHOLD, trimThreshold);
    ::mallopt(M_ARENA_MAX, arenaCount());
#endif
    allowOpeningFiles(); // The more of a folder's files stay open, the fewer are opened again.
    std::signal(SIGXFSZ, SIG_IGN);
}

void releaseFreeHeap() {
#ifdef __GLIBC__
    // malloc_trim spares the free end of each arena but the first, which only a large free() there gives
    // back. New threads take the arenas that have none, and then all in turn.
    ::mallopt(M_TRIM_THRESHOLD, 0);
    const std::shared_ptr<void> restore(nullptr, [](void*) { ::mallopt(M_TRIM_THRESHOLD, trimThreshold); });
    std::shared_mutex end;
    std::vector<std::jthread> visitors;
    const std::unique_lock untilAllHaveStarted(end);
    for (int count = 0; count < 2 * arenaCount(); ++count) {
        std::promise<void> visit;
        const std::future<void> visited = visit.get_future();
        visitors.emplace_back([&end, done = std::move(visit)]() mutable {
            void* volatile block = std::malloc(128 << 10);
            std::free(block);
            done.set_value();
            const std::shared_lock keepsItsArena(end);
        });
        visited.wait();
    }
    ::malloc_trim(0);
#endif
}

void forgetVariable(const char* name) {
    ::unsetenv(name);
}

void allowOpeningFiles() {
    limit(RLIMIT_NOFILE, RLIM_INFINITY);
}

void forbidOpeningFiles() {
    limit(RLIMIT_NOFILE, 0);
}

void forbidCoreDump() {
    limit(RLIMIT_CORE, 0);
}

void limitMemory(int64_t bytes) {
    limit(RLIMIT_DATA, bytes);
}

void limitProcessorTime(std::chrono::seconds time) {
    const itimerval timer{.it_value = {.tv_sec = time.count()}};
    ::setitimer(ITIMER_PROF, &timer, nullptr);
}

} // namespace tg::os
