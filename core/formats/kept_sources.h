#pragma once

#include "core/io/stores/store.h"
#include "core/source/source.h"

#include <atomic>
#include <mutex>

namespace tg {

class StoreTrace;

/// What the last opening of a folder made of its files, for the next to take over where they are unchanged.
/// A file that is taken over joins the job's FilesRead as if it had been opened. Thread-safe.
class KeptSources {
public:
    /// What `open` gave last time for that file or, if `key` ends in "/", that subfolder, unless it has
    /// changed. Otherwise what it gives now. An error is thrown, and not kept.
    ///
    /// `open` gets a store that stands for `store`, and must take all its files from that. A change to any of
    /// them counts too, as with a sidecar or external data, and so does a failed read over a network.
    SourcePtr open(const StorePtr& store, const std::string& key, Job& job,
                   const std::function<SourcePtr(const StorePtr&, Job&)>& open);

    /// One piece of the work of opening.
    struct Part {
        /// With `key`, it tells this part from all others.
        std::string_view kind;
        std::string key;
        /// All that the result depends on, apart from files.
        std::string inputs;
        /// `key` is a folder, and it depends on every file in that, also on those that it has not opened.
        bool coversFolder = false;
    };
    using Value = std::shared_ptr<const void>;
    /// As `open`, for a result of any type. Null is not kept.
    Value keep(const StorePtr& store, const Part& part, Job& job,
               const std::function<Value(const StorePtr&)>& make);

    /// Lets go of all that has not been asked for since the last call, such as files that are gone.
    void dropUnused();
    bool isEmpty() const;
    /// Whether it is one of the kept sources itself, and not put together from them.
    bool holds(const Source& source) const;
    /// Whether, since the last call, a read has failed that may succeed once the folder is opened again.
    bool takeFailures() { return m_hasFailed->exchange(false); }

private:
    struct Entry {
        Value value;
        std::string inputs;
        std::shared_ptr<StoreTrace> trace;
        bool isUsed = true;
    };

    mutable std::mutex m_mutex;
    std::map<std::string, Entry> m_entries;
    std::shared_ptr<std::atomic<bool>> m_hasFailed = std::make_shared<std::atomic<bool>>();
};

} // namespace tg
