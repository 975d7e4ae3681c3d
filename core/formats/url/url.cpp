#include "core/formats/url/url.h"

#include "core/formats/collection/collection.h"
#include "core/formats/registry.h"
#include "core/formats/table_shards/table_shards.h"
#include "core/io/http/remote_file.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg {
namespace {

QUrl asFolder(QUrl url) {
    if (const QString path = url.path(QUrl::FullyEncoded); !path.endsWith(u'/'))
        url.setPath(path + u'/', QUrl::TolerantMode);
    return url;
}

SourcePtr open(const Location& location, Job& job) {
    return openUrl(location, {}, job);
}

} // namespace

const Scheme httpScheme{"http", open, nullptr};
const Scheme httpsScheme{"https", open, nullptr};

SourcePtr openUrl(const Location& location, const UrlOptions& options, Job& job) {
    const QUrl url(QString::fromStdString(location.withSecrets()));
    if (!url.isValid() || url.host().isEmpty())
        fail(ErrorKind::Usage, "it is not a valid URL");
    const auto client = std::make_shared<http::Client>(options.retry);
    const auto storeAt = [&](const QUrl& folder) {
        return http::urlStore(client, asFolder(folder), options.blockBytes);
    };

    if (std::vector<std::string> shards = table_shards::shardsMatching(url.fileName().toStdString());
        !shards.empty()) {
        const StorePtr folder = storeAt(url.adjusted(QUrl::RemoveFilename));
        if (!folder->open(shards[0], job).bytes)
            fail(ErrorKind::Io, "the server has no file {} (HTTP 404)", inQuotes(shards[0]));
        return listedSource(listCollection({.store = subsetOf(folder, std::move(shards))}, job));
    }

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
    const Input folder{.store = storeAt(url)};
    std::string alsoTried;
    for (const Format* format : formats()) {
        if (format->unlistedFolder.empty())
            continue;
        const Result<bool> isIts = attempt([&] { return format->recognises(folder, job); });
        job.checkCancelled();
        if (isIts && *isIts)
            return format->open(folder, job);
        alsoTried += isIts ? fmt::format(", nor {} there", format->unlistedFolder)
                           : fmt::format(", and it does not open as {}: {}", format->unlistedFolder,
                                         isIts.error().message());
    }
    if (asFile)
        throw *asFile;
    fail(ErrorKind::Io, "the server has no such file (HTTP 404){}", alsoTried);
}

} // namespace tg
