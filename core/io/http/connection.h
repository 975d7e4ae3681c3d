#pragma once

#include "core/base/error.h"

#include <QUrl>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <span>

namespace tg::http {

/// Names are in lower case.
using Headers = std::map<std::string, std::string>;

/// A request has failed, and would fail again.
struct PermanentError : Error {
    explicit PermanentError(const std::string& reason) : Error(ErrorKind::Io, reason) {}
};

/// A request has failed, but could succeed later.
struct TransientError : Error {
    explicit TransientError(const std::string& reason) : Error(ErrorKind::Io, reason) {}

    bool isStall = false;
    std::chrono::milliseconds retryAfter{0};
};

/// What has arrived so far of the answer to a request. Interim answers (1xx) are passed over.
struct Response {
    int status = 0; ///< 0 until all of the headers have come.
    std::string phrase;
    Headers headers; ///< The values of a repeated name are joined by commas.
    std::optional<int64_t> contentLength;
    std::string body;          ///< The part that its reader has not taken away yet.
    std::span<uint8_t> target; ///< Is filled, and shrinks from the front, before `body` grows.
    bool hasEnded = false;
    std::exception_ptr failure; ///< Why it ended early.
};

/// Makes one GET at a time through libcurl, and keeps the socket open for the next. It has no thread:
/// data arrives only during `receive`. Only one thread may use it at a time.
class Connection {
public:
    Connection();
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    /// Follows no redirect, and undoes no content coding.
    void start(const QUrl& url, const Headers& headers);
    /// Adds to the response what has arrived. If that is nothing, it waits for at most `timeout`.
    void receive(std::chrono::milliseconds timeout);
    Response& response();
    /// Ends the request. It hangs up, unless the whole body has come.
    void finish();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace tg::http
