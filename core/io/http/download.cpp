#include "core/io/http/download.h"

#include "core/base/error.h"
#include "core/io/http/download_attempt.h"
#include "core/io/http/resource.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QFile>
#include <QScopeGuard>
#include <fmt/format.h>

#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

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
    for (int setbacks = 0;;) {
        ++setbacks;
        for (size_t i = 0; i < request.urls.size(); ++i) {
            if (!failures[i].mayPass)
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
                setbacks = 0;
            }
        }
        if (setbacks >= request.retry.rounds || std::ranges::none_of(failures, &TransferFailure::mayPass))
            break;
        http::pause(std::max<std::chrono::milliseconds>(
                        request.retry.firstPause * (1 << std::max(0, setbacks - 1)),
                        std::ranges::max(failures, {}, &TransferFailure::wantedPause).wantedPause),
                    job);
    }
    std::vector<std::string> reasons;
    for (size_t i = 0; i < failures.size(); ++i)
        reasons.push_back(fmt::format("{} ({})", printable(request.urls[i].text()), failures[i].reason));
    fail(ErrorKind::Io, "cannot download {}", fmt::join(reasons, ", nor "));
}

} // namespace tg
