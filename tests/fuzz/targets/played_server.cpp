#include "tests/fuzz/targets/played_server.h"

#include "tests/fuzz/targets/exploring.h"
#include "tests/fuzz/targets/notation.h"

#include <QScopeGuard>
#include <QtEndian>

#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <mutex>
#include <sstream>
#include <thread>

namespace tg::fuzz {
namespace {

class PlayedServer {
public:
    PlayedServer(Protocol protocol, std::string_view input)
        : m_protocol(protocol), m_script(Bundle::parse(input)),
          m_memory(::memfd_create("blobs", MFD_CLOEXEC)) {
        const std::string& memory = m_script.head;
        require(::write(m_memory, memory.data(), memory.size()) == std::ssize(memory), "no shared memory");
    }
    ~PlayedServer() {
        m_threads.clear();
        ::close(m_memory);
    }
    PlayedServer(const PlayedServer&) = delete;
    PlayedServer& operator=(const PlayedServer&) = delete;

    /// Makes `client` one end of a pair, and serves the other. Requests over TCP get the word "rpc".
    int accept(int client, bool isRpc) {
        // An input may describe a listing that never ends.
        constexpr size_t mostConnections = 200;
        const std::scoped_lock lock(m_mutex);
        if (m_threads.size() >= mostConnections)
            return -1;
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            return -1;
        ::fcntl(ends[0], F_SETFL, ::fcntl(client, F_GETFL));
        ::dup3(ends[0], client, O_CLOEXEC);
        ::close(ends[0]);
        m_threads.emplace_back([this, socket = ends[1], isRpc] {
            if (m_protocol == Protocol::Http) {
                answerHttp(socket);
            } else {
                while (const std::optional<std::string> request = receive(socket))
                    answer(socket, (isRpc ? "rpc " : "") + *request);
            }
            ::close(socket);
        });
        return 0;
    }

private:
    static std::optional<std::string> receive(int socket) {
        uint64_t length = 0;
        if (::recv(socket, &length, sizeof length, MSG_WAITALL) != sizeof length)
            return std::nullopt;
        std::string request(length, '\0');
        ::recv(socket, request.data(), length, MSG_WAITALL);
        return request;
    }

    std::string_view replyTo(std::string_view request) const {
        for (const auto& [name, reply] : m_script.files) {
            std::istringstream words(name);
            if (std::all_of(std::istream_iterator<std::string>(words), {},
                            [&](const std::string& word) { return request.find(word) != request.npos; }))
                return reply;
        }
        return {};
    }

    static void send(int socket, std::string_view bytes) {
        ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    }

    void sendMemory(int socket) const {
        char filler = 0;
        iovec data{&filler, 1};
        alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof m_memory)> control{};
        const cmsghdr header{CMSG_LEN(sizeof m_memory), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(control.data(), &header, sizeof header);
        std::memcpy(control.data() + CMSG_LEN(0), &m_memory, sizeof m_memory);
        const msghdr message{.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = control.data(),
                             .msg_controllen = control.size()};
        ::sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    }

    /// Wherever the client might wait for more than the input holds, it finds the end of the stream.
    void answer(int socket, const std::string& request) const {
        const std::string_view reply = replyTo(request);
        send(socket, reply);
        if (request.find("get_buffers_request") != request.npos) {
            sendMemory(socket);
            send(socket, replyTo("is_spilled_request"));
        }
        const bool isOneFrame =
            reply.size() >= 8 && qFromLittleEndian<quint64>(reply.data()) == reply.size() - 8;
        if (!isOneFrame || request.find("buffers_request") != request.npos)
            ::shutdown(socket, SHUT_WR);
    }

    /// One request, by its first line.
    void answerHttp(int socket) const {
        std::string request(64 * KiB, '\0');
        request.resize(std::max<ssize_t>(0, ::recv(socket, request.data(), request.size(), 0)));
        send(socket, replyTo(request.substr(0, request.find('\r'))));
    }

    const Protocol m_protocol;
    const Bundle m_script;
    const int m_memory;
    std::mutex m_mutex;
    std::vector<std::jthread> m_threads;
};

PlayedServer* playing = nullptr;

} // namespace

void playServer(Protocol protocol, std::string_view input, const std::function<void()>& client) {
    // libcurl is loaded later, and gets the same answers.
    require(::dlsym(RTLD_DEFAULT, "connect") == reinterpret_cast<void*>(&::connect) &&
                ::dlsym(RTLD_DEFAULT, "getaddrinfo") == reinterpret_cast<void*>(&::getaddrinfo),
            "a library could reach the network");
    PlayedServer server(protocol, input);
    playing = &server;
    const auto stop = qScopeGuard([] { playing = nullptr; });
    client();
}

} // namespace tg::fuzz

// Visible, so that they replace those of the C library for libcurl too.
extern "C" [[gnu::visibility("default")]] int connect(int socket, const sockaddr* address, socklen_t) {
    errno = ECONNREFUSED;
    return tg::fuzz::playing ? tg::fuzz::playing->accept(socket, address->sa_family != AF_UNIX) : -1;
}

extern "C" [[gnu::visibility("default")]] int getaddrinfo(const char*, const char*, const addrinfo*,
                                                          addrinfo** found) {
    static sockaddr_in loopback{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    static addrinfo only{.ai_family = AF_INET,
                         .ai_socktype = SOCK_STREAM,
                         .ai_addrlen = sizeof loopback,
                         .ai_addr = reinterpret_cast<sockaddr*>(&loopback)};
    *found = &only;
    return 0;
}

extern "C" [[gnu::visibility("default")]] void freeaddrinfo(addrinfo*) noexcept {}
