#include "core/formats/url/url.h"

#include "core/formats/zarr/zarr.h"
#include "core/io/http/remote_file.h"
#include "core/io/http/url_store.h"
#include "core/work/job.h"

namespace tg {
namespace {

QUrl asFolder(QUrl url) {
    if (const QString path = url.path(QUrl::FullyEncoded); !path.endsWith(u'/'))
        url.setPath(path + u'/', QUrl::TolerantMode);
    return url;
}

SourcePtr open(const std::string& location, Job& job) {
    return openUrl(location, {}, job);
}

} // namespace

const Scheme httpScheme{"http://", open, nullptr};
const Scheme httpsScheme{"https://", open, nullptr};

SourcePtr openUrl(const std::string& location, const UrlOptions& options, Job& job) {
    const QUrl url(QString::fromStdString(location));
    if (!url.isValid() || url.host().isEmpty())
        fail(ErrorKind::Usage, "it is not a valid URL");
    const auto client = std::make_shared<http::Client>(options.retry);
    const auto storeAt = [&](const QUrl& folder) {
        return http::urlStore(client, asFolder(folder), options.blockBytes);
    };

    // Asked for a folder, servers answer 404, 403, an index page, an XML listing or an empty file.
    std::optional<Error> asFile;
    try {
        const auto resource = std::make_shared<const http::Resource>(client, url);
        if (const ByteSourcePtr file = http::openRemote(resource, options.blockBytes, job).bytes)
            return openStoredFile({file, {}}, storeAt(url.adjusted(QUrl::RemoveFilename)),
                                  url.fileName().toStdString(), 0, job);
    } catch (const http::PermanentError& refusal) {
        asFile = refusal;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Unrecognised)
            throw;
        asFile = error;
    }
    // Only Zarr knows its files by name. Other formats would have to list the folder.
    const Input folder{.store = storeAt(url)};
    const Result<bool> isZarr = attempt([&] { return zarrFormat.recognises(folder, job); });
    job.checkCancelled();
    if (isZarr && *isZarr)
        return zarrFormat.open(folder, job);
    if (asFile)
        throw *asFile;
    fail(ErrorKind::Io, "the server has no such file (HTTP 404), {}",
         isZarr ? "nor a Zarr store there"
                : "and it does not open as a Zarr store: " + isZarr.error().message());
}

} // namespace tg
