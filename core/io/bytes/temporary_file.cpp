#include "core/io/bytes/temporary_file.h"

#include "core/base/error.h"
#include "core/io/bytes/file_source.h"
#include "core/text/text.h"

#include <cstdlib>

namespace tg {

std::string temporaryFolder(const std::string& usual) {
    const char* chosen = std::getenv("TMPDIR");
    return chosen && *chosen != '\0' ? chosen : usual;
}

TemporaryFile::TemporaryFile(std::string need, const std::string& folder)
    : m_need(std::move(need)), m_folder(folder), m_file(folder, os::NewFile::Readers::Owner) {
    require(static_cast<bool>(m_file));
}

void TemporaryFile::write(int64_t offset, std::string_view bytes) {
    require(m_file.write(offset, bytes));
    m_size = std::max(m_size, offset + std::ssize(bytes));
}

ByteSourcePtr TemporaryFile::finish() const {
    return openOwnFile(m_file.path());
}

void TemporaryFile::require(bool succeeded) const {
    if (!succeeded)
        fail(ErrorKind::Io,
             "{}, but a temporary file cannot be written in {} ({}); set TMPDIR to another folder", m_need,
             inQuotes(m_folder), systemReason(errno));
}

} // namespace tg
