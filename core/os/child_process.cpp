#include "core/os/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace tg::os {
namespace {

ProcessExit endingOf(int status) {
    if (WIFEXITED(status))
        return {ProcessExit::Kind::Exited, WEXITSTATUS(status)};
    const int signal = WTERMSIG(status);
    if (signal == SIGPROF)
        return {ProcessExit::Kind::OutOfTime, signal};
    const bool isOwnFault = signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE ||
                            signal == SIGILL || signal == SIGTRAP;
    return {isOwnFault ? ProcessExit::Kind::Crashed : ProcessExit::Kind::Killed, signal};
}

} // namespace

int ChildProcess::start(std::string program) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return errno;
    m_socket = Descriptor(ends[0]);
    const Descriptor childsEnd(ends[1]);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, childsEnd.number(), parentSocket);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
    // Libraries such as libcurl leave their sockets open across an exec.
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    // In a group of its own, or Ctrl-C would end it before this process has cancelled its work.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const std::array<char*, 2> arguments{program.data(), nullptr};
    pid_t id = 0;
    const int code = ::posix_spawn(&id, program.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    m_id = code == 0 ? id : 0;
    return code;
}

ProcessExit ChildProcess::end() {
    if (const pid_t id = std::exchange(m_id, 0); id != 0) {
        int status = 0;
        ::kill(id, SIGKILL);
        TEMP_FAILURE_RETRY(::waitpid(id, &status, 0));
        m_ending = endingOf(status);
    }
    return m_ending;
}

} // namespace tg::os
