#pragma once

#include <string>
#include <string_view>

namespace tg {

/// Says, from its first bytes, what a file that no format recognises seems to be.
std::string describeForeignFile(std::string_view head);

/// Whether it is the note that Git leaves in place of a large file that has not been fetched.
bool isLfsPointer(std::string_view head);

/// Whether it begins as a pickle, a Parquet file or an Arrow file does, which no note ever will.
bool isForeignData(std::string_view head);

} // namespace tg
