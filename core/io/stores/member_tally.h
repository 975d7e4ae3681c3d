#pragma once

#include "core/io/stores/store.h"

namespace tg {

/// One archive's share in `limits::folderFiles`, which holds for all the archives of a source together.
class MemberTally {
public:
    /// For a store that lies in no other.
    MemberTally();
    /// For the archive that is the file `key` of `outer`, which may be null.
    MemberTally(const Store* outer, const std::string& key);

    /// Throws OverLimit unless the archive may have that many members. One that is opened again counts once.
    void require(int64_t members) const;

private:
    struct Counts;
    std::shared_ptr<Counts> m_counts;
    std::string m_path;
};

/// A store in which archives may lie.
class TalliedStore : public Store {
public:
    explicit TalliedStore(MemberTally tally = {}) : m_tally(std::move(tally)) {}
    const MemberTally& tally() const { return m_tally; }

private:
    MemberTally m_tally;
};

StorePtr zipStore(ByteSourcePtr file, MemberTally tally, Job& job);

} // namespace tg
