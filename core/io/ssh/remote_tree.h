#pragma once

#include "core/io/ssh/host.h"

#include <filesystem>
#include <set>

namespace tg::ssh {

struct Entry {
    std::string name;
    /// Of what a link leads to. Its kind stays Link if that is nothing.
    FileInfo info;
    bool isLink = false;

    bool isFolder() const { return info.kind == FileInfo::Kind::Folder; }
    bool standsForFile() const {
        return info.kind == FileInfo::Kind::File || info.kind == FileInfo::Kind::Link;
    }
};

struct FolderListing {
    std::vector<Entry> entries;                               ///< In the order of their names.
    std::map<std::string, std::filesystem::path> linkTargets; ///< Real paths, by the link's name.
    int64_t written = -1; ///< The folder's own date, once it had been listed.
    std::optional<Error> fault;
    bool isMissing = false; ///< There is no such folder, though there may be a broken link.

    const Entry* find(std::string_view name) const;
};

/// The folders below one on the server. Each is listed once, and many in one round trip. A folder's key is ""
/// or ends in "/". Thread-safe.
class RemoteTree {
public:
    RemoteTree(HostPtr host, const std::string& root);

    std::string pathOf(const std::string& key) const { return m_root + key; }

    /// Those who ask go on to the folder's neighbours, so the smaller of these are listed with it.
    const FolderListing& list(const std::string& folder, const Job& job);
    /// The same, but it gives up on a large folder, and remembers that.
    void listIfSmall(const std::string& folder, const Job& job);
    /// Null unless it has been listed.
    const FolderListing* listed(const std::string& folder) const;
    /// What the listings so far say of a file: its entry, or null if it is absent.
    std::optional<const Entry*> lookUp(const std::string& key) const;

    /// As `walkFolder` on disk. A folder that is not entered comes without an entry.
    void walk(const Job& job, const std::function<void(const std::string& key, const Entry*)>& visit);
    /// As RemoteFolder::realPathOf.
    std::filesystem::path realPathOf(const std::string& key, const Job& job);

private:
    /// Lists those that are not known, but of all after the first `needed` only the small ones.
    void fetch(const std::vector<std::string>& folders, size_t needed, const Job& job);
    std::vector<std::string> withNeighbours(const std::string& folder) const;

    HostPtr m_host;
    std::string m_root; ///< Ends in "/".

    mutable std::mutex m_mutex;
    std::condition_variable m_fetchEnded;
    bool m_isFetching = false; ///< One at a time, which bounds the handles.
    std::map<std::string, FolderListing> m_folders;
    std::set<std::string> m_largeFolders;
    int64_t m_entryCount = 0;
    std::optional<std::filesystem::path> m_realRoot;
};

/// With no link on the way. Empty if there is no such file or folder.
std::filesystem::path realPathAt(Host& host, const std::string& path, const Job& job);

/// Of a file's or a folder's key.
std::string folderAbove(const std::string& key);

} // namespace tg::ssh
