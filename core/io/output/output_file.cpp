#include "core/io/output/output_file.h"

#include "core/base/error.h"
#include "core/io/bytes/file_source.h"
#include "core/os/new_file.h"
#include "core/text/text.h"

#include <filesystem>

// Not QSaveFile, which cannot reach a path that is not UTF-8, and takes no notice when a sync fails.
namespace tg {
namespace {

namespace fs = std::filesystem;

/// A link is written through, even if its target does not exist yet.
fs::path behindLinks(fs::path path) {
    constexpr int mostLinks = 40;
    std::error_code ignored;
    for (int link = 0; link < mostLinks && fs::is_symlink(path, ignored); ++link)
        path = path.parent_path() / fs::read_symlink(path, ignored);
    return path;
}

} // namespace

struct OutputFile::Draft {
    Draft(fs::path path, os::NewFile::Readers readers)
        : target(std::move(path)), file(target.has_parent_path() ? target.parent_path() : ".", readers) {}

    fs::path target;
    os::NewFile file;
    int64_t position = 0;
};

OutputFile::OutputFile(const std::string& path) : m_path(path) {
    if (isOpenAsSource(path))
        fail(ErrorKind::Usage, "refusing to overwrite {}, which is open as a source", inQuotes(path));
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    if (!status_known(old))
        fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(path), error.message());
    if (exists(old) && !is_regular_file(old))
        fail(ErrorKind::Usage, "cannot write {}: it is not a regular file", inQuotes(path));
    require(!exists(old) || os::mayWrite(path));

    using enum os::NewFile::Readers;
    m_file = std::make_unique<Draft>(behindLinks(path), exists(old) ? Owner : AsUmaskAllows);
    require(static_cast<bool>(m_file->file));
    if (exists(old))
        os::copyAccess(path, m_file->file.path());
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
    overwrite(m_file->position, bytes);
    m_file->position += std::ssize(bytes);
}

void OutputFile::overwrite(int64_t offset, std::string_view bytes) {
    require(m_file->file.write(offset, bytes));
}

int64_t OutputFile::position() const {
    return m_file->position;
}

void OutputFile::sync() {
    require(m_file->file.sync());
}

void OutputFile::commit() {
    sync();
    require(m_file->file.takeName(m_file->target));
}

void OutputFile::require(bool succeeded) const {
    if (!succeeded)
        fail(ErrorKind::Io, "cannot write {}: {}", inQuotes(m_path), systemReason(errno));
}

} // namespace tg
