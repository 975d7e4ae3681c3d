#include "core/io/codecs/checkpoints.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace tg {
namespace {

/// About 40 MiB.
constexpr size_t allowance = 1024;
constexpr size_t parkedPerTable = 4;

struct AllTables {
    std::mutex mutex;
    std::set<Checkpoints*> tables;
    size_t cursors = 0;
};

AllTables& all() {
    static AllTables tables;
    return tables;
}

} // namespace

Checkpoints::Checkpoints() {
    const std::scoped_lock lock(all().mutex);
    all().tables.insert(this);
}

Checkpoints::~Checkpoints() {
    const std::scoped_lock lock(all().mutex);
    all().tables.erase(this);
    all().cursors -= count();
}

std::shared_ptr<const InflateCursor> Checkpoints::before(int64_t position) const {
    const std::scoped_lock lock(all().mutex);
    const auto after = m_regular.upper_bound(position);
    auto best = after == m_regular.begin() ? nullptr : std::prev(after)->second;
    for (const auto& parked : m_parked) {
        if (parked->position() <= position && (!best || parked->position() > best->position()))
            best = parked;
    }
    return best;
}

void Checkpoints::offer(const InflateCursor& cursor) {
    const std::scoped_lock lock(all().mutex);
    if (cursor.position() % m_spacing != 0 || m_regular.contains(cursor.position()))
        return;
    m_regular.emplace(cursor.position(), std::make_shared<InflateCursor>(cursor));
    ++all().cursors;
    keepWithinAllowance();
}

void Checkpoints::park(const InflateCursor& cursor) {
    const std::scoped_lock lock(all().mutex);
    m_parked.push_back(std::make_shared<InflateCursor>(cursor));
    if (m_parked.size() > parkedPerTable)
        m_parked.pop_front();
    else
        ++all().cursors;
    keepWithinAllowance();
}

void Checkpoints::thin() {
    all().cursors -= count();
    m_parked.clear();
    if (!m_regular.empty()) {
        m_spacing *= 2;
        std::erase_if(m_regular, [&](const auto& entry) { return entry.first % m_spacing != 0; });
    }
    all().cursors += count();
}

void Checkpoints::keepWithinAllowance() {
    while (all().cursors > allowance) {
        // All of the fullest at once, or an archive would search its tables for each of its members.
        const size_t most = (*std::ranges::max_element(all().tables, {}, &Checkpoints::count))->count();
        for (Checkpoints* table : all().tables) {
            if (table->count() == most)
                table->thin();
        }
    }
}

} // namespace tg
