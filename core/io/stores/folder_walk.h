#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>

namespace tg {

class Job;

/// Chooses the links to folders that one walk of `root` follows, so that it goes round no cycle and
/// does not take a folder twice because a link, such as "latest", also leads there.
class FolderLinks {
public:
    explicit FolderLinks(const std::filesystem::path& root);
    /// For a folder on any machine, whose path has no link in it.
    static FolderLinks ofRealPath(const std::filesystem::path& root);

    /// If so, the walk is taken to cover the link's target from now on.
    bool follows(const std::filesystem::path& link);
    /// The same by the real paths of its target, and of the folder in which it lies.
    bool follows(const std::filesystem::path& target, const std::filesystem::path& folder);

private:
    FolderLinks() = default;

    std::filesystem::path m_root;
    std::set<std::filesystem::path> m_covered;
};

/// Visits the key of each file below `root`, and of each link that leads nowhere, in no fixed order. A
/// folder that it does not enter, being hidden or unreadable, comes as a key that ends in "/".
/// `visitFolder` is told the path of each one that it enters.
void walkFolder(const std::filesystem::path& root, Job& job,
                const std::function<void(const std::string& key)>& visit,
                const std::function<void(const std::filesystem::path&)>& visitFolder = {});

/// Whether it is a file, or a link that leads nowhere and so may stand for one.
bool standsForFile(const std::filesystem::directory_entry& entry);

} // namespace tg
