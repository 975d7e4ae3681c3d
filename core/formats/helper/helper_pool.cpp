#include "core/formats/helper/helper_pool.h"

#include "core/work/job.h"

#include <QScopeGuard>

namespace tg {

HelperPool::Slot* HelperPool::slotFor(const Topic& topic) {
    if (topic.turn && m_waiting.lower_bound({topic.key, INT64_MIN})->second < *topic.turn)
        return nullptr;
    const auto merit = [&](const Slot& slot) {
        const bool knowsIt = std::ranges::count(slot.topics, topic.key) > 0;
        return knowsIt && (topic.turn || !slot.isBusy) ? 3 : slot.isBusy ? 0 : slot.helper ? 2 : 1;
    };
    Slot& best = *std::ranges::max_element(m_slots, {}, merit);
    return best.isBusy ? nullptr : &best;
}

HelperPool::Slot& HelperPool::claim(const Topic& topic, const Job& job) {
    constexpr size_t topicsKept = 512;
    std::unique_lock lock(m_mutex);
    const auto ticket = m_waiting.emplace(topic.key, topic.turn.value_or(INT64_MAX));
    const auto leave = qScopeGuard([&] {
        m_waiting.erase(ticket);
        m_changed.notify_all();
    });
    Slot* slot = nullptr;
    job.wait(m_changed, lock, [&] { return (slot = slotFor(topic)) != nullptr; });
    slot->isBusy = true;
    std::erase(slot->topics, topic.key);
    slot->topics.push_front(topic.key);
    slot->topics.resize(std::min(slot->topics.size(), topicsKept));
    return *slot;
}

void HelperPool::talk(const Topic& topic, const Conversation& conversation, const Job& job) {
    job.checkCancelled();
    Slot& slot = claim(topic, job);
    const auto release = qScopeGuard([&] {
        const std::scoped_lock lock(m_mutex);
        slot.isBusy = false;
        m_changed.notify_all();
    });
    while (true) {
        const bool isFresh = !slot.helper;
        auto helper = isFresh ? std::make_unique<HelperProcess>(m_program) : std::move(slot.helper);
        try {
            helper->talk(conversation, job);
            slot.helper = std::move(helper);
            return;
        } catch (const Error&) {
            if (isFresh || !helper->hasCrashed())
                throw;
        }
    }
}

} // namespace tg
