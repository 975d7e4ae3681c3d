#pragma once

#include "core/base/error.h"
#include "core/io/http/download.h"

#include <QThread>
#include <QUrl>

#include <condition_variable>
#include <map>
#include <mutex>

class QNetworkAccessManager;

namespace tg::http {

/// Names are in lower case.
using Headers = std::map<std::string, std::string>;

/// A request has failed, and would fail again.
struct PermanentError : Error {
    explicit PermanentError(std::string reason) : Error(ErrorKind::Io, std::move(reason)) {}
};

/// A request has failed, but could succeed later.
struct TransientError : Error {
    explicit TransientError(std::string reason) : Error(ErrorKind::Io, std::move(reason)) {}

    bool isStall = false;
    std::chrono::milliseconds retryAfter{0};
};

/// Keeps connections alive between requests, on a thread of its own. Several threads may use it at once.
class Client {
public:
    /// As many as Qt opens to one host. A further request would seem stalled in Qt's queue.
    static constexpr int mostInFlight = 6;

    explicit Client(RetryPolicy policy);
    ~Client();
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    const RetryPolicy& policy() const { return m_policy; }

private:
    friend class Reply;

    void enter(const Job& job);
    void leave();

    RetryPolicy m_policy;
    QThread m_thread;
    QNetworkAccessManager* m_network; ///< Lives on that thread.
    std::mutex m_mutex;
    std::condition_variable m_left;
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

    int status() const;
    /// "HTTP 404 Not Found"
    std::string statusText() const;
    /// Empty if there is none.
    std::string header(const std::string& name) const;
    std::optional<int64_t> contentLength() const;
    /// The next part of the body as it was sent, with any content coding. Empty at the end.
    QByteArray next();
    /// The first parts, until they make `length` bytes or the body ends.
    std::string beginning(int64_t length);

private:
    struct Exchange;

    Reply(Client& client, const Job& job);
    void await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& hasCome) const;

    Client& m_client;
    const Job& m_job;
    std::shared_ptr<Exchange> m_exchange;
    int64_t m_received = 0;
};

} // namespace tg::http
