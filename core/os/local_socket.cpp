#include "core/os/local_socket.h"

#include "core/os/socket.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tg::os {
namespace {

/// A socket's path has little room, and this one is short wherever the folder lies.
Endpoint endpointIn(int folder, const std::string& name) {
    return endpointAt("/proc/self/fd/" + std::to_string(folder) + "/" + name);
}

Descriptor newPacketSocket() {
    return Descriptor(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

Descriptor ifOfOwnUser(Descriptor socket) {
    ucred peer{};
    socklen_t length = sizeof peer;
    const bool isOwn = ::getsockopt(socket.number(), SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
                       peer.uid == ::geteuid();
    return isOwn ? std::move(socket) : Descriptor();
}

} // namespace

Descriptor openPrivateFolder(const std::string& path) {
    ::mkdir(path.c_str(), S_IRWXU);
    Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    const bool isPrivate = ::fstat(folder.number(), &status) == 0 && status.st_uid == ::geteuid() &&
                           (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
    return isPrivate ? std::move(folder) : Descriptor();
}

std::string userNumber() {
    return std::to_string(::geteuid());
}

Descriptor lockFileIn(int folder, const std::string& name) {
    Descriptor file(
        ::openat(folder, name.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
    return ::flock(file.number(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : Descriptor();
}

Descriptor listenIn(int folder, const std::string& name) {
    removeFrom(folder, name);
    Descriptor socket = newPacketSocket();
    const Endpoint endpoint = endpointIn(folder, name);
    const auto* address = reinterpret_cast<const sockaddr*>(endpoint.address.data());
    const bool listens = ::bind(socket.number(), address, endpoint.address.size()) == 0 &&
                         ::listen(socket.number(), SOMAXCONN) == 0;
    return listens ? std::move(socket) : Descriptor();
}

void removeFrom(int folder, const std::string& name) {
    ::unlinkat(folder, name.c_str(), 0);
}

Descriptor acceptOwnUser(int listener) {
    return ifOfOwnUser(Descriptor(::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)));
}

Descriptor connectIn(int folder, const std::string& name) {
    Descriptor socket = newPacketSocket();
    return connect(socket.number(), endpointIn(folder, name)) == 0 ? ifOfOwnUser(std::move(socket))
                                                                   : Descriptor();
}

Descriptor inherited(int number) {
    return Descriptor(::fcntl(number, F_SETFD, FD_CLOEXEC) == 0 ? number : -1);
}

void waitForHangUp(int socket) {
    pollfd watched{.fd = socket, .events = POLLRDHUP};
    TEMP_FAILURE_RETRY(::poll(&watched, 1, -1));
}

void hangUp(int socket) {
    ::shutdown(socket, SHUT_RDWR);
}

} // namespace tg::os
