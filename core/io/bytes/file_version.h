#pragma once

#include <optional>
#include <string>

namespace tg {

/// As `Store::versionOf`, of a local file. It waits some milliseconds for one that has just been written,
/// and gives nothing for one that may have a writer.
std::optional<std::string> versionOfFile(const std::string& path);

} // namespace tg
