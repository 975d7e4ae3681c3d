#include "core/io/inflate/checkpoints.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace tg::flate {
namespace {

/// About 40 MiB.
constexpr size_t allowance = 1200;
constexpr size_t parkedPerTable = 4;

struct AllTables {
    std::mutex mutex;
    std::set<Checkpoints*> tables;
    size_t checkpoints = 0;
};

AllTables& allTables() {
    static AllTables tables;
    return tables;
}

} // namespace

void Window::assign(const uint8_t* end, int64_t memberBytes) {
    size = std::min(memberBytes, windowBytes);
    std::copy(end - size, end, bytes.end() - size);
}

void Window::copyBefore(uint8_t* end) const {
    std::copy(bytes.end() - size, bytes.end(), end - size);
}

Checkpoints::Checkpoints() {
    const std::scoped_lock lock(allTables().mutex);
    allTables().tables.insert(this);
}

Checkpoints::~Checkpoints() {
    const std::scoped_lock lock(allTables().mutex);
    allTables().tables.erase(this);
    allTables().checkpoints -= count();
}

CheckpointPtr Checkpoints::before(int64_t position) const {
    const std::scoped_lock lock(allTables().mutex);
    const auto after = std::ranges::upper_bound(m_regular, position, {}, &Checkpoint::position);
    CheckpointPtr best = after == m_regular.begin() ? nullptr : *std::prev(after);
    for (const CheckpointPtr& parked : m_parked) {
        if (parked->position() <= position && (!best || parked->position() >= best->position()))
            best = parked;
    }
    return best;
}

std::pair<CheckpointPtr, CheckpointPtr> Checkpoints::spanFrom(int64_t bit, int64_t bytes) const {
    const std::scoped_lock lock(allTables().mutex);
    const auto first = std::ranges::lower_bound(m_regular, bit, {},
                                                [](const CheckpointPtr& each) { return each->decoder.bit; });
    if (m_regular.end() - first < 2)
        return {};
    const auto after = std::ranges::upper_bound(first + 2, m_regular.end(), (*first)->position() + bytes, {},
                                                &Checkpoint::position);
    return {*first, *std::prev(after)};
}

std::optional<ptrdiff_t> Checkpoints::vacancyFor(int64_t position) const {
    const int64_t begin = position / m_spacing * m_spacing;
    const auto next = std::ranges::lower_bound(m_regular, begin, {}, &Checkpoint::position);
    // The start of the stream serves the first stretch.
    if (begin == 0 || (next != m_regular.end() && (*next)->position() - begin < m_spacing))
        return std::nullopt;
    return next - m_regular.begin();
}

bool Checkpoints::lacks(int64_t position) const {
    const std::scoped_lock lock(allTables().mutex);
    return vacancyFor(position).has_value();
}

void Checkpoints::offer(CheckpointPtr checkpoint) {
    const std::scoped_lock lock(allTables().mutex);
    if (const auto place = vacancyFor(checkpoint->position())) {
        m_regular.insert(m_regular.begin() + *place, std::move(checkpoint));
        ++allTables().checkpoints;
        keepWithinAllowance();
    }
}

void Checkpoints::park(CheckpointPtr checkpoint) {
    const std::scoped_lock lock(allTables().mutex);
    m_parked.push_back(std::move(checkpoint));
    if (m_parked.size() > parkedPerTable)
        m_parked.pop_front();
    else
        ++allTables().checkpoints;
    keepWithinAllowance();
}

void Checkpoints::thin() {
    allTables().checkpoints -= count();
    m_parked.clear();
    if (!m_regular.empty()) {
        m_spacing *= 2;
        const auto stretch = [this](const CheckpointPtr& each) { return each->position() / m_spacing; };
        m_regular.erase(std::ranges::unique(m_regular, {}, stretch).begin(), m_regular.end());
        if (stretch(m_regular.front()) == 0)
            m_regular.erase(m_regular.begin());
    }
    allTables().checkpoints += count();
}

void Checkpoints::keepWithinAllowance() {
    while (allTables().checkpoints > allowance) {
        // All of the fullest at once, or an archive would search its tables for each of its members.
        const size_t most = (*std::ranges::max_element(allTables().tables, {}, &Checkpoints::count))->count();
        for (Checkpoints* table : allTables().tables) {
            if (table->count() == most)
                table->thin();
        }
    }
}

} // namespace tg::flate
