#pragma once

#include "core/io/ssh/server_clock.h"
#include "core/io/ssh/session.h"

#include <list>

namespace tg::ssh {

struct Timeouts {
    std::chrono::milliseconds login = std::chrono::seconds(20);
    /// If the user may be typing. It is what sshd allows by default.
    std::chrono::milliseconds promptedLogin = std::chrono::seconds(120);
    std::chrono::milliseconds silence = std::chrono::seconds(15);
    /// How long ssh stays when nothing uses it, so that the next poll or command finds it there.
    std::chrono::milliseconds linger = std::chrono::seconds(20);
};

class Host;
using HostPtr = std::shared_ptr<Host>;

/// One destination, with the one ssh that serves all who read there. Thread-safe.
class Host {
public:
    /// ssh runs while anybody holds the result. The first call for a destination fixes its timeouts.
    static HostPtr at(const Destination& destination, const Timeouts& timeouts = {});
    static void disconnectAll();

    /// Who wants a login. Only the user is worth a prompt, or a new try right after a failure.
    enum class Caller { User, Background };
    /// Runs `work`, logging in if need be, and once more on a new connection if that one is lost.
    void run(const Job& job, const std::function<void(const SessionPtr&)>& work,
             Caller caller = Caller::Background);

    /// From the first poll for changes on, a source may be opened again without the user.
    std::atomic<bool> isPolled{false};

    ServerClock& clock() { return m_clock; }

    /// Keeps a file open for its next read, until too many others have been used since.
    void keep(const HandlePtr& handle);
    void release(const HandlePtr& handle);

private:
    Host(Destination destination, const Timeouts& timeouts)
        : m_destination(std::move(destination)), m_timeouts(timeouts) {}

    SessionPtr connected(const Job& job, Caller caller);
    SessionPtr logIn(Prompts prompts, const Job& job);
    void disconnectOnceUnused();
    /// Unlocks, as ending ssh may take a moment.
    void disconnect(std::unique_lock<std::mutex>& lock);

    const Destination m_destination;
    const Timeouts m_timeouts;
    ServerClock m_clock;

    std::mutex m_mutex;
    std::condition_variable m_loginEnded;
    SessionPtr m_session;
    std::list<HandlePtr> m_handles; ///< The newest first.
    int m_users = 0;
    Instant m_lastUsed;
    bool m_isWatched = false;
    bool m_isLoggingIn = false;
    /// The last login's failure, which is the answer until `m_nextTry`.
    std::optional<Error> m_failure;
    Instant m_nextTry;
};

} // namespace tg::ssh
