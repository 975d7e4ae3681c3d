#pragma once

#include "core/io/bytes/byte_source.h"

#include "core/base/error.h"

#include <map>

namespace tg {

/// Whether it begins with the header of a tar member, whose checksum is right.
bool looksLikeTar(std::string_view head);

/// A file in a tar, as its headers describe it.
struct TarEntry {
    enum class Kind { File, HardLink, SymbolicLink };

    std::string name; ///< Without "./" or "/" in front.
    Kind kind = Kind::File;
    std::string target; ///< Of a link. That of a hard link is a name like the one above.
    int64_t offset = 0;
    int64_t size = 0;
    /// Why its contents cannot be had.
    std::optional<Error> fault;
};

/// Reads a tar's headers in one pass: ustar, GNU and pax. It is for one thread at a time.
class TarWalker {
public:
    explicit TarWalker(ByteSourcePtr file) : m_file(std::move(file)) {}

    /// Nothing at the end. Folders, devices and pipes hold no data, and are skipped. Tars that were joined
    /// end to end read as one. It throws where it cannot go on, and may be asked again if it was interrupted.
    std::optional<TarEntry> next(Job& job);

private:
    using Records = std::map<std::string, std::string, std::less<>>;

    std::string_view peek(int64_t offset, int64_t length, Job& job);
    std::string_view read(int64_t offset, int64_t length, Job& job);
    /// Skips the zeros that end an archive. Nothing if no other follows.
    std::optional<int64_t> firstHeaderFrom(int64_t offset, Job& job);
    /// Reads the headers that only describe a further one, and gives the offset of that.
    int64_t readExtensions(int64_t offset, Records& records, Job& job);
    std::string headerAt(int64_t offset, Job& job);

    ByteSourcePtr m_file;
    int64_t m_position = 0;
    std::optional<Error> m_cut; ///< The last entry's data ends early.
    int64_t m_windowBegin = 0;
    std::string m_window;
    int64_t m_ahead = 0;
};

} // namespace tg
