#pragma once

#include "core/io/byte_source.h"

namespace tg {

/// Opens a file read-only. Reading throws Changed once the file has been written to, so old and
/// new values never mix.
ByteSourcePtr openFile(const std::string& path);

/// Whether some source of this process is reading the file at `path`, under any of its names.
bool isOpenAsSource(const std::string& path);

/// The text of an `errno` value, to end a message.
std::string systemReason(int code);

} // namespace tg
