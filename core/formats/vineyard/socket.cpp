#include "core/formats/vineyard/socket.h"

#include "core/array/error.h"
#include "core/array/text.h"
#include "core/io/file_source.h"
#include "core/work/job.h"

#include <QDeadlineTimer>

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace tg::vineyard {
namespace {

constexpr std::chrono::milliseconds cancelInterval{10};

[[noreturn]] void failToConnect(int code) {
    if (code == ENOENT || code == ECONNREFUSED)
        fail(ErrorKind::Io, "no Vineyard server is listening there ({})", systemReason(code));
    fail(ErrorKind::Io, "cannot connect to the server: {}", systemReason(code));
}

Descriptor newSocket(int family) {
    return Descriptor(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

} // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(m_number, other.m_number);
    return *this;
}

Descriptor::~Descriptor() {
    if (m_number >= 0)
        ::close(m_number);
}

Socket::Socket(const Address& address, std::chrono::seconds patience, const Job& job) : m_patience(patience) {
    job.checkCancelled();
    if (address.isIpc())
        connectToPath(address.path, job);
    else
        connectToHost(address, job);
}

void Socket::connectToPath(const std::string& path, const Job& job) {
    sockaddr_un target{.sun_family = AF_UNIX};
    if (path.size() >= sizeof target.sun_path)
        fail(ErrorKind::OverLimit, "a socket's path is limited to {} bytes", sizeof target.sun_path - 1);
    path.copy(target.sun_path, path.size());
    m_descriptor = newSocket(AF_UNIX);
    if (m_descriptor.number() < 0)
        failToConnect(errno);
    const QDeadlineTimer deadline(m_patience);
    while (::connect(m_descriptor.number(), reinterpret_cast<sockaddr*>(&target), sizeof target) != 0) {
        if (errno != EAGAIN) // The server's queue is full, which cannot be polled for.
            failToConnect(errno);
        if (deadline.hasExpired())
            failToConnect(ETIMEDOUT);
        job.checkCancelled();
        std::this_thread::sleep_for(cancelInterval);
    }
}

void Socket::connectToHost(const Address& address, const Job& job) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int code =
            getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found))
        fail(ErrorKind::Io, "cannot find the host {}: {}", inQuotes(address.host), gai_strerror(code));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

    int code = 0;
    for (const addrinfo* next = found; next; next = next->ai_next) {
        m_descriptor = newSocket(next->ai_family);
        const int socket = m_descriptor.number();
        code = socket >= 0 && ::connect(socket, next->ai_addr, next->ai_addrlen) == 0 ? 0 : errno;
        if (socklen_t length = sizeof code; code == EINPROGRESS) {
            code = ETIMEDOUT;
            if (becomesReady(POLLOUT, job))
                getsockopt(socket, SOL_SOCKET, SO_ERROR, &code, &length);
        }
        if (const int on = 1; code == 0) {
            setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
            return;
        }
    }
    failToConnect(code);
}

bool Socket::becomesReady(short event, const Job& job) {
    const QDeadlineTimer deadline(m_patience);
    pollfd watched{m_descriptor.number(), event, 0};
    while (::poll(&watched, 1, cancelInterval.count()) <= 0) {
        job.checkCancelled();
        if (deadline.hasExpired())
            return false;
    }
    return true;
}

size_t Socket::moved(ssize_t result, short event, const Job& job) {
    if (result > 0)
        return result;
    if (result == 0 || (errno != EAGAIN && errno != EINTR))
        fail(ErrorKind::Io, "the connection to the server was lost ({})",
             result == 0 ? "it hung up" : systemReason(errno));
    if (!becomesReady(event, job))
        fail(ErrorKind::Io, "the server has not answered for {} seconds", m_patience.count());
    return 0;
}

void Socket::send(std::string_view bytes, const Job& job) {
    while (!bytes.empty())
        bytes.remove_prefix(
            moved(::send(m_descriptor.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL), POLLOUT, job));
}

void Socket::finishSending() {
    ::shutdown(m_descriptor.number(), SHUT_WR);
}

void Socket::receive(std::span<uint8_t> out, const Job& job) {
    while (!out.empty())
        out = out.subspan(moved(::recv(m_descriptor.number(), out.data(), out.size(), 0), POLLIN, job));
}

Descriptor Socket::receiveDescriptor(const Job& job) {
    char filler = 0;
    iovec data{&filler, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{};
    do {
        message = {.msg_iov = &data,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
    } while (moved(::recvmsg(m_descriptor.number(), &message, MSG_CMSG_CLOEXEC), POLLIN, job) == 0);

    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
        fail(ErrorKind::Io, "the server's shared memory did not arrive; a forwarded socket cannot carry it");
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header), sizeof number);
    return Descriptor(number);
}

} // namespace tg::vineyard
