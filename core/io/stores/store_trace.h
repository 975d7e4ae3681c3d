#pragma once

#include "core/io/stores/store.h"

#include <atomic>
#include <mutex>

namespace tg {

class WatchedFile;

/// All that some work has asked of a store, with the answers, so that a later look at the same folder can
/// tell whether its result still holds. Thread-safe.
class StoreTrace : public std::enable_shared_from_this<StoreTrace> {
public:
    /// `hasFailed` is set whenever a file turns out to have changed, or a read over a network fails.
    explicit StoreTrace(std::shared_ptr<std::atomic<bool>> hasFailed) : m_hasFailed(std::move(hasFailed)) {}

    /// Answers as `store` does, and adds to the trace for as long as it lives.
    StorePtr traced(const StorePtr& store);
    /// Adds a file without opening it.
    void addFile(const Store& store, const std::string& key, Job& job);
    /// Adds all that is in a folder, at any depth. It comes before any other use of the trace.
    void addFolder(const Store& store, const std::string& folder, Job& job);

    /// Whether nothing has failed, and `store` would give the same answers. If so, the local files that are
    /// still open join the job's FilesRead.
    bool holdsFor(const Store& store, Job& job) const;

private:
    friend const Store& untraced(const Store&);
    class TracedStore;
    class TracedBytes;

    enum class Question { File, Names, Links, Keys, FolderVersion };
    struct Asked {
        Question question;
        bool isOfWhole; ///< It was put to `Store::whole`.
        std::string key;
        auto operator<=>(const Asked&) const = default;
    };
    struct Answer {
        /// A version, or a digest of names.
        std::optional<std::string> text;
        bool isAbsent = false;
        bool wasOpened = false;
        /// Set for a local file that may have a writer. It has no version, but hashes what is read of it.
        std::weak_ptr<const WatchedFile> hashed;
    };

    static std::optional<std::string> answerOf(const Store& store, const Asked& asked, Job& job);
    void add(const Asked& asked, const Answer& answer);
    void addBelow(const Store& store, const std::string& folder, int depth, Job& job);
    bool isCovered(const std::string& key) const;
    void spoil(const Error& error, bool isRemote);

    std::shared_ptr<std::atomic<bool>> m_hasFailed;
    std::optional<std::string> m_folder;
    std::atomic<bool> m_isSpoilt{false};
    mutable std::mutex m_mutex;
    std::map<Asked, Answer> m_answers;
    std::vector<std::weak_ptr<const WatchedFile>> m_files;
    size_t m_pruneAt = 64;
};

/// The store that `store` stands for, if it is a traced one. Otherwise itself.
const Store& untraced(const Store& store);

} // namespace tg
