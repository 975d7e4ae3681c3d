#include "core/formats/stack/subfolder.h"

#include "core/io/stores/member_tally.h"
#include "core/io/stores/remote_folder.h"
#include "core/work/job.h"

#include <algorithm>
#include <filesystem>

namespace tg::stack {
namespace {

class Subfolder : public TalliedStore {
public:
    Subfolder(StorePtr all, std::string folder) : m_all(std::move(all)), m_folder(std::move(folder)) {}

    StoreKind kind() const override { return m_all->kind(); }
    bool isRemote() const override { return m_all->isRemote(); }
    std::vector<std::string> keys(Job& job) const override {
        const std::scoped_lock lock(m_mutex);
        if (!m_keys)
            m_keys = list(job);
        return *m_keys;
    }
    StoredFile open(const std::string& key, Job& job) const override { return m_all->open(outer(key), job); }
    std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const override {
        return m_all->readWhole(outer(key), mostBytes, job);
    }
    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        return m_all->namesIn(outer(folder), job);
    }
    std::vector<std::string> linkedFoldersIn(const std::string& folder, Job& job) const override {
        return m_all->linkedFoldersIn(outer(folder), job);
    }
    std::optional<std::string> versionOf(const std::string& key, Job& job) const override {
        return m_all->versionOf(outer(key), job);
    }
    std::optional<std::string> pathOnDisk(const std::string& key) const override {
        return m_all->pathOnDisk(outer(key));
    }

protected:
    std::string outer(const std::string& key) const {
        const std::filesystem::path path = std::filesystem::path(key).lexically_normal();
        if (path.is_absolute() || (!path.empty() && *path.begin() == ".."))
            fail(ErrorKind::Damaged, "the name {} leads outside the folder", inQuotes(key));
        return m_folder + key;
    }

private:
    /// The keys of the whole store would be those of every step. A hidden or linked folder is not entered,
    /// and is a key itself, so that it is reported.
    std::vector<std::string> list(Job& job) const {
        std::vector<std::string> keys;
        for (std::vector<std::string> waiting{""}; !waiting.empty();) {
            job.checkCancelled();
            const std::string folder = std::move(waiting.back());
            waiting.pop_back();
            for (const std::string& name : namesIn(folder, job))
                (name.ends_with('/') && !name.starts_with('.') ? waiting : keys).push_back(folder + name);
            for (const std::string& name : linkedFoldersIn(folder, job))
                keys.push_back(folder + name);
            if (std::ssize(keys) + std::ssize(waiting) > limits::folderFiles)
                fail(ErrorKind::OverLimit, "the folder holds more than the limit of {} files",
                     formatCount(limits::folderFiles));
        }
        std::ranges::sort(keys);
        return keys;
    }

    StorePtr m_all;
    std::string m_folder;
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<std::string>> m_keys;
};

class RemoteSubfolder final : public Subfolder, public RemoteFolder {
public:
    RemoteSubfolder(const StorePtr& all, std::string folder)
        : Subfolder(all, std::move(folder)), m_remote(*remoteFolderOf(*all)) {}

    std::filesystem::path realPathOf(const std::string& key, Job& job) const override {
        return m_remote.realPathOf(outer(key), job);
    }
    StorePtr subfolder(const std::string& folder, Job& job) const override {
        return m_remote.subfolder(outer(folder), job);
    }
    void requireNeverWritten(const std::string& key, Job& job) const override {
        m_remote.requireNeverWritten(outer(key), job);
    }

private:
    const RemoteFolder& m_remote;
};

} // namespace

StorePtr subfolderOf(StorePtr store, std::string folder) {
    if (remoteFolderOf(*store))
        return std::make_shared<RemoteSubfolder>(store, std::move(folder));
    return std::make_shared<Subfolder>(std::move(store), std::move(folder));
}

} // namespace tg::stack
