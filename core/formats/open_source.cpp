#include "core/formats/open_source.h"

#include "core/formats/outermost.h"
#include "core/formats/picture_folder/picture_folder.h"
#include "core/formats/registry.h"
#include "core/io/bytes/file_source.h"
#include "core/text/text.h"

#include <QResource>

#include <filesystem>

namespace tg {
namespace {

SourcePtr openFolder(const std::string& path, Listed listed, Job& job) {
    // This comes before the registry, whose formats list the whole folder to recognise it.
    if (SourcePtr source = listed == Listed::Lazily ? openFirstPictures(path, job) : nullptr)
        return source;
    return openInput({.store = folderStore(path), .mayListLazily = listed == Listed::Lazily}, job);
}

SourcePtr openLocation(const Location& location, Listed listed, Job& job) {
    if (const Scheme* scheme = schemeOf(location))
        return scheme->open(location, job);
    if (location.isBuiltIn()) {
        if (const QResource resource(QString::fromStdString(location.text())); resource.isValid())
            return openStoredFile({memorySource(Bytes::from(resource.uncompressedData().toStdString())), {}},
                                  nullptr, {}, 0, job);
    }
    const std::filesystem::path path(location.withSecrets());
    if (std::error_code ignored; is_directory(path, ignored))
        return openFolder(path, listed, job);
    return openOutermostFile({openFile(path), {}}, folderStore(path.parent_path()), path.filename(),
                             listed == Listed::Lazily, job);
}

} // namespace

SourcePtr openSource(const Location& location, Job& job, Listed listed) {
    return within(printable(location.text()), [&] { return openLocation(location, listed, job); });
}

} // namespace tg
