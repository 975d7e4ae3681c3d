#include "core/formats/kept_sources.h"

#include "core/io/stores/store_trace.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {

SourcePtr KeptSources::open(const StorePtr& store, const std::string& key, Job& job,
                            const std::function<SourcePtr(const StorePtr&, Job&)>& open) {
    const auto make = [&](const StorePtr& traced) { return open(traced, job); };
    return std::static_pointer_cast<const Source>(
        keep(store, {"source", key, {}, key.ends_with('/')}, job, make));
}

KeptSources::Value KeptSources::keep(const StorePtr& store, const Part& part, Job& job,
                                     const std::function<Value(const StorePtr&)>& make) {
    const std::string name = fmt::format("{}:{}", part.kind, part.key);
    std::unique_lock lock(m_mutex);
    const auto found = m_entries.find(name);
    const Entry earlier = found != m_entries.end() ? found->second : Entry();
    lock.unlock();
    if (earlier.value && earlier.inputs == part.inputs && earlier.trace->holdsFor(*store, job)) {
        lock.lock();
        m_entries.try_emplace(name, earlier).first->second.isUsed = true;
        return earlier.value;
    }
    const auto trace = std::make_shared<StoreTrace>(m_hasFailed);
    if (part.coversFolder)
        trace->addFolder(*store, part.key, job);
    Value value = make(trace->traced(store));
    // What is made while the job stops may tell of that, and not of the file.
    job.checkCancelled();
    lock.lock();
    if (value)
        m_entries.insert_or_assign(name, Entry{value, part.inputs, trace});
    lock.unlock();
    return value;
}

void KeptSources::dropUnused() {
    std::vector<Entry> dropped; // After the lock, since closing a source may wait.
    const std::scoped_lock lock(m_mutex);
    for (auto entry = m_entries.begin(); entry != m_entries.end();) {
        if (std::exchange(entry->second.isUsed, false))
            ++entry;
        else
            dropped.push_back(std::move(m_entries.extract(entry++).mapped()));
    }
}

bool KeptSources::isEmpty() const {
    const std::scoped_lock lock(m_mutex);
    return m_entries.empty();
}

bool KeptSources::holds(const Source& source) const {
    const std::scoped_lock lock(m_mutex);
    return std::ranges::any_of(m_entries,
                               [&](const auto& each) { return each.second.value.get() == &source; });
}

} // namespace tg
