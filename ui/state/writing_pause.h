#pragma once

#include <QDeadlineTimer>

#include <optional>

namespace tg::ui {

/// Chooses the moment to reload: once the writing has paused, or has gone on for three seconds.
class WritingPause {
public:
    /// To be told of each poll whether it found a change.
    bool isDue(bool hasChanged) {
        if (hasChanged && !m_latest)
            m_latest.emplace(std::chrono::seconds(3));
        if (!m_latest || (hasChanged && !m_latest->hasExpired()))
            return false;
        m_latest.reset();
        return true;
    }
    bool isWaiting() const { return m_latest.has_value(); }

private:
    std::optional<QDeadlineTimer> m_latest;
};

} // namespace tg::ui
