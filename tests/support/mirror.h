#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace tg::test {

struct MirrorRequest {
    std::string target; ///< "/name", or a whole URL if the client takes us for a proxy.
    int64_t from = 0;   ///< Where its Range begins.
    std::optional<int64_t> last;
    std::string authorization;

    bool operator==(const MirrorRequest&) const = default;
};

struct MirrorReply {
    std::string body;
    int status = 200;
    std::string headers; ///< Each with its "\r\n".
    bool honoursRange = true;
    /// After this many bytes it hangs up or, if it `stalls`, falls silent.
    size_t breaksAfter = std::string::npos;
    bool stalls = false;
};

/// An HTTP server on loopback, with a thread for each connection, which it keeps alive.
class Mirror {
public:
    /// `answer` is also told how many requests came before.
    using Answer = std::function<MirrorReply(const MirrorRequest&, size_t)>;

    explicit Mirror(Answer answer);
    /// Serves Debian's Fashion-MNIST.
    Mirror();

    /// "http://127.0.0.1:PORT"
    std::string url() const;
    int port() const { return m_port; }
    std::vector<MirrorRequest> requests() const;
    int connections() const { return m_connections; }
    /// Of bodies.
    int64_t bytesSent() const { return m_bytesSent; }

private:
    void listen(const std::stop_token& stop);
    void serve(intptr_t descriptor, const std::stop_token& stop);
    MirrorReply answer(const MirrorRequest& request);

    Answer m_answer;
    std::atomic<int> m_port{-1};
    std::atomic<int> m_connections{0};
    std::atomic<int64_t> m_bytesSent{0};
    mutable std::mutex m_mutex;
    std::vector<MirrorRequest> m_requests;
    std::jthread m_thread;
};

/// Serves the files below `folder`, as a static web server does.
Mirror::Answer servingFolder(std::string folder);

/// The file of Debian's Fashion-MNIST that the request's last part names.
MirrorReply fashionReply(const MirrorRequest& request);

} // namespace tg::test
