#include "core/io/ssh/host.h"

#include "core/io/ssh/terminal_logins.h"

#include <QtGlobal>

#include <algorithm>

namespace tg::ssh {
namespace {

/// Never freed, as threads may still use a host while the process exits. Its ssh ends with the process.
struct Hosts {
    std::mutex mutex;
    std::map<Destination, Host*> all;
};

Hosts& hosts() {
    static auto* const known = new Hosts;
    return *known;
}

std::atomic<bool> mayUseTerminal{false};

Prompts availablePrompts() {
    if (mayUseTerminal && os::isInForeground())
        return Prompts::Terminal;
    const bool isForbidden = qgetenv("SSH_ASKPASS_REQUIRE").toLower() == "never";
    return isForbidden || qEnvironmentVariableIsEmpty("SSH_ASKPASS") ? Prompts::Nowhere : Prompts::Askpass;
}

/// ssh has one exit status for all failures, so only its words tell.
bool isRefusedLogin(const Error& error) {
    return std::ranges::any_of(
        std::array{"Permission denied (", "Host key verification failed", "authentication failures"},
        [&](const char* words) { return error.cause().find(words) != std::string::npos; });
}

} // namespace

TerminalLogins::TerminalLogins() {
    mayUseTerminal = true;
}

TerminalLogins::~TerminalLogins() {
    mayUseTerminal = false;
    Host::disconnectAll();
}

HostPtr Host::at(const Destination& destination, const Timeouts& timeouts) {
    const std::scoped_lock listLock(hosts().mutex);
    auto found = hosts().all.find(destination);
    if (found == hosts().all.end())
        found = hosts().all.emplace(destination, new Host(destination, timeouts)).first;
    const auto count = [](Host* host, int change) {
        const std::scoped_lock lock(host->m_mutex);
        host->m_users += change;
        host->m_lastUsed = std::chrono::steady_clock::now();
    };
    count(found->second, +1);
    return {found->second, [count](Host* host) { count(host, -1); }};
}

void Host::disconnectAll() {
    const std::scoped_lock listLock(hosts().mutex);
    for (const auto& [destination, host] : hosts().all) {
        std::unique_lock lock(host->m_mutex);
        host->disconnect(lock);
    }
}

void Host::run(const Job& job, const std::function<void(const SessionPtr&)>& work, Caller caller) {
    {
        const SessionPtr session = connected(job, caller);
        try {
            return work(session);
        } catch (const ConnectionLost&) {
            job.checkCancelled();
        }
    }
    work(connected(job, caller));
}

SessionPtr Host::connected(const Job& job, Caller caller) {
    std::unique_lock lock(m_mutex);
    const bool hasWaited = m_isLoggingIn;
    job.wait(m_loginEnded, lock, [&] { return !m_isLoggingIn; });
    if (m_session && !m_session->hasFailed())
        return m_session;
    const Instant began = std::chrono::steady_clock::now();
    if (m_failure && caller == Caller::Background && (hasWaited || began < m_nextTry))
        throw Error(*m_failure);
    const Prompts prompts = caller == Caller::User ? availablePrompts() : Prompts::Nowhere;
    m_isLoggingIn = true;
    m_failure.reset();
    disconnect(lock);
    const Result<SessionPtr> session = capture([&] { return logIn(prompts, job); });
    lock.lock();
    m_isLoggingIn = false;
    m_loginEnded.notify_all();
    if (session) {
        if (!m_isWatched)
            std::thread([this] { disconnectOnceUnused(); }).detach();
        m_isWatched = true;
        return m_session = *session;
    }
    job.checkCancelled();
    const bool isRefused = isRefusedLogin(session.error());
    m_failure = session.error();
    if (isRefused && prompts == Prompts::Nowhere)
        m_failure = Error(ErrorKind::Io,
                          m_failure->cause() + (availablePrompts() == Prompts::Nowhere
                                                    ? "; ssh has nowhere to ask, so log in with it once, "
                                                      "use ssh-agent, or set SSH_ASKPASS"
                                                    : "; open it again, and ssh can ask"));
    // Each of a folder's files would otherwise wait for a dead host in turn. And servers ban a client that
    // is refused often.
    const Instant ended = std::chrono::steady_clock::now();
    m_nextTry = ended + (isRefused ? std::chrono::minutes(2)
                                   : std::min<Instant::duration>(ended - began, std::chrono::seconds(2)));
    throw Error(*m_failure);
}

SessionPtr Host::logIn(Prompts prompts, const Job& job) {
    const auto session = std::make_shared<Session>(
        m_destination, prompts,
        Session::Patience{prompts == Prompts::Nowhere ? m_timeouts.login : m_timeouts.promptedLogin,
                          m_timeouts.silence},
        job);
    // SFTP cannot ask the time, but Linux dates an entry of /proc when it is first looked at.
    const Instant asked = std::chrono::steady_clock::now();
    if (const Reply probe = session->ask(PacketType::Stat, "/proc/self/fdinfo").get(job);
        probe.info.written > 0)
        m_clock.set(probe.info.written, asked, std::chrono::steady_clock::now());
    return session;
}

void Host::disconnectOnceUnused() {
    for (;;) {
        std::this_thread::sleep_for(m_timeouts.linger / 4);
        std::unique_lock lock(m_mutex);
        if (m_users == 0 && std::chrono::steady_clock::now() - m_lastUsed >= m_timeouts.linger) {
            m_isWatched = false;
            return disconnect(lock);
        }
    }
}

void Host::disconnect(std::unique_lock<std::mutex>& lock) {
    const SessionPtr session = std::move(m_session);
    const std::list<HandlePtr> handles = std::exchange(m_handles, {});
    lock.unlock();
}

void Host::keep(const HandlePtr& handle) {
    const std::scoped_lock lock(m_mutex);
    if (&handle->session() != m_session.get())
        return;
    m_handles.remove(handle);
    m_handles.push_front(handle);
    // The rest are for listings, and for the reads under way.
    if (std::ssize(m_handles) > m_session->limits().handles / 4)
        m_handles.pop_back();
}

void Host::release(const HandlePtr& handle) {
    const std::scoped_lock lock(m_mutex);
    m_handles.remove(handle);
}

} // namespace tg::ssh
