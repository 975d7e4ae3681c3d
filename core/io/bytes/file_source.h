#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg {

/// Opens a file read-only. Reading throws Changed once the file has been written to, so old and
/// new values never mix. While another process has it open for writing it is revocable, and `verify`
/// reads again what the job has read.
ByteSourcePtr openFile(const std::string& path);
/// A file that this process has finished writing, and that no other can reach.
ByteSourcePtr openOwnFile(const std::string& path);

/// From now on, every file in tmpfs is taken to have a writer. One that comes and goes there may leave
/// no trace but the contents, which matters to a program that remembers results for long.
void distrustFilesInMemory();

/// Whether some source of this process is reading the file at `path`, under any of its names.
bool isOpenAsSource(const std::string& path);

/// The text of an `errno` value, to end a message.
std::string systemReason(int code);

} // namespace tg
