#pragma once

#include "core/io/http/connection.h"
#include "core/io/http/download.h"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace tg::http {

/// A pool of connections, which stay open between requests. Several threads may use it at once.
class Client {
public:
    /// One for each task that waits on a network.
    static constexpr int mostInFlight = 8;
    /// Further ones, so that a picture need not wait for the long requests of a pass over an array.
    static constexpr int moreForScreen = 4;

    explicit Client(RetryPolicy policy) : m_policy(policy) { m_idle.reserve(mostInFlight + moreForScreen); }

    const RetryPolicy& policy() const { return m_policy; }

private:
    friend class Reply;

    /// Waits until one is free. Jobs for the screen go first.
    std::unique_ptr<Connection> acquire(const Job& job);
    void release(std::unique_ptr<Connection> connection);

    RetryPolicy m_policy;
    std::mutex m_mutex;
    std::condition_variable m_released;
    std::vector<std::unique_ptr<Connection>> m_idle; ///< The last is the likeliest to be still open.
    int m_inFlight = 0;
    int m_urgentWaiting = 0;
};

/// One GET and its answer, with no redirect followed. Waiting throws PermanentError, TransientError or
/// Cancelled.
class Reply {
public:
    /// Waits for the status and the headers.
    Reply(Client& client, const QUrl& url, const Headers& headers, const Job& job);
    /// Hangs up, unless the whole body has come.
    ~Reply();
    Reply(const Reply&) = delete;
    Reply& operator=(const Reply&) = delete;

    int status() const { return m_response.status; }
    /// "HTTP 404 Not Found"
    std::string statusText() const;
    /// Empty if there is none.
    std::string header(const std::string& name) const;
    void removeHeader(const std::string& name) { m_response.headers.erase(name); }
    std::optional<int64_t> contentLength() const { return m_response.contentLength; }
    /// The next part of the body as it was sent, with any content coding. Empty at the end.
    std::string next();
    /// Puts the next part, or what fits of it, into `out` and gives its length. 0 at the end.
    int64_t read(std::span<uint8_t> out);
    /// The first parts, until they make `length` bytes or the body ends.
    std::string beginning(int64_t length);

private:
    Reply(Client& client, const Job& job);
    /// Also returns if the response ends without a fault.
    void receiveUntil(const std::function<bool()>& hasCome);

    Client& m_client;
    const Job& m_job;
    std::unique_ptr<Connection> m_connection;
    Response& m_response;
};

} // namespace tg::http
