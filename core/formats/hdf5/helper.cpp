#include "core/formats/hdf5/helper.h"

#include "core/array/text.h"
#include "core/io/file_source.h"
#include "core/work/job.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

namespace tg::hdf5 {
namespace {

/// The helper ends itself if it loops. This is for one that is stopped, or blocked.
constexpr std::chrono::seconds patience{120};
/// Most requests end sooner, so that cancelling one seldom costs a new process.
constexpr std::chrono::milliseconds cancelInterval{50};

std::string helperPath() {
    std::error_code ignored;
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
    return (program.parent_path() / TENSORGLASS_HDF5_HELPER).lexically_normal();
}

} // namespace

Helper::Helper() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail(ErrorKind::Io, "cannot start the HDF5 helper: {}", systemReason(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
    std::string path = helperPath();
    const std::array<char*, 2> arguments{path.data(), nullptr};
    const int code = ::posix_spawn(&m_process, path.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    m_socket = ends[0];
    if (code != 0) {
        ::close(m_socket);
        fail(ErrorKind::Io, "cannot start the HDF5 helper {}: {}", inQuotes(path), systemReason(code));
    }
}

Helper::~Helper() {
    if (m_process != 0)
        end();
    ::close(m_socket);
}

wire::Reply Helper::run(const Errand& errand, const Job& job) const {
    const Channel channel(m_socket, [&](short event) {
        pollfd watched{m_socket, event, 0};
        for (int64_t round = 0; ::poll(&watched, 1, cancelInterval.count()) <= 0; ++round) {
            job.checkCancelled();
            if (round > patience / cancelInterval)
                fail(ErrorKind::Io, "the HDF5 helper has not answered for {} seconds", patience.count());
        }
    });
    channel.send(errand.request, errand.descriptor);
    while (true) {
        wire::Reply reply;
        channel.receive(reply);
        if (reply.interruption_case() == wire::Reply::INTERRUPTION_NOT_SET || reply.has_failure())
            return reply;
        channel.send(errand.answer(reply));
    }
}

void Helper::end() {
    ::kill(m_process, SIGKILL);
    while (::waitpid(m_process, &m_status, 0) < 0 && errno == EINTR) {
    }
    m_process = 0;
}

bool Helper::gotStuck() const {
    return WIFSIGNALED(m_status) && WTERMSIG(m_status) == SIGPROF;
}

Error Helper::fate() const {
    if (WIFEXITED(m_status))
        return {ErrorKind::Io, fmt::format("the HDF5 helper {} ended with status {}", inQuotes(helperPath()),
                                           WEXITSTATUS(m_status))};
    switch (WTERMSIG(m_status)) {
    case SIGPROF:
        return {ErrorKind::Damaged, "it is damaged: libhdf5 got stuck on it, and was stopped"};
    case SIGKILL:
    case SIGTERM:
        return {ErrorKind::Io, "the HDF5 helper was killed, maybe for lack of memory"};
    default:
        return {ErrorKind::Damaged,
                fmt::format("it is damaged: libhdf5 crashed on it (signal {})", WTERMSIG(m_status))};
    }
}

} // namespace tg::hdf5
