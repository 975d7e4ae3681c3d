#pragma once

#include "core/io/http/client.h"

namespace tg::http {

/// An object store, which has its own way to tell who asks and why it refuses. It serves each object's bytes
/// as they are stored, whatever content coding they are labelled with.
class Service {
public:
    virtual ~Service() = default;

    /// For a GET of `url`. No other origin gets them.
    virtual Headers headersFor(const QUrl& url) const = 0;
    /// Is shown each answer from 300 up, and throws for those that it can explain.
    virtual void explainRefusal(Reply& reply) const = 0;
};

/// What a URL leads to. Several threads may use it at once.
class Resource {
public:
    Resource(std::shared_ptr<Client> client, QUrl url, std::shared_ptr<const Service> service = {})
        : m_client(std::move(client)), m_service(std::move(service)), m_url(std::move(url)) {}

    const QUrl& url() const { return m_url; }
    const RetryPolicy& policy() const { return m_client->policy(); }

    /// One try, through any redirects, for `range` ("0-99", "100-") or else for everything. The reply's
    /// status is 200, 206 or 416, or it `isMissing`. Any other is thrown, as a PermanentError or a
    /// TransientError.
    std::unique_ptr<Reply> get(const std::string& range, const Job& job) const;

private:
    struct Target {
        QUrl url;
        /// No redirect on the way has left the origin of the URL that the user gave.
        bool getsCredentials = true;
        /// It looks like one of the Hub's resolvers, but has the file itself.
        bool servesFile = false;
    };

    std::unique_ptr<Reply> send(const Target& target, const std::string& range, const Job& job) const;
    std::unique_ptr<Reply> follow(Target& target, const std::string& range, const Job& job) const;

    std::shared_ptr<Client> m_client;
    std::shared_ptr<const Service> m_service;
    QUrl m_url;
    mutable std::mutex m_mutex;
    mutable std::optional<Target> m_lastTarget; ///< Where the redirects last led to a range.
};

inline constexpr int statusWhole = 200;
inline constexpr int statusPartial = 206;
inline constexpr int statusBeyondEnd = 416;

bool isMissing(const Reply& reply);

/// Runs `work` again after each TransientError, with growing pauses, until the policy's rounds are used up.
void retrying(const RetryPolicy& policy, const Job& job, const std::function<void()>& work);

/// Ends early only by throwing Cancelled.
void pause(std::chrono::milliseconds length, const Job& job);

} // namespace tg::http
