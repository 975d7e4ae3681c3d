#pragma once

#include "core/work/job.h"

#include <QScopeGuard>

namespace tg::vineyard {

/// A lock for sections that wait on the server: those who queue for it can still be cancelled.
class Gate {
public:
    template <typename Section> decltype(auto) pass(const Job& job, Section&& section) {
        {
            std::unique_lock lock(m_mutex);
            job.wait(m_opened, lock, [&] { return !m_isTaken; });
            m_isTaken = true;
        }
        const auto leave = qScopeGuard([&] {
            const std::scoped_lock lock(m_mutex);
            m_isTaken = false;
            m_opened.notify_all();
        });
        return section();
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_opened;
    bool m_isTaken = false;
};

} // namespace tg::vineyard
