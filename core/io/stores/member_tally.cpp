#include "core/io/stores/member_tally.h"

#include "core/text/text.h"

#include <map>
#include <mutex>

namespace tg {

struct MemberTally::Counts {
    std::mutex mutex;
    std::map<std::string, int64_t> byPath;
    int64_t total = 0;
};

MemberTally::MemberTally() : m_counts(std::make_shared<Counts>()) {}

MemberTally::MemberTally(const Store* outer, const std::string& key) {
    const auto* tallied = outer ? dynamic_cast<const TalliedStore*>(&outer->whole()) : nullptr;
    *this = tallied ? tallied->tally() : MemberTally();
    m_path += '\0' + key;
}

void MemberTally::require(int64_t members) const {
    const std::scoped_lock lock(m_counts->mutex);
    int64_t& counted = m_counts->byPath[m_path];
    if (members <= counted)
        return;
    if (m_counts->total + members - counted > limits::folderFiles)
        fail(ErrorKind::OverLimit, "{} more than the limit of {} members",
             m_counts->total == counted ? "the archive holds" : "the archives together hold",
             formatCount(limits::folderFiles));
    m_counts->total += members - counted;
    counted = members;
}

} // namespace tg
