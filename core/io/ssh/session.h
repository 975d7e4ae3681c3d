#pragma once

#include "core/io/ssh/transport.h"
#include "core/work/job.h"

#include <map>

namespace tg::ssh {

class Session;

/// A request on its way. Dropping it drops the reply, and closes any handle that this brings.
class Pending {
public:
    Pending(Session& session, uint32_t id) : m_session(&session), m_id(id) {}
    Pending(Pending&& other) noexcept
        : m_session(std::exchange(other.m_session, nullptr)), m_id(other.m_id) {}
    ~Pending();

    /// Waits for the reply. Call it once.
    Reply get(const Job& job);

private:
    Session* m_session;
    uint32_t m_id;
};

/// One login, over which any number of threads have requests in flight. It has no thread of its own: one of
/// those that wait receives for all. Once it has failed, every wait throws that failure.
class Session {
public:
    struct Patience {
        std::chrono::milliseconds login;
        /// How long the server may send nothing while a reply is due.
        std::chrono::milliseconds silence;
    };

    Session(const Destination& destination, Prompts prompts, Patience patience, const Job& job);

    const ServerLimits& limits() const { return m_limits; }
    bool hasFailed() const;

    /// For the requests that take one path or handle. A file is opened only to be read.
    Pending ask(PacketType type, std::string_view subject);
    /// `length` is at most `limits().readBytes`. It first waits until the reads in flight leave room.
    Pending read(const std::string& handle, int64_t offset, int64_t length, const Job& job);
    /// Waits for nothing.
    void close(const std::string& handle);

private:
    friend Pending;

    struct Request {
        int64_t readBytes = 0;
        bool isWanted = true;
        std::optional<Reply> reply;
    };

    // For these three the caller holds the mutex.
    uint32_t send(PacketType type, const std::string& fields, Request request);
    void waitUntil(const std::function<bool()>& isReady, std::unique_lock<std::mutex>& lock, const Job& job);
    void deliver(Reply reply);

    /// Throws ConnectionLost once nothing has come for too long since `waitBegan`.
    std::optional<Reply> receive(std::chrono::steady_clock::time_point waitBegan);

    Transport m_transport;
    std::chrono::milliseconds m_longestSilence;
    ServerLimits m_limits;

    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_isReceiving = false;
    std::optional<Error> m_failure;
    bool m_isLost = false; ///< The failure is a ConnectionLost.
    std::map<uint32_t, Request> m_requests;
    uint32_t m_nextId = 0;
    int64_t m_bytesInFlight = 0;
};

using SessionPtr = std::shared_ptr<Session>;

/// A file or folder that is open on the server.
class Handle {
public:
    Handle(SessionPtr session, std::string name) : m_session(std::move(session)), m_name(std::move(name)) {}
    ~Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    Session& session() const { return *m_session; }
    const std::string& name() const { return m_name; }

private:
    SessionPtr m_session;
    std::string m_name;
};

using HandlePtr = std::shared_ptr<const Handle>;

/// Makes the same request about each path, with many in flight.
std::vector<Reply> askAbout(Session& session, PacketType type, const std::vector<std::string>& paths,
                            const Job& job);

} // namespace tg::ssh
