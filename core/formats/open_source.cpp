#include "core/formats/open_source.h"

#include "core/formats/format.h"
#include "core/formats/registry.h"
#include "core/io/bytes/file_source.h"
#include "core/text/text.h"

#include <QResource>

#include <filesystem>

namespace tg {
namespace {

SourcePtr openLocation(const Location& location, Job& job) {
    if (const Scheme* scheme = schemeOf(location))
        return scheme->open(location, job);
    if (location.isBuiltIn()) {
        if (const QResource resource(QString::fromStdString(location.text())); resource.isValid())
            return openStoredFile({memorySource(Bytes::from(resource.uncompressedData().toStdString())), {}},
                                  nullptr, {}, 0, job);
    }
    const std::filesystem::path path(location.withSecrets());
    if (std::error_code ignored; is_directory(path, ignored))
        return openInput({.store = folderStore(path)}, job);
    return openStoredFile({openFile(path), {}}, folderStore(path.parent_path()), path.filename(), 0, job);
}

} // namespace

SourcePtr openSource(const Location& location, Job& job) {
    return within(printable(location.text()), [&] { return openLocation(location, job); });
}

} // namespace tg
