#pragma once

#include "core/io/stores/member_tally.h"

namespace tg {

/// A member of a tar, for one who cannot wait for the whole listing.
struct TarMember {
    /// Without "./" or "/" in front. A later member may have the same, and then `Store::open` gives that.
    std::string name;
    /// Or why they cannot be had.
    Result<ByteSourcePtr> bytes;
};

/// A tar has no directory, so it is listed in one pass over its headers, when that is first needed. `keys`
/// come in the archive's order. Damage ends the listing: what lies before it stays usable, and `problems`
/// tells of the rest. Verifying a member of a gzipped tar compares the checksum of the whole stream.
class TarStore : public TalliedStore {
public:
    using TalliedStore::TalliedStore;

    /// Up to `most` members from number `first` on, in the archive's order: fewer only at its end. It reads
    /// no further than these, unless one is a link to a later one.
    virtual std::vector<TarMember> members(int64_t first, int64_t most, Job& job) const = 0;
    /// What kept the listing from reaching the archive's end. `openInput` adds it to those of a source.
    virtual std::vector<Error> problems(Job& job) const = 0;
};

/// It reads nothing yet. See `looksLikeTar` in tar_walker.h.
std::shared_ptr<const TarStore> tarStore(ByteSourcePtr file, MemberTally tally = {});

/// Null unless it is a whole tar.
inline const TarStore* asTar(const Store* store) {
    return dynamic_cast<const TarStore*>(store);
}

} // namespace tg
