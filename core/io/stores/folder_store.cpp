#include "core/io/bytes/file_source.h"
#include "core/io/bytes/file_version.h"
#include "core/io/stores/folder_walk.h"
#include "core/io/stores/member_tally.h"
#include "core/io/stores/whole_file.h"
#include "core/os/file.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace tg {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::system_clock;

bool isPlainFolder(const fs::directory_entry& entry) {
    std::error_code ignored;
    return entry.is_directory(ignored) && !entry.is_symlink(ignored);
}

bool isLinkToOtherFolder(const fs::directory_entry& entry) {
    std::error_code ignored;
    if (!entry.is_symlink(ignored) || !entry.is_directory(ignored))
        return false;
    const fs::path target = fs::canonical(entry.path(), ignored);
    const fs::path here = fs::canonical(entry.path().parent_path(), ignored);
    return std::ranges::mismatch(target, here).in1 != target.end();
}

class FolderStore final : public TalliedStore {
public:
    explicit FolderStore(fs::path root) : m_root(std::move(root)) { requireSameFolder({}); }

    StoreKind kind() const override { return StoreKind::Folder; }

    std::vector<std::string> keys(Job& job) const override {
        const std::scoped_lock lock(m_mutex);
        if (!m_keys)
            m_keys = list(job);
        m_isListed = true;
        return *m_keys;
    }

    StoredFile open(const std::string& key, Job&) const override {
        return {openUnlessNew(key, m_isListed), {}};
    }

    std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const override {
        const ByteSourcePtr file = openUnlessNew(key, false);
        return file ? std::optional(wholeFile(*file, key, mostBytes, job)) : std::nullopt;
    }

    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        return namesWhere(folder, job, [](const fs::directory_entry& entry) {
            return standsForFile(entry) || isPlainFolder(entry);
        });
    }

    std::vector<std::string> linkedFoldersIn(const std::string& folder, Job& job) const override {
        return namesWhere(folder, job, isLinkToOtherFolder);
    }

    std::optional<std::string> versionOf(const std::string& key, Job&) const override {
        return versionOfFile(pathOf(key));
    }

    std::optional<std::string> pathOnDisk(const std::string& key) const override {
        return pathOf(key).string();
    }

private:
    /// Listed files are opened at once, and may be as new as the listing. Others, such as chunks and
    /// pictures, are opened as they are needed, and must not be newer than those that have been read.
    ByteSourcePtr openUnlessNew(const std::string& key, bool mayBeNew) const {
        const fs::path path = pathOf(key);
        const std::optional<os::FileStatus> status = os::statusOf(path);
        if (!status && (errno == ENOENT || errno == ENOTDIR)) {
            refuseBrokenLink(key);
            return {};
        }
        if (!mayBeNew && status && isNew(*status))
            fail(ErrorKind::Changed,
                 "{} changed on disk, or was replaced, while the folder was open; open it again",
                 inQuotes(key));
        const ByteSourcePtr file = openFile(path);
        requireSameFolder(fs::path(key).parent_path());
        return file;
    }

    std::vector<std::string> namesWhere(const std::string& folder, Job& job,
                                        bool (*isWanted)(const fs::directory_entry&)) const {
        std::vector<std::string> names;
        std::error_code error;
        fs::directory_iterator entry(folder.empty() ? m_root : pathOf(folder), error);
        if (!folder.empty() &&
            (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory))
            return {};
        for (; !error && entry != end(entry); entry.increment(error)) {
            job.checkCancelled();
            std::error_code ignored;
            if (isWanted(*entry))
                names.push_back(entry->path().filename().string() +
                                (entry->is_directory(ignored) ? "/" : ""));
        }
        if (error)
            fail(ErrorKind::Io, "cannot list the folder: {}", error.message());
        std::ranges::sort(names);
        return names;
    }

    fs::path pathOf(const std::string& key) const {
        const fs::path relative = fs::path(key).lexically_normal();
        if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
            fail(ErrorKind::Damaged, "the name {} leads outside the folder", inQuotes(key));
        return m_root / relative;
    }

    /// A date in the future says nothing.
    bool isNew(const os::FileStatus& status) const {
        const auto isSinceOpening = [&](Clock::time_point time) {
            return time > m_opened && time <= Clock::now();
        };
        return isSinceOpening(status.written) || isSinceOpening(status.touched);
    }

    /// Moving another folder into its place leaves the dates of the files inside as they were.
    void requireSameFolder(const fs::path& folder) const {
        const std::optional<os::FileStatus> status = os::statusOf(m_root / folder);
        std::unique_lock lock(m_identitiesMutex);
        if (const auto known = m_identities.find(folder.native()); known != m_identities.end()) {
            if (!status || status->identity != known->second)
                fail(ErrorKind::Changed, "the folder was moved or replaced while it was open; open it again");
            return;
        }
        lock.unlock();
        if (!folder.empty())
            requireSameFolder(folder.parent_path());
        lock.lock();
        if (status)
            m_identities.emplace(folder.native(), status->identity);
    }

    /// A file behind a broken link, as git-annex or an unmounted disk leaves, is out of reach, not absent.
    void refuseBrokenLink(const std::string& key) const {
        std::error_code ignored;
        for (fs::path part = key; !part.empty(); part = part.parent_path()) {
            const fs::path path = m_root / part;
            const fs::file_status own = fs::symlink_status(path, ignored);
            if (is_symlink(own) && !fs::exists(path, ignored))
                fail(ErrorKind::Damaged, "{} is a link to {}, which is missing", inQuotes(part.string()),
                     inQuotes(fs::read_symlink(path, ignored).string()));
            if (exists(own))
                return;
        }
    }

    std::vector<std::string> list(Job& job) const {
        std::vector<std::string> found;
        walkFolder(m_root, job, [&](const std::string& key) {
            found.push_back(key);
            if (std::ssize(found) > limits::folderFiles)
                fail(ErrorKind::OverLimit, "the folder holds more than the limit of {} files",
                     formatCount(limits::folderFiles));
        });
        std::ranges::sort(found);
        return found;
    }

    fs::path m_root;
    Clock::time_point m_opened = Clock::now();
    mutable std::mutex m_identitiesMutex;
    mutable std::map<std::string, os::FileIdentity> m_identities; ///< Of each folder, when first seen.
    mutable std::atomic<bool> m_isListed{false};
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<std::string>> m_keys;
};

} // namespace

StorePtr folderStore(const std::string& path) {
    return std::make_shared<FolderStore>(path.empty() ? "." : path);
}

} // namespace tg
