#include "core/io/download_attempt.h"

#include "core/array/error.h"
#include "core/array/limits.h"
#include "core/array/text.h"
#include "core/work/job.h"

#include <QElapsedTimer>
#include <QEventLoop>
#include <QFile>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QTimer>

namespace tg {
namespace {

constexpr int httpOk = 200;
constexpr int httpPartial = 206;
constexpr int httpRangeBeyondEnd = 416;

QNetworkRequest requestFrom(const std::string& url, int64_t offset) {
    QNetworkRequest request(QUrl(QString::fromStdString(url)));
    request.setHeader(QNetworkRequest::UserAgentHeader, u"Tensorglass/" TENSORGLASS_VERSION ""_qs);
    // Otherwise Qt would inflate a .gz that a server calls gzip-encoded, and ranges would not fit.
    request.setRawHeader("Accept-Encoding", "identity");
    if (offset > 0)
        request.setRawHeader("Range", "bytes=" + QByteArray::number(qint64{offset}) + '-');
    return request;
}

int statusOf(const QNetworkReply& reply) {
    return reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

std::optional<TransferFailure> failureOf(const QNetworkReply& reply) {
    const int status = statusOf(reply);
    if (status == httpRangeBeyondEnd) // All is here already, or it is another file: the hash will tell.
        return std::nullopt;
    if (status >= 400) {
        const QString phrase = reply.attribute(QNetworkRequest::HttpReasonPhraseAttribute).toString();
        return TransferFailure{fmt::format("HTTP {} {}", status, phrase.toStdString()),
                               status >= 500 || status == 408 || status == 429};
    }
    if (reply.error() != QNetworkReply::NoError)
        return TransferFailure{reply.errorString().toStdString(),
                               reply.error() != QNetworkReply::TooManyRedirectsError &&
                                   reply.error() != QNetworkReply::InsecureRedirectError &&
                                   reply.error() != QNetworkReply::SslHandshakeFailedError};
    if (status != httpOk && status != httpPartial)
        return TransferFailure{fmt::format("HTTP {}", status)};
    return std::nullopt;
}

} // namespace

std::optional<TransferFailure> transferRest(const std::string& url, QFile& partial, const Download& request,
                                            Job& job) {
    const auto requireDisk = [&](bool succeeded) {
        if (!succeeded)
            fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(partial.fileName().toStdString()),
                 partial.errorString().toStdString());
    };
    QNetworkAccessManager network;
    QNetworkReply* reply = network.get(requestFrom(url, partial.size()));
    reply->setReadBufferSize(4 * MiB);

    // The loop only wakes us, so that no exception has to pass through Qt.
    QEventLoop loop;
    QTimer tick;
    QObject::connect(&tick, &QTimer::timeout, &loop, &QEventLoop::quit);
    QObject::connect(reply, &QNetworkReply::readyRead, &loop, &QEventLoop::quit);
    QObject::connect(reply, &QNetworkReply::finished, &loop, &QEventLoop::quit);
    // After a break Qt may ask again by itself, and would add the second body to the first.
    int answers = 0;
    QObject::connect(reply, &QNetworkReply::metaDataChanged, &loop,
                     [&] { answers += statusOf(*reply) / 100 == 2 ? 1 : 0; });
    tick.start(25);

    QElapsedTimer clock;
    clock.start();
    int64_t lastHeard = 0;
    int64_t received = 0;
    int64_t start = -1;
    do {
        loop.exec();
        job.checkCancelled();
        if (answers > 1)
            return TransferFailure{"the connection closed in mid-transfer", true};
        const int status = statusOf(*reply);
        const QByteArray body = reply->readAll();
        if (start < 0 && (status == httpOk || status == httpPartial)) {
            // "bytes 100-999/1000"
            start =
                status == httpOk ? 0 : reply->rawHeader("Content-Range").mid(6).split('-')[0].toLongLong();
            if (start < 0 || start > partial.size()) {
                requireDisk(partial.resize(0));
                return TransferFailure{"it sent another range than was asked for", true};
            }
            requireDisk(partial.resize(start));
        }
        if (start >= 0 && !body.isEmpty()) {
            received += body.size();
            if (start + received > request.mostBytes) {
                requireDisk(partial.resize(0));
                return TransferFailure{"it sends far more than the file's size"};
            }
            requireDisk(partial.write(body) == body.size() && partial.flush());
            const int64_t length = reply->header(QNetworkRequest::ContentLengthHeader).toLongLong();
            lastHeard = clock.elapsed();
            request.report({start + received, length > 0 ? start + std::min(length, request.mostBytes) : 0,
                            received * 1000 / std::max<int64_t>(lastHeard, 1)});
        }
        if (!reply->isFinished() && clock.elapsed() - lastHeard > request.retry.stall.count())
            return TransferFailure{fmt::format("it sent nothing for {:g} s",
                                               std::chrono::duration<double>(request.retry.stall).count()),
                                   true};
    } while (!reply->isFinished());
    if (auto failure = failureOf(*reply))
        return failure;
    // Qt does not always report a body that breaks off, and the checksum would then discard it.
    if (const int64_t length = reply->header(QNetworkRequest::ContentLengthHeader).toLongLong();
        start >= 0 && received < length)
        return TransferFailure{fmt::format("the connection closed after {} of {} bytes", received, length),
                               true};
    return std::nullopt;
}

} // namespace tg
