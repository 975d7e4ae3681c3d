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
#include <memory>

namespace tg::os {
namespace {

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
    ::mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
    allowOpeningFiles(); // The more of a folder's files stay open, the fewer are opened again.
    std::signal(SIGXFSZ, SIG_IGN);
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
