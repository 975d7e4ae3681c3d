#include "core/os/tied_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace tg::os {
namespace {

bool makeSocketPair(Descriptor& ours, Descriptor& theirs) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        return false;
    ours = Descriptor(ends[0]);
    // Above the standard three, any of which may be closed here.
    theirs = Descriptor(::fcntl(Descriptor(ends[1]).number(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    return static_cast<bool>(theirs);
}

std::vector<std::string> environmentWith(const std::vector<std::string>& variables) {
    std::vector<std::string> all = variables;
    for (char** next = environ; *next; ++next) {
        const std::string_view ours(*next);
        const std::string_view name = ours.substr(0, ours.find('=') + 1);
        if (std::ranges::none_of(variables, [&](const std::string& one) { return one.starts_with(name); }))
            all.emplace_back(ours);
    }
    return all;
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (std::string& text : texts)
        pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// Runs between fork and exec, where nothing may allocate. posix_spawn cannot ask for the signal.
[[noreturn]] void becomeProgram(char** words, char** variables, int data, int errors, bool leadsGroup,
                                pid_t parent) {
    std::signal(SIGTERM, SIG_DFL);
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (::getppid() == parent && (!leadsGroup || ::setsid() >= 0) && ::dup2(data, STDIN_FILENO) >= 0 &&
        ::dup2(data, STDOUT_FILENO) >= 0 && ::dup2(errors, STDERR_FILENO) >= 0) {
        ::closefrom(STDERR_FILENO + 1);
        ::execve(words[0], words, variables);
    }
    ::_exit(127);
}

} // namespace

int TiedProcess::start(Command command) {
    Descriptor data;
    Descriptor errors;
    if (!makeSocketPair(m_socket, data) || !makeSocketPair(m_errorSocket, errors))
        return errno;
    std::vector<std::string> environment = environmentWith(command.variables);
    std::vector<char*> words = pointersTo(command.words);
    std::vector<char*> variables = pointersTo(environment);
    m_leadsGroup = !command.sharesTerminal;

    std::promise<int> started;
    std::promise<void> exited;
    std::future<int> outcome = started.get_future();
    m_exit = exited.get_future();
    // The signal comes when the thread that forked ends, so that thread lives as long as the child.
    m_parent = std::thread([&, started = std::move(started), exited = std::move(exited)]() mutable {
        const pid_t parent = ::getpid();
        const pid_t id = ::fork();
        if (id == 0)
            becomeProgram(words.data(), variables.data(), data.number(), errors.number(), m_leadsGroup,
                          parent);
        started.set_value(id > 0 ? id : -errno);
        // It is not reaped yet, so that `end` cannot signal another process that has got its number.
        if (siginfo_t ignored{}; id > 0)
            TEMP_FAILURE_RETRY(::waitid(P_PID, id, &ignored, WEXITED | WNOWAIT));
        exited.set_value();
    });
    const int id = outcome.get();
    m_id = std::max(id, 0);
    return id > 0 ? 0 : -id;
}

void TiedProcess::wait(bool wantsErrors, bool wantsRoom, std::chrono::milliseconds within) const {
    std::array watched{
        pollfd{.fd = socket(), .events = static_cast<short>(POLLIN | (wantsRoom ? POLLOUT : 0))},
        pollfd{.fd = wantsErrors ? errorSocket() : -1, .events = POLLIN}};
    ::poll(watched.data(), watched.size(), static_cast<int>(within.count()));
}

void TiedProcess::end() {
    const pid_t id = std::exchange(m_id, 0);
    const auto send = [&](int signal) {
        if (!m_leadsGroup || ::kill(-id, signal) != 0)
            ::kill(id, signal);
    };
    if (id != 0) {
        send(SIGTERM);
        if (m_exit.wait_for(std::chrono::milliseconds(500)) != std::future_status::ready)
            send(SIGKILL);
    }
    if (m_parent.joinable())
        m_parent.join();
    if (id != 0)
        TEMP_FAILURE_RETRY(::waitpid(id, nullptr, 0));
}

bool isInForeground() {
    const Descriptor terminal(::open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY));
    return terminal && ::tcgetpgrp(terminal.number()) == ::getpgrp();
}

} // namespace tg::os
