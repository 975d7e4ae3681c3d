#pragma once

#include "core/analysis/timeline/timeline.h"
#include "ui/features/timeline/timeline_frame.h"
#include "ui/state/open_sources.h"

#include <map>

namespace tg::ui {

/// Keeps the Timeline of one open source up to date, within the limit on reading unasked.
class TimelineReader : public QObject {
    Q_OBJECT

public:
    TimelineReader(JobRunner& jobs, OpenSources& sources);

    /// It rests while `location` is empty or no stack. `isAsked` if the user has opened the Timeline.
    void follow(const Location& location, bool isAsked);
    void choose(const TimelineChoice& choice);
    /// Reads what is on offer, or goes on after a stop. From then on, new steps are read as they arrive.
    void allowReading();
    /// So that a screenshot waits for the figures.
    void holdUpScreen() { m_priority = Priority::OnScreen; }

    /// Null until the first is ready.
    const TimelineFramePtr& frame() const { return m_frame; }
    bool isBusy() const { return m_work.isRunning(); }
    /// How many bytes wait for the user's consent.
    std::optional<int64_t> offer() const { return m_offer; }
    /// Why the reading ended early, which may be that the user cancelled it.
    const std::optional<Error>& stop() const { return m_stop; }

Q_SIGNALS:
    /// Any of the four above has.
    void changed();
    /// Every step that was known has been read.
    void caughtUp(const tg::Location& location);

private:
    struct Consent {
        bool isGiven = false;
        int64_t bytesUnasked = 0;
    };

    void refresh();
    void plan();
    void read();
    void ended(const std::optional<Error>& stop);
    void makeFrame();

    OpenSources& m_sources;
    Priority m_priority = Priority::Background;
    Location m_location;
    bool m_isAsked = false;
    std::map<Location, Consent> m_consents;
    TimelineChoice m_choice;

    std::shared_ptr<Timeline> m_timeline;
    /// The source has been opened again since `m_timeline` was planned.
    bool m_isOutdated = false;
    std::optional<int64_t> m_offer;
    std::optional<Error> m_stop;
    TimelineFramePtr m_frame;

    LatestJob m_work;
    LatestJob m_framing;
    QTimer m_nextFrame;
    QTimer m_retry;
};

} // namespace tg::ui
