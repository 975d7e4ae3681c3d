#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/stores/store.h"
#include "core/source/source.h"
#include "tests/fuzz/targets/notation.h"

namespace tg::fuzz {

/// The heads of a Bundle that say what holds its files. Any other is the name of the one to open, in
/// a folder with the rest. A bundle without files is itself a file.
inline constexpr std::string_view inFolder = "folder";
inline constexpr std::string_view inZipWithoutChecksums = "zip";
inline constexpr std::string_view inStoredZip = "stored";
inline constexpr std::string_view inDeflatedZip = "deflated";

/// Opens a Bundle as the program opens a path, but all in memory.
SourcePtr openBundle(std::string_view input, Job& job);

StorePtr storeOf(StoreKind kind, const Bundle& bundle);

/// It copies what is fetched, as a file does, so that ASan knows where each piece ends.
ByteSourcePtr fileOf(std::string_view bytes);

} // namespace tg::fuzz
