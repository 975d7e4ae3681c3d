#include "core/io/http/download.h"

#include "core/base/error.h"
#include "core/io/http/fields.h"
#include "core/io/http/resource.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QElapsedTimer>
#include <QFile>
#include <QScopeGuard>
#include <fmt/format.h>

#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

struct TransferFailure {
    std::string reason;
    bool isTransient = false;
    std::chrono::milliseconds retryAfter{0};
};

constexpr int64_t enoughToTellAPage = 256;

/// One request for the file from `offset` on, into `partial`, which is open for appending. The bytes that
/// are there are dropped only once the server sends something that may be the file.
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
        throw http::PermanentError(reply->statusText());
    const auto range =
        reply->status() == http::statusWhole ? http::ContentRange() : http::contentRangeOf(*reply);
    const int64_t start = range.first;
    if (start > offset) {
        requireDisk(partial.resize(0));
        throw http::TransientError("it sent another range than was asked for");
    }
    std::string part = reply->beginning(start == 0 ? enoughToTellAPage : 1);
    if (start == 0 && http::isPage(*reply, part))
        throw http::PermanentError("it answers with a web page, not the file; the network may want a login");
    requireDisk(partial.resize(start));

    const int64_t size = start == 0 ? reply->contentLength().value_or(0) : range.fileSize.value_or(0);
    int64_t received = 0;
    for (; !part.empty(); part = reply->next()) {
        received += std::ssize(part);
        if (start + received > request.mostBytes) {
            requireDisk(partial.resize(0));
            throw http::PermanentError("it sends far more than the file's size");
        }
        // Qt gives no reason for a write that a full disk cuts short, only for the one after it.
        while (!part.empty()) {
            const qint64 written = partial.write(part.data(), std::ssize(part));
            requireDisk(written > 0 && partial.flush());
            part.erase(0, written);
        }
        request.report({start + received, std::min(size, request.mostBytes),
                        received * 1000 / std::max<int64_t>(clock.elapsed(), 1)});
    }
    // A server may send less of a range than it was asked for.
    if (start + received < size)
        throw http::TransientError(fmt::format("it stopped after {} of {} bytes", start + received, size));
}

/// Faults of the server are returned, and those of the disk are thrown.
std::optional<TransferFailure> transferFrom(int64_t offset, const std::string& url, QFile& partial,
                                            const Download& request, Job& job) {
    try {
        transfer(offset, {std::make_shared<http::Client>(request.retry), QUrl(QString::fromStdString(url))},
                 partial, request, job);
        return std::nullopt;
    } catch (const http::TransientError& error) {
        return TransferFailure{error.message(), true, error.retryAfter};
    } catch (const http::PermanentError& error) {
        return TransferFailure{error.message()};
    }
}

/// Leaves `partial` whole and right, or says why not.
std::optional<TransferFailure> tryUrl(const Location& url, QFile& partial, const Download& request,
                                      Job& job) {
    // If the bytes that were kept belong to another version of the file, the second pass does without.
    for (int64_t offset = partial.size();; offset = 0) {
        if (auto failure = transferFrom(offset, url.withSecrets(), partial, request, job))
            return failure;
        if (request.isRight(partial.fileName().toStdString()))
            return std::nullopt;
        if (offset == 0) {
            partial.resize(0);
            return TransferFailure{"what it sent does not have the published SHA-256 checksum"};
        }
    }
}

} // namespace

std::string partialPath(const std::string& path) {
    return fs::path(path).replace_filename("." + fs::path(path).filename().string() + ".part");
}

size_t download(const Download& request, Job& job) {
    QFile partial(QString::fromStdString(partialPath(request.path)));
    if (!partial.open(QIODevice::Append | QIODevice::Unbuffered))
        fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(request.path),
             partial.errorString().toStdString());
    const auto leaveNothingEmpty = qScopeGuard([&] {
        if (partial.isOpen() && partial.size() == 0)
            partial.remove();
    });

    std::vector<TransferFailure> failures(request.urls.size(), {"not tried", true});
    int64_t furthest = partial.size();
    for (int failedRounds = 0;;) {
        ++failedRounds;
        for (size_t i = 0; i < request.urls.size(); ++i) {
            if (!failures[i].isTransient)
                continue;
            const auto failure = tryUrl(request.urls[i], partial, request, job);
            if (!failure) {
                partial.close();
                std::error_code error;
                if (request.converts(partialPath(request.path)))
                    fs::remove(partialPath(request.path), error);
                else
                    fs::rename(partialPath(request.path), request.path, error);
                if (error)
                    fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(request.path), error.message());
                return i;
            }
            failures[i] = *failure;
            if (partial.size() > furthest) {
                furthest = partial.size();
                failedRounds = 0;
            }
        }
        if (failedRounds >= request.retry.rounds ||
            std::ranges::none_of(failures, &TransferFailure::isTransient))
            break;
        http::pause(std::max<std::chrono::milliseconds>(
                        request.retry.firstPause * (1 << std::max(0, failedRounds - 1)),
                        std::ranges::max(failures, {}, &TransferFailure::retryAfter).retryAfter),
                    job);
    }
    std::vector<std::string> reasons;
    for (size_t i = 0; i < failures.size(); ++i)
        reasons.push_back(fmt::format("{} ({})", printable(request.urls[i].text()), failures[i].reason));
    fail(ErrorKind::Io, "cannot download {}", fmt::join(reasons, ", nor "));
}

} // namespace tg
