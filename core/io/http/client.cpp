#include "core/io/http/client.h"

#include "core/base/limits.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QDeadlineTimer>
#include <QScopeGuard>

namespace tg::http {

std::unique_ptr<Connection> Client::acquire(const Job& job) {
    job.checkCancelled();
    const int urgency = job.priority() == Priority::OnScreen ? 1 : 0;
    std::unique_lock lock(m_mutex);
    m_urgentWaiting += urgency;
    const auto stopWaiting = qScopeGuard([&] { m_urgentWaiting -= urgency; });
    job.wait(m_released, lock, [&] {
        return m_inFlight < mostInFlight + urgency * moreForScreen && (urgency > 0 || m_urgentWaiting == 0);
    });
    if (m_idle.empty())
        m_idle.push_back(std::make_unique<Connection>());
    std::unique_ptr<Connection> connection = std::move(m_idle.back());
    m_idle.pop_back();
    ++m_inFlight;
    return connection;
}

void Client::release(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(m_mutex);
    m_idle.push_back(std::move(connection));
    --m_inFlight;
    m_released.notify_all();
}

Reply::Reply(Client& client, const Job& job)
    : m_client(client), m_job(job), m_connection(client.acquire(job)), m_response(m_connection->response()) {}

// It delegates, so that the destructor runs if the wait throws.
Reply::Reply(Client& client, const QUrl& url, const Headers& headers, const Job& job) : Reply(client, job) {
    m_connection->start(url, headers);
    // The short body of a redirect or an error is read to its end, so that the connection can be kept.
    receiveUntil([&] {
        return status() / 100 == 2 ||
               (status() != 0 && (m_response.hasEnded || std::ssize(m_response.body) > 64 * KiB));
    });
    if (status() == 0)
        throw TransientError("the server gave no HTTP answer");
}

Reply::~Reply() {
    m_connection->finish();
    m_client.release(std::move(m_connection));
}

void Reply::receiveUntil(const std::function<bool()>& hasCome) {
    const std::chrono::milliseconds timeout = m_client.policy().stall;
    const QDeadlineTimer deadline(timeout);
    while (!hasCome() && !m_response.hasEnded) {
        m_job.checkCancelled();
        if (deadline.hasExpired()) {
            TransientError stall(fmt::format("the server sent nothing for {:g} s",
                                             std::chrono::duration<double>(timeout).count()));
            stall.isStall = true;
            throw stall;
        }
        m_connection->receive(std::chrono::milliseconds(10));
    }
    if (!hasCome() && m_response.failure)
        std::rethrow_exception(m_response.failure);
}

std::string Reply::statusText() const {
    const std::string& phrase = m_response.phrase;
    return fmt::format("HTTP {}{}{}", status(), phrase.empty() ? "" : " ", printable(phrase.substr(0, 60)));
}

std::string Reply::header(const std::string& name) const {
    const auto found = m_response.headers.find(name);
    return found != m_response.headers.end() ? found->second : "";
}

std::string Reply::next() {
    m_job.checkCancelled();
    receiveUntil([&] { return !m_response.body.empty(); });
    return std::exchange(m_response.body, {});
}

int64_t Reply::read(std::span<uint8_t> out) {
    m_job.checkCancelled();
    if (const size_t count = m_response.body.copy(reinterpret_cast<char*>(out.data()), out.size());
        count > 0) {
        m_response.body.erase(0, count);
        return static_cast<int64_t>(count);
    }
    m_response.target = out;
    const auto withdraw = qScopeGuard([&] { m_response.target = {}; });
    receiveUntil([&] { return m_response.target.size() < out.size(); });
    return std::ssize(out) - std::ssize(m_response.target);
}

std::string Reply::beginning(int64_t length) {
    std::string body;
    for (std::string part; std::ssize(body) < length && !(part = next()).empty();)
        body += part;
    return body;
}

} // namespace tg::http
