#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tg {

class Job;

/// For a source that opens some of its files only when they are needed. While `owner` lives, export
/// refuses to overwrite any of `paths`, which is called only for a target that exists.
void protectFiles(std::weak_ptr<const void> owner, std::function<std::vector<std::string>(Job&)> paths);

/// Throws Usage if the file at `path` is protected, under any of its names.
void requireUnprotected(const std::string& path, Job& job);

} // namespace tg
