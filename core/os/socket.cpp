#include "core/os/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

namespace tg::os {
namespace {

static_assert(longestSocketPath < sizeof sockaddr_un::sun_path);

/// One buffer, with room for one descriptor beside it.
struct Message {
    Message(void* bytes, size_t size, bool hasDescriptor) : data{bytes, size} {
        if (hasDescriptor) {
            header.msg_control = control.data();
            header.msg_controllen = control.size();
        }
    }
    Message(const Message&) = delete;
    Message& operator=(const Message&) = delete;

    iovec data;
    alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof(int))> control{};
    msghdr header{.msg_iov = &data, .msg_iovlen = 1};
};

int flagFor(Blocking blocking) {
    return blocking == Blocking::Yes ? 0 : MSG_DONTWAIT;
}

} // namespace

Endpoint endpointAt(const std::string& path) {
    sockaddr_un target{.sun_family = AF_UNIX};
    path.copy(target.sun_path, longestSocketPath);
    return {AF_UNIX, {reinterpret_cast<const char*>(&target), sizeof target}};
}

HostLookup lookUpHost(const std::string& host, int port) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found))
        return {.failure = ::gai_strerror(code)};
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
    HostLookup lookup;
    for (const addrinfo* next = found; next; next = next->ai_next)
        lookup.endpoints.push_back(
            {next->ai_family, {reinterpret_cast<const char*>(next->ai_addr), next->ai_addrlen}});
    return lookup;
}

Descriptor newSocket(const Endpoint& endpoint) {
    Descriptor socket(::socket(endpoint.family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (const int on = 1; socket && endpoint.family != AF_UNIX)
        ::setsockopt(socket.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return socket;
}

int connect(int socket, const Endpoint& endpoint) {
    const auto* address = reinterpret_cast<const sockaddr*>(endpoint.address.data());
    return ::connect(socket, address, endpoint.address.size()) == 0 ? 0 : errno;
}

int connectionError(int socket) {
    int code = 0;
    socklen_t length = sizeof code;
    return ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &code, &length) == 0 ? code : errno;
}

bool becomesReady(int socket, Direction direction, std::chrono::milliseconds within) {
    pollfd watched{.fd = socket};
    watched.events = direction == Direction::Sending ? POLLOUT : POLLIN;
    return ::poll(&watched, 1, static_cast<int>(within.count())) > 0;
}

int64_t send(int socket, std::string_view bytes, Blocking blocking, std::optional<int> descriptor) {
    Message message(const_cast<char*>(bytes.data()), bytes.size(), descriptor.has_value());
    if (cmsghdr* rights = CMSG_FIRSTHDR(&message.header)) {
        rights->cmsg_len = CMSG_LEN(sizeof(int));
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        std::memcpy(CMSG_DATA(rights), &*descriptor, sizeof(int));
    }
    return TEMP_FAILURE_RETRY(::sendmsg(socket, &message.header, flagFor(blocking) | MSG_NOSIGNAL));
}

int64_t receive(int socket, std::span<std::byte> out, Blocking blocking, Descriptor* descriptor) {
    Message message(out.data(), out.size(), descriptor != nullptr);
    const int64_t count =
        TEMP_FAILURE_RETRY(::recvmsg(socket, &message.header, flagFor(blocking) | MSG_CMSG_CLOEXEC));
    const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
    if (count > 0 && rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
        int number = -1;
        std::memcpy(&number, CMSG_DATA(rights), sizeof number);
        *descriptor = Descriptor(number);
    }
    return count;
}

void finishSending(int socket) {
    ::shutdown(socket, SHUT_WR);
}

} // namespace tg::os
