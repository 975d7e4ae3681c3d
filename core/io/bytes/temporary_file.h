#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/os/new_file.h"

namespace tg {

/// TMPDIR, whether or not it exists, or else `usual`.
std::string temporaryFolder(const std::string& usual = "/tmp");

/// Bytes that are written once and then read, in a file that nothing leaves behind.
class TemporaryFile {
public:
    /// Each error begins with `need`, such as "it must be unpacked".
    explicit TemporaryFile(std::string need, const std::string& folder = temporaryFolder());

    void write(int64_t offset, std::string_view bytes);
    void append(std::string_view bytes) { write(m_size, bytes); }
    /// The file lasts as long as the result.
    ByteSourcePtr finish() const;

private:
    void require(bool succeeded) const;

    std::string m_need;
    std::string m_folder;
    os::NewFile m_file;
    int64_t m_size = 0;
};

} // namespace tg
