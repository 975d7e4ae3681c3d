#include "core/formats/open_source.h"

#include "core/formats/kept_sources.h"
#include "core/formats/outermost.h"
#include "core/formats/picture_folder/picture_folder.h"
#include "core/formats/python/shown_object.h"
#include "core/formats/registry.h"
#include "core/io/bytes/file_source.h"
#include "core/io/bytes/temporary_file.h"
#include "core/os/memory.h"
#include "core/os/sealed_memory.h"
#include "core/os/this_process.h"
#include "core/text/text.h"

#include <QResource>

#include <filesystem>

namespace tg {
namespace {

SourcePtr openFolder(const std::string& path, Listed listed, KeptSources* kept, Job& job) {
    // This comes before the registry, whose formats list the whole folder to recognise it.
    if (SourcePtr source = listed == Listed::Lazily ? openFirstPictures(path, job) : nullptr)
        return source;
    return openInput({.store = folderStore(path), .mayListLazily = listed == Listed::Lazily, .kept = kept},
                     job);
}

/// Readers seek, which a pipe cannot.
SourcePtr openStandardInput(Job& job) {
    TemporaryFile copy("it must be kept in a file");
    std::string part(MiB, '\0');
    int64_t total = 0;
    for (std::optional<int64_t> count; count != 0; total += count.value_or(0)) {
        job.checkCancelled();
        count =
            os::readStandardInput(std::as_writable_bytes(std::span(part)), std::chrono::milliseconds(100));
        if (count && *count < 0)
            fail(ErrorKind::Io, "cannot read it: {}", systemReason(errno));
        copy.append(std::string_view(part).substr(0, count.value_or(0)));
    }
    if (total == 0)
        fail(ErrorKind::Usage, "it is empty, or has been read already");
    return openStoredFile(StoredFile{copy.finish()}, nullptr, {}, 0, job);
}

SourcePtr openPlace(const Scheme& scheme, const Place& place, Listed listed, KeptSources* kept, Job& job) {
    const bool isLazy = listed == Listed::Lazily;
    if (place.key.empty())
        return openInput({.store = place.store, .mayListLazily = isLazy, .kept = kept}, job);
    const auto open = [&](const StorePtr& store, Job&) {
        const StoredFile file = store->open(place.key, job);
        if (!file.bytes)
            fail(ErrorKind::Io, "there is no such file");
        return openOutermostFile(file, store, place.key, isLazy, job);
    };
    // A file that is followed is also opened again after a lost connection, which may have changed nothing.
    return kept && scheme.digest ? kept->open(place.store, place.key, job, open) : open(place.store, job);
}

SourcePtr openLocation(const Location& location, Listed listed, KeptSources* kept, Job& job) {
    if (const Scheme* scheme = schemeOf(location))
        return scheme->locate ? openPlace(*scheme, scheme->locate(location, job), listed, kept, job)
                              : scheme->open(location, job);
    if (location.isBuiltIn()) {
        if (const QResource resource(QString::fromStdString(location.text())); resource.isValid())
            return openStoredFile({memorySource(Bytes::from(resource.uncompressedData().toStdString())), {}},
                                  nullptr, {}, 0, job);
    }
    const std::filesystem::path path(location.withSecrets());
    if (std::error_code ignored; is_directory(path, ignored))
        return openFolder(path, listed, kept, job);
    return openOutermostFile({openFile(path), {}}, folderStore(path.parent_path()), path.filename(),
                             listed == Listed::Lazily, job);
}

} // namespace

SourcePtr openSource(const Location& location, Job& job, Listed listed, KeptSources* kept) {
    if (location == "-")
        return within("standard input", [&] { return openStandardInput(job); });
    return within(printable(location.text()), [&] { return openLocation(location, listed, kept, job); });
}

StorePtr folderAt(const Location& location, Job& job) {
    if (const Scheme* scheme = schemeOf(location)) {
        const Place place = scheme->locate ? scheme->locate(location, job) : Place();
        return place.key.empty() ? place.store : nullptr;
    }
    std::error_code ignored;
    return location.isPath() && std::filesystem::is_directory(location.withSecrets(), ignored)
               ? folderStore(location.withSecrets())
               : nullptr;
}

Opener openerOfSharedMemory(const os::Descriptor& memory) {
    const std::optional<os::FileStatus> status = os::statusOf(memory.number());
    if (!status || !os::isSealed(memory.number()))
        fail(ErrorKind::Io, "the values from Python did not come in sealed memory");
    const std::shared_ptr<const uint8_t> pages = os::mapReadOnly(memory.number(), 0, status->size);
    if (!pages)
        fail(ErrorKind::Io, "cannot map {} from Python: {}", formatBytes(status->size), systemReason(errno));
    return
        [bytes = Bytes(pages, pages.get(), status->size)](Job& job) { return openShownObject(bytes, job); };
}

} // namespace tg
