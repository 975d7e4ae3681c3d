#include "core/io/download_attempt.h"

#include "core/array/text.h"
#include "core/io/http/resource.h"

#include <QElapsedTimer>
#include <QFile>

namespace tg {
namespace {

void transfer(const http::Resource& resource, QFile& partial, const Download& request, const Job& job) {
    const auto requireDisk = [&](bool succeeded) {
        if (!succeeded)
            fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(partial.fileName().toStdString()),
                 partial.errorString().toStdString());
    };
    QElapsedTimer clock;
    clock.start();
    const auto reply = resource.get(partial.size() > 0 ? fmt::format("{}-", partial.size()) : "", job);
    if (reply->status() == http::statusBeyondEnd) // All is here, or it is another file: the hash will tell.
        return;
    if (http::isMissing(*reply))
        throw http::Refusal(reply->statusText());
    const int64_t start = reply->status() == http::statusWhole ? 0 : http::contentRangeOf(*reply).first;
    if (start > partial.size()) {
        requireDisk(partial.resize(0));
        throw http::Setback("it sent another range than was asked for");
    }
    requireDisk(partial.resize(start));

    const int64_t length = reply->contentLength().value_or(0);
    int64_t received = 0;
    for (QByteArray part; !(part = reply->next()).isEmpty();) {
        received += part.size();
        if (start + received > request.mostBytes) {
            requireDisk(partial.resize(0));
            throw http::Refusal("it sends far more than the file's size");
        }
        requireDisk(partial.write(part) == part.size() && partial.flush());
        request.report({start + received, length > 0 ? start + std::min(length, request.mostBytes) : 0,
                        received * 1000 / std::max<int64_t>(clock.elapsed(), 1)});
    }
}

} // namespace

std::optional<TransferFailure> transferRest(const std::string& url, QFile& partial, const Download& request,
                                            Job& job) {
    try {
        transfer({std::make_shared<http::Client>(request.retry), QUrl(QString::fromStdString(url))}, partial,
                 request, job);
        return std::nullopt;
    } catch (const http::Setback& setback) {
        return TransferFailure{setback.message(), true};
    } catch (const http::Refusal& refusal) {
        return TransferFailure{refusal.message()};
    }
}

} // namespace tg
