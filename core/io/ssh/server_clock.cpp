#include "core/io/ssh/server_clock.h"

#include "core/work/job.h"

#include <thread>

namespace tg::ssh {
namespace {

/// The kernel dates files by a clock that lags by a tick.
constexpr std::chrono::milliseconds tick(50);

int64_t wholeSeconds(Instant::duration time) {
    return std::chrono::floor<std::chrono::seconds>(time).count();
}

} // namespace

void ServerClock::set(int64_t second, Instant asked, Instant answered) {
    const std::scoped_lock lock(m_mutex);
    m_reading = Reading{second, asked, answered};
}

std::optional<ServerClock::Span> ServerClock::at(Instant time) const {
    const std::scoped_lock lock(m_mutex);
    if (!m_reading)
        return std::nullopt;
    return Span{m_reading->second + wholeSeconds(time - m_reading->answered - tick),
                m_reading->second + 1 + wholeSeconds(time - m_reading->asked + tick)};
}

Instant ServerClock::settlesAt(int64_t written) {
    const Instant now = std::chrono::steady_clock::now();
    const std::scoped_lock lock(m_mutex);
    if (m_reading) {
        // This allows for drift, and for a file server behind this one whose clock is a little off.
        constexpr int64_t margin = 5;
        const int64_t elapsed = wholeSeconds(now - m_reading->answered);
        const int64_t past = m_reading->second + elapsed - elapsed / 1000 - margin;
        if (written < past)
            return {};
        m_firstSeen.erase(m_firstSeen.begin(), m_firstSeen.lower_bound(past));
    }
    if (constexpr size_t mostDates = 1'000'000; m_firstSeen.size() >= mostDates)
        m_firstSeen.clear();
    // Whatever its clock says, that second had begun when we first heard of it.
    return m_firstSeen.try_emplace(written, now).first->second + std::chrono::seconds(1) + tick;
}

void sleepUntil(Instant time, const Job& job) {
    while (std::chrono::steady_clock::now() < time) {
        job.checkCancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

} // namespace tg::ssh
