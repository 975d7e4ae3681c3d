#pragma once

#include "core/formats/helper/helper_process.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

namespace tg {

/// A few helpers that many sources share. A request says all that it needs, so any helper can take it, and a
/// dead one is replaced. The processes end with the pool.
class HelperPool {
public:
    /// What a request works on. The helper that did so last has the most of it at hand.
    struct Topic {
        uint64_t key = 0;
        /// If set, any other helper would have to start over, so requests wait, and go in this order.
        std::optional<int64_t> turn;
    };

    explicit HelperPool(const HelperProgram& program) : m_program(program) {}

    /// Several threads may call it. The conversation is begun again if its helper had been harmed before.
    void talk(const Topic& topic, const Conversation& conversation, const Job& job);

private:
    struct Slot {
        std::unique_ptr<HelperProcess> helper; ///< Its user's alone, while it has one.
        bool isBusy = false;
        std::deque<uint64_t> topics; ///< The newest first.
    };

    Slot* slotFor(const Topic& topic);
    Slot& claim(const Topic& topic, const Job& job);

    HelperProgram m_program;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    /// More than one is started only while several threads read at once.
    std::array<Slot, 8> m_slots;
    std::multiset<std::pair<uint64_t, int64_t>> m_waiting;
};

} // namespace tg
