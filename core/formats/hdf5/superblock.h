#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg::hdf5 {

inline constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";

/// Where the signature lies: at 0, or after a user block of 512 bytes times a power of two.
std::optional<int64_t> findSuperblock(const ByteSource& file, Job& job);

/// Whether a writer that allows readers (SWMR) has the file open, or has left it so.
bool isMarkedSwmr(const ByteSource& file, Job& job);

struct FileState {
    int64_t statedSize = 0;
    bool isSwmr = false;
};

/// Throws unless the file is HDF5, has the size that it states, and is not being written. With
/// `allowsSwmr`, a file that is marked so passes too.
FileState requireFinished(const ByteSource& file, Job& job, bool allowsSwmr = false);

/// Whether other bytes than zeros follow soon after the size that the file states.
bool goesOnAfter(const ByteSource& file, int64_t statedSize, Job& job);

/// Whether the user block says that it is a MAT file.
bool hasMatlabHeader(std::string_view head);

/// Whether the user block holds more than text, as when the file is one member of a tar.
bool hasBinaryUserBlock(const ByteSource& file, Job& job);

} // namespace tg::hdf5
