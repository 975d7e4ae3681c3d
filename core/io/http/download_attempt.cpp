#include "core/io/http/download_attempt.h"

#include "core/io/http/fields.h"
#include "core/io/http/resource.h"
#include "core/text/text.h"

#include <QElapsedTimer>
#include <QFile>

namespace tg {
namespace {

constexpr int64_t enoughToTellAPage = 256;

void transfer(int64_t offset, const http::Resource& resource, QFile& partial, const Download& request,
              const Job& job) {
    const auto requireDisk = [&](bool succeeded) {
        if (!succeeded)
            fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(partial.fileName().toStdString()),
                 partial.errorString().toStdString());
    };
    QElapsedTimer clock;
    clock.start();
    const auto reply = resource.get(offset > 0 ? fmt::format("{}-", offset) : "", job);
    if (reply->status() == http::statusBeyondEnd) // All is here, or it is another file: the hash will tell.
        return;
    if (http::isMissing(*reply))
        throw http::Refusal(reply->statusText());
    const auto range =
        reply->status() == http::statusWhole ? http::ContentRange() : http::contentRangeOf(*reply);
    const int64_t start = range.first;
    if (start > offset) {
        requireDisk(partial.resize(0));
        throw http::Setback("it sent another range than was asked for");
    }
    QByteArray part = QByteArray::fromStdString(reply->beginning(start == 0 ? enoughToTellAPage : 1));
    if (start == 0 && http::isPage(*reply, part.toStdString()))
        throw http::Refusal("it answers with a web page, not the file; the network may want a login");
    requireDisk(partial.resize(start));

    const int64_t size = start == 0 ? reply->contentLength().value_or(0) : range.fileSize.value_or(0);
    int64_t received = 0;
    for (; !part.isEmpty(); part = reply->next()) {
        received += part.size();
        if (start + received > request.mostBytes) {
            requireDisk(partial.resize(0));
            throw http::Refusal("it sends far more than the file's size");
        }
        // Qt gives no reason for a write that a full disk cuts short, only for the one after it.
        while (!part.isEmpty()) {
            const qint64 written = partial.write(part);
            requireDisk(written > 0 && partial.flush());
            part.remove(0, written);
        }
        request.report({start + received, std::min(size, request.mostBytes),
                        received * 1000 / std::max<int64_t>(clock.elapsed(), 1)});
    }
    // A server may send less of a range than it was asked for.
    if (start + received < size)
        throw http::Setback(fmt::format("it stopped after {} of {} bytes", start + received, size));
}

} // namespace

std::optional<TransferFailure> transferFrom(int64_t offset, const std::string& url, QFile& partial,
                                            const Download& request, Job& job) {
    try {
        transfer(offset, {std::make_shared<http::Client>(request.retry), QUrl(QString::fromStdString(url))},
                 partial, request, job);
        return std::nullopt;
    } catch (const http::Setback& setback) {
        return TransferFailure{setback.message(), true, setback.wantedPause};
    } catch (const http::Refusal& refusal) {
        return TransferFailure{refusal.message()};
    }
}

} // namespace tg
