#include "core/io/http/resource.h"

#include "core/base/limits.h"
#include "core/io/http/credentials.h"
#include "core/io/http/fields.h"
#include "core/io/http/wait_listener.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QDeadlineTimer>

namespace tg::http {
namespace {

constexpr int mostRedirects = 20;
constexpr int statusTooManyRequests = 429;
constexpr int statusNetworkLogin = 511;

bool isRedirect(int status) {
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

bool isTransient(int status) {
    return status == 408 || status == statusTooManyRequests ||
           (status >= 500 && status != 501 && status != statusNetworkLogin);
}

/// Whether later ranges may go straight to where the redirects led. Not to a login page, which would go
/// on answering after the user has logged in.
bool isWorthReturningTo(const Reply& reply) {
    return reply.status() == statusPartial && !isLabelledAsPage(reply);
}

QUrl redirectTarget(const QUrl& from, const Reply& reply) {
    const QByteArray location = QByteArray::fromStdString(reply.header("location"));
    const QUrl to = from.resolved(QUrl::fromEncoded(location));
    if (location.isEmpty() || !to.isValid() || to.host().isEmpty() ||
        (to.scheme() != u"https" && to.scheme() != u"http"))
        throw PermanentError("the server redirects to something that is not an http(s) URL");
    if (from.scheme() == u"https" && to.scheme() == u"http")
        throw PermanentError("the server redirects from https to unencrypted http");
    return to;
}

} // namespace

std::unique_ptr<Reply> Resource::send(const Target& target, const std::string& range, const Job& job) const {
    const QUrl url = target.url.adjusted(QUrl::RemoveUserInfo | QUrl::RemoveFragment);
    Headers headers;
    if (target.getsCredentials && m_service)
        headers = m_service->headersFor(url);
    else if (const std::string secret = target.getsCredentials ? authorizationFor(m_url) : "";
             !secret.empty())
        headers["authorization"] = secret;
    if (!range.empty())
        headers["range"] = "bytes=" + range;
    auto reply = std::make_unique<Reply>(*m_client, url, headers, job);
    if (reply->status() >= 300 && target.getsCredentials)
        m_service ? m_service->explainRefusal(*reply) : explainHubRefusal(*reply, m_url);
    if (m_service)
        reply->removeHeader("content-encoding");
    return reply;
}

std::unique_ptr<Reply> Resource::follow(Target& target, const std::string& range, const Job& job) const {
    for (int redirects = 0; redirects <= mostRedirects; ++redirects) {
        // The Hugging Face Hub signs its redirect for the very range that it is asked for, if there is one.
        const bool resolves =
            !range.empty() && !m_service && !target.servesFile && target.url.path().contains(u"/resolve/");
        std::unique_ptr<Reply> reply = send(target, resolves ? "" : range, job);
        if (resolves && reply->status() == statusWhole && reply->contentLength().value_or(MiB) > 64 * KiB) {
            reply.reset();
            target.servesFile = true;
            reply = send(target, range, job);
        }
        if (!isRedirect(reply->status()))
            return reply;
        const QUrl next = redirectTarget(target.url, *reply);
        target = {next, target.getsCredentials && haveSameOrigin(next, m_url)};
    }
    throw PermanentError(fmt::format("the server redirects more than the limit of {} times", mostRedirects));
}

std::unique_ptr<Reply> Resource::get(const std::string& range, const Job& job) const {
    std::unique_lock lock(m_mutex);
    std::optional<Target> lastTarget = m_lastTarget;
    lock.unlock();
    if (lastTarget && !range.empty()) {
        // A signed target expires, and the URL then gives a new one.
        auto reply = attempt([&] { return follow(*lastTarget, range, job); });
        if (reply && isWorthReturningTo(**reply))
            return std::move(*reply);
        const std::scoped_lock guard(m_mutex);
        m_lastTarget.reset();
    }
    Target target{m_url};
    std::unique_ptr<Reply> reply = follow(target, range, job);
    lock.lock();
    if (isWorthReturningTo(*reply) && (target.url != m_url || target.servesFile))
        m_lastTarget = target;
    const int status = reply->status();
    if (status == statusWhole || status == statusPartial || status == statusBeyondEnd || isMissing(*reply))
        return reply;

    const std::string answer =
        fmt::format("{} answers {}",
                    target.getsCredentials ? "the server"
                                           : fmt::format("{}, to which it redirects,",
                                                         inQuotes(target.url.host().toStdString())),
                    reply->statusText());
    if (isTransient(status)) {
        TransientError busy(status == statusTooManyRequests ? answer + ", as its rate limit is used up"
                                                            : answer);
        busy.retryAfter = retryAfterOf(*reply);
        throw busy;
    }
    if (status == statusNetworkLogin)
        throw PermanentError(answer + "; this network wants you to log in with a browser first");
    const bool isDenied = (status == 401 || status == 403) && target.getsCredentials && !m_service;
    throw PermanentError(isDenied ? answer + "; " + adviceOnAccess(m_url) : answer);
}

bool isMissing(const Reply& reply) {
    return reply.status() == 404 || reply.status() == 410;
}

void retrying(const RetryPolicy& policy, const Job& job, const std::function<void()>& work) {
    for (int tries = 1, rounds = 0;; ++tries) {
        try {
            return work();
        } catch (const TransientError& error) {
            rounds += error.isStall ? 2 : 1; // A stall has already cost a long wait.
            if (rounds >= policy.rounds)
                fail(ErrorKind::Io, "{} (tried {})", error.message(), formatCount(tries, "time"));
            WaitListener::announce(error.message(), error.retryAfter);
            pause(std::max(error.retryAfter, policy.firstPause * (1 << (tries - 1))), job);
        }
    }
}

void pause(std::chrono::milliseconds length, const Job& job) {
    const QDeadlineTimer end(length);
    std::mutex mutex;
    std::condition_variable never;
    std::unique_lock lock(mutex);
    job.wait(never, lock, [&] { return end.hasExpired(); });
}

} // namespace tg::http
