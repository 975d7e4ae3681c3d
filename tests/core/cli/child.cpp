#include "tests/core/cli/child.h"

#include "core/base/error.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace tg::test {

namespace fs = std::filesystem;

Child::Child(const std::function<void()>& work) : m_id(fork()) {
    if (m_id < 0)
        throw std::runtime_error("cannot fork");
    if (m_id > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(60); // It outlasts an exec, and ends a hang.
    limit(RLIMIT_CORE, 0);
    for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM})
        std::signal(signal, SIG_DFL);
    dup2(creat(m_streams.path("out").c_str(), 0600), STDOUT_FILENO);
    dup2(creat(m_streams.path("err").c_str(), 0600), STDERR_FILENO);
    const auto result = capture(work);
    if (!result) {
        limit(RLIMIT_FSIZE, RLIM_INFINITY);
        std::fputs(result.error().what(), stderr);
    }
    _exit(result ? 0 : 2);
}

Child::Child(const Words& arguments, const std::function<void()>& prepare)
    : Child([&] {
          const std::string path = program("tensorglass-cli");
          std::vector<const char*> words{path.c_str()};
          for (const std::string& argument : arguments)
              words.push_back(argument.c_str());
          words.push_back(nullptr);
          if (prepare)
              prepare();
          execv(path.c_str(), const_cast<char**>(words.data()));
          _exit(126);
      }) {}

Child::~Child() {
    if (m_id > 0) {
        send(SIGKILL);
        waitpid(m_id, nullptr, 0);
    }
}

bool Child::beginsToWriteIn(const std::string& folder) const {
    const std::string prefix = fs::canonical(folder) / "";
    for (siginfo_t ended{}; ended.si_pid == 0; waitid(P_PID, m_id, &ended, WEXITED | WNOHANG | WNOWAIT)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        std::error_code error;
        for (fs::directory_iterator file(fmt::format("/proc/{}/fd", m_id), error);
             !error && file != end(file); file.increment(error)) {
            if (std::error_code gone; fs::read_symlink(*file, gone).string().starts_with(prefix) &&
                                      fs::file_size(*file, gone) > 0 && !gone)
                return true;
        }
    }
    return false;
}

void Child::send(int signal) const {
    kill(m_id, signal);
}

Outcome Child::outcome() {
    int status = 0;
    waitpid(std::exchange(m_id, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), readFile(m_streams.path("out")),
            readFile(m_streams.path("err"))};
}

void limit(decltype(RLIMIT_AS) resource, rlim_t most) {
    rlimit bounds{};
    getrlimit(resource, &bounds);
    bounds.rlim_cur = std::min(most, bounds.rlim_max);
    setrlimit(resource, &bounds);
}

void heedPermissions() {
    for (const int capability : {CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH})
        prctl(PR_CAPBSET_DROP, capability); // Or an exec would give it back.
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> sets{};
    syscall(SYS_capget, &header, sets.data());
    for (uint32_t* set : {&sets[0].effective, &sets[0].permitted, &sets[0].inheritable})
        *set &= ~(CAP_TO_MASK(CAP_DAC_OVERRIDE) | CAP_TO_MASK(CAP_DAC_READ_SEARCH));
    syscall(SYS_capset, &header, sets.data());
}

std::map<std::string, std::string> contentsOf(const std::string& folder) {
    std::map<std::string, std::string> contents;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        std::string& bytes = contents[entry.path().lexically_relative(folder)] = "/";
        if (std::ifstream file(entry.path()); !entry.is_directory())
            bytes.assign(std::istreambuf_iterator<char>(file), {});
    }
    return contents;
}

} // namespace tg::test
