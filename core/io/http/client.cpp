#include "core/io/http/client.h"

#include "core/base/limits.h"
#include "core/text/text.h"
#include "core/work/handover.h"
#include "core/work/job.h"

#include <QDeadlineTimer>
#include <QLibrary>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QScopeGuard>
#include <QSslSocket>

namespace tg::http {
namespace {

constexpr int64_t mostBuffered = 4 * MiB;
constexpr const char* outOfStep = "outOfStep";

/// Qt does not join its threads, so one may still be freeing its OpenSSL state when the program ends.
/// OpenSSL's own clean-up would then free the same state under it. This must come before its first use.
void skipOpenSslCleanUp() {
    constexpr uint64_t noAtExit = 0x80000; // OPENSSL_INIT_NO_ATEXIT
    using Init = int (*)(uint64_t, const void*);
    if (const auto init = reinterpret_cast<Init>(QLibrary::resolve(u"crypto"_qs, 3, "OPENSSL_init_crypto")))
        init(noAtExit, nullptr);
}

QNetworkRequest requestFor(const QUrl& url, const Headers& headers) {
    QNetworkRequest request(url);
    request.setHeader(QNetworkRequest::UserAgentHeader, u"Tensorglass/" TENSORGLASS_VERSION ""_qs);
    // Otherwise Qt would ask for gzip and inflate it unseen, and ranges would not fit.
    request.setRawHeader("Accept-Encoding", "identity");
    // Qt would take the Authorization header along to any host.
    request.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
    // Several connections carry more than the one that HTTP/2 would share.
    request.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
    for (const auto& [name, value] : headers)
        request.setRawHeader(QByteArray::fromStdString(name), QByteArray::fromStdString(value));
    return request;
}

int statusOf(const QNetworkReply& reply) {
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

std::exception_ptr failureOf(const QNetworkReply& reply) {
    // For an error status, Qt's text would quote the URL with its query.
    if (reply.error() == QNetworkReply::NoError || statusOf(reply) >= 300)
        return nullptr;
    const std::string reason = "the connection failed: " + printable(reply.errorString().toStdString());
    if (reply.error() == QNetworkReply::SslHandshakeFailedError ||
        reply.error() == QNetworkReply::ProtocolUnknownError)
        return std::make_exception_ptr(PermanentError(reason));
    return std::make_exception_ptr(TransientError(reason));
}

} // namespace

/// What the client's thread has received, for the thread that waits. Its functions run on the former.
struct Reply::Exchange {
    void hearHead() {
        // After a break Qt may ask again by itself, and would add the second answer to the first,
        // even if one of them is an error page.
        if (++answers > 1)
            endWith(TransientError("the connection closed in mid-transfer"));
        // Qt 6.4 takes an interim answer for the last, and could give the true one to another request.
        if (statusOf(*reply) / 100 == 1)
            reply->manager()->setProperty(outOfStep, true);
        if (reply->manager()->property(outOfStep).toBool())
            endWith(PermanentError(
                "the server sends interim answers (HTTP 1xx), which this version of Qt cannot follow"));
        collect();
    }

    /// Qt ends the reply next. Aborting it in between would make Qt print a warning.
    void distrust(const QList<QSslError>& errors) {
        const std::scoped_lock lock(mutex);
        if (!reply || hasEnded)
            return;
        failure = std::make_exception_ptr(PermanentError(fmt::format(
            "the TLS certificate of {} is not trusted ({})", inQuotes(reply->url().host().toStdString()),
            printable(errors.value(0).errorString().toStdString()))));
    }

    void endWith(const auto& error) {
        const std::scoped_lock lock(mutex);
        if (!std::exchange(hasEnded, true))
            failure = std::make_exception_ptr(error);
        changed.notify_all();
    }

    void collect() {
        const std::scoped_lock lock(mutex);
        if (reply && !hasEnded) {
            if (body.size() < mostBuffered || reply->isFinished())
                body += reply->readAll();
            hasEnded = reply->isFinished();
            if (hasEnded && !failure)
                failure = failureOf(*reply);
            // A redirect or an error is heard to its end, so that the connection can be used again.
            if (status == 0 && (statusOf(*reply) / 100 == 2 || hasEnded || body.size() > 64 * KiB))
                copyHead();
        }
        changed.notify_all();
    }

    void copyHead() {
        status = statusOf(*reply);
        phrase = reply->attribute(QNetworkRequest::HttpReasonPhraseAttribute).toString().toStdString();
        for (const auto& [name, value] : reply->rawHeaderPairs())
            headers[name.toLower().toStdString()] = value.toStdString();
    }

    QNetworkReply* reply = nullptr;
    int answers = 0;

    std::mutex mutex; // Guards what follows. The head does not change once it has a status.
    std::condition_variable changed;
    int status = 0;
    std::string phrase;
    Headers headers;
    QByteArray body;
    bool hasEnded = false;
    std::exception_ptr failure;
};

Client::Client(RetryPolicy policy) : m_policy(policy), m_network(new QNetworkAccessManager) {
    skipOpenSslCleanUp();
    m_network->moveToThread(&m_thread);
    QObject::connect(&m_thread, &QThread::finished, m_network, &QObject::deleteLater);
    m_thread.start();
    if (!m_thread.isRunning())
        fail(ErrorKind::Io, "cannot start a thread for the network, for lack of memory or of threads");
}

Client::~Client() {
    m_thread.quit();
    m_thread.wait();
}

void Client::enter(const Job& job) {
    const int urgency = job.priority() == Priority::OnScreen ? 1 : 0;
    std::unique_lock lock(m_mutex);
    m_urgentWaiting += urgency;
    const auto stopWaiting = qScopeGuard([&] { m_urgentWaiting -= urgency; });
    job.wait(m_left, lock,
             [&] { return m_inFlight < mostInFlight && (urgency > 0 || m_urgentWaiting == 0); });
    ++m_inFlight;
}

void Client::leave() {
    const std::scoped_lock lock(m_mutex);
    --m_inFlight;
    m_left.notify_all();
}

Reply::Reply(Client& client, const Job& job)
    : m_client(client), m_job(job), m_exchange(std::make_shared<Exchange>()) {
    job.checkCancelled();
    client.enter(job);
}

// It delegates, so that the destructor runs if the wait throws.
Reply::Reply(Client& client, const QUrl& url, const Headers& headers, const Job& job) : Reply(client, job) {
    if (url.scheme() == u"https" && !QSslSocket::supportsSsl())
        throw PermanentError("https needs Qt's TLS plugin and OpenSSL, and they could not be loaded");
    queueFor(*client.m_network, [network = client.m_network, exchange = m_exchange,
                                 request = requestFor(url, headers)] {
        QNetworkReply* reply = exchange->reply = network->get(request);
        reply->setReadBufferSize(mostBuffered);
        QObject::connect(reply, &QNetworkReply::metaDataChanged, reply, [exchange] {
            if (exchange->reply) // A head that was on its way still comes after a hang-up.
                exchange->hearHead();
        });
        QObject::connect(reply, &QNetworkReply::sslErrors, reply,
                         [exchange](const QList<QSslError>& errors) { exchange->distrust(errors); });
        QObject::connect(reply, &QNetworkReply::readyRead, reply, [exchange] { exchange->collect(); });
        QObject::connect(reply, &QNetworkReply::finished, reply, [exchange] { exchange->collect(); });
    });
    std::unique_lock lock(m_exchange->mutex);
    await(lock, [&] { return m_exchange->status != 0; });
    if (m_exchange->status == 0)
        throw TransientError("the server gave no HTTP answer");
}

Reply::~Reply() {
    queueFor(*m_client.m_network, [exchange = m_exchange] {
        if (QNetworkReply* reply = std::exchange(exchange->reply, nullptr)) {
            reply->abort();
            reply->deleteLater();
        }
    });
    m_client.leave();
}

void Reply::await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& hasCome) const {
    const std::chrono::milliseconds patience = m_client.policy().stall;
    const QDeadlineTimer deadline(patience);
    m_job.wait(m_exchange->changed, lock,
               [&] { return hasCome() || m_exchange->hasEnded || deadline.hasExpired(); });
    if (hasCome())
        return;
    if (m_exchange->failure)
        std::rethrow_exception(m_exchange->failure);
    if (!m_exchange->hasEnded) {
        TransientError stall(fmt::format("the server sent nothing for {:g} s",
                                         std::chrono::duration<double>(patience).count()));
        stall.isStall = true;
        throw stall;
    }
}

int Reply::status() const {
    return m_exchange->status;
}

std::string Reply::statusText() const {
    const std::string& phrase = m_exchange->phrase;
    return fmt::format("HTTP {}{}{}", status(), phrase.empty() ? "" : " ", printable(phrase.substr(0, 60)));
}

std::string Reply::header(const std::string& name) const {
    const auto found = m_exchange->headers.find(name);
    return found != m_exchange->headers.end() ? found->second : "";
}

std::optional<int64_t> Reply::contentLength() const {
    // Chunks overrule it. If it is repeated, Qt goes by the first.
    bool isNumber = false;
    const int64_t length =
        QString::fromStdString(header("content-length")).section(u',', 0, 0).toLongLong(&isNumber);
    return isNumber && length >= 0 && header("transfer-encoding").empty() ? std::optional(length)
                                                                          : std::nullopt;
}

QByteArray Reply::next() {
    m_job.checkCancelled();
    std::unique_lock lock(m_exchange->mutex);
    await(lock, [&] { return !m_exchange->body.isEmpty(); });
    QByteArray part = std::exchange(m_exchange->body, {});
    m_received += part.size();
    if (part.size() >= mostBuffered)
        queueFor(*m_client.m_network, [exchange = m_exchange] { exchange->collect(); });
    // Qt does not always report a body that breaks off.
    if (part.isEmpty() && m_received < contentLength().value_or(0))
        throw TransientError(
            fmt::format("the connection closed after {} of {} bytes", m_received, *contentLength()));
    return part;
}

std::string Reply::beginning(int64_t length) {
    std::string body;
    for (QByteArray part; std::ssize(body) < length && !(part = next()).isEmpty();)
        body.append(part.data(), part.size());
    return body;
}

} // namespace tg::http
