#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>

namespace tg {
class Job;
}

namespace tg::ssh {

using Instant = std::chrono::steady_clock::time_point;

/// SFTP dates a file in whole seconds, so a write leaves no sign until the second of its date has passed on
/// the server. From then on the file is *settled*. This says when that is, without trusting our own
/// calendar. Thread-safe.
class ServerClock {
public:
    /// Dates, both ends included.
    struct Span {
        int64_t earliest;
        int64_t latest;
    };

    /// The server's clock showed `second` at some time between the two.
    void set(int64_t second, Instant asked, Instant answered);
    /// The date that a file would get on the server at that time. Nothing if its clock is unknown.
    std::optional<Span> at(Instant time) const;
    /// For a date that the server has sent: the time from which a write is sure to give another.
    Instant settlesAt(int64_t written);

private:
    struct Reading {
        int64_t second;
        Instant asked;
        Instant answered;
    };

    mutable std::mutex m_mutex;
    std::optional<Reading> m_reading;
    std::map<int64_t, Instant> m_firstSeen; ///< For the dates that the reading does not show to be past.
};

/// Ends early only by throwing Cancelled.
void sleepUntil(Instant time, const Job& job);

} // namespace tg::ssh
