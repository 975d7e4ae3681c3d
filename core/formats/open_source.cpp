#include "core/formats/open_source.h"

#include "core/formats/format.h"
#include "core/formats/scheme.h"
#include "core/io/bytes/file_source.h"
#include "core/io/http/credentials.h"
#include "core/text/text.h"

#include <QResource>

#include <filesystem>

namespace tg {
namespace {

SourcePtr openLocation(const std::string& location, Job& job) {
    if (const Scheme* scheme = schemeOf(location))
        return scheme->open(location, job);
    if (location.starts_with(":/")) {
        if (const QResource resource(QString::fromStdString(location)); resource.isValid())
            return openStoredFile({memorySource(Bytes::from(resource.uncompressedData().toStdString())), {}},
                                  nullptr, {}, 0, job);
    }
    const std::filesystem::path path(location);
    if (std::error_code ignored; is_directory(path, ignored))
        return openInput({.store = folderStore(location)}, job);
    return openStoredFile({openFile(location), {}}, folderStore(path.parent_path()), path.filename(), 0, job);
}

} // namespace

SourcePtr openSource(const std::string& location, Job& job) {
    return within(printable(http::withoutSecrets(location)), [&] { return openLocation(location, job); });
}

} // namespace tg
