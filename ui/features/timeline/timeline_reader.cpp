#include "ui/features/timeline/timeline_reader.h"

#include "core/engine/cost/read_cost.h"
#include "ui/support/disposal.h"

namespace tg::ui {

TimelineReader::TimelineReader(JobRunner& jobs, OpenSources& sources)
    : m_sources(sources), m_work(jobs), m_framing(jobs) {
    m_nextFrame.setSingleShot(true);
    m_retry.setSingleShot(true);
    connect(&m_nextFrame, &QTimer::timeout, this, &TimelineReader::makeFrame);
    connect(&m_retry, &QTimer::timeout, this, &TimelineReader::refresh);
    connect(&sources, &OpenSources::settled, this, [this](const Location& location) {
        if (location == m_location)
            refresh();
    });
    connect(&sources, &OpenSources::closed, this, [this](const Location& location) {
        m_consents.erase(location);
        if (location == m_location)
            follow({}, false);
    });
}

void TimelineReader::follow(const Location& location, bool isAsked) {
    const bool wasAsked = std::exchange(m_isAsked, isAsked);
    if (std::exchange(m_location, location) == location) {
        if (isAsked && !wasAsked && m_offer)
            refresh();
        return;
    }
    m_work.cancel();
    m_framing.cancel();
    m_timeline = nullptr;
    m_frame = nullptr;
    m_offer.reset();
    m_stop.reset();
    refresh();
}

void TimelineReader::choose(const TimelineChoice& choice) {
    m_choice = choice;
    makeFrame();
}

void TimelineReader::allowReading() {
    // Going on after a stop is no consent to a size that has not been shown.
    if (std::exchange(m_offer, std::nullopt))
        m_consents[m_location].isGiven = true;
    m_stop.reset();
    refresh();
}

void TimelineReader::refresh() {
    // Work in hand goes on. Were each reload to start it anew, a busy run would never be read.
    m_isOutdated = true;
    if (!m_work.isRunning())
        plan();
    Q_EMIT changed();
}

void TimelineReader::plan() {
    m_isOutdated = false;
    m_retry.stop();
    const OpenSource* open = m_sources.find(m_location);
    if (!open || !open->source || !open->source->steps()) {
        m_framing.cancel();
        m_timeline = nullptr;
        m_frame = nullptr;
        m_offer.reset();
        return;
    }
    const auto work = [source = open->source](Job& job) {
        return disposable(std::make_shared<Timeline>(*source, std::vector<std::string>(), job));
    };
    m_work.start({m_priority, tr("Listing the steps")}, work,
                 [this](Result<std::shared_ptr<Timeline>> planned) {
                     if (!planned)
                         return ended(planned.error());
                     m_timeline = std::move(*planned);
                     read();
                 });
}

void TimelineReader::read() {
    Consent& consent = m_consents[m_location];
    const int64_t bytes = m_timeline->bytesToRead();
    const bool fits = !m_timeline->isCostly() && !isOverNetwork(m_location) &&
                      bytes <= unaskedBytes(false) - (m_isAsked ? 0 : consent.bytesUnasked);
    m_offer = m_timeline->isDue() && !consent.isGiven && !fits ? std::optional(bytes) : std::nullopt;
    if (m_timeline->isDue() && m_stop && m_stop->kind() == ErrorKind::Cancelled)
        return ended(m_stop);
    if (!m_timeline->isDue() || m_offer)
        return ended(std::nullopt);
    consent.isGiven = consent.isGiven || m_isAsked;
    consent.bytesUnasked += consent.isGiven ? 0 : bytes;
    m_stop.reset();
    m_work.start(
        {m_priority, tr("Reading the steps")}, [timeline = m_timeline](Job& job) { timeline->run(job); },
        [this](const Result<Done>& outcome) {
            ended(outcome ? std::nullopt : std::optional(outcome.error()));
        });
    makeFrame();
}

void TimelineReader::ended(const std::optional<Error>& stop) {
    m_stop = stop;
    makeFrame();
    if (!stop && !m_offer && !m_isOutdated)
        Q_EMIT caughtUp(m_location);
    if (m_isOutdated)
        plan();
    else if (stop && stop->kind() == ErrorKind::Io) // The connection may come back.
        m_retry.start(3000);
    Q_EMIT changed();
}

void TimelineReader::makeFrame() {
    m_nextFrame.stop();
    if (!m_timeline)
        return;
    QElapsedTimer clock;
    clock.start();
    const auto work = [timeline = m_timeline, choice = m_choice](Job&) {
        return disposable(std::make_shared<const TimelineFrame>(timeline->table(), choice));
    };
    m_framing.start({Priority::OnScreen}, work, [this, clock](Result<TimelineFramePtr> frame) {
        if (frame)
            m_frame = std::move(*frame);
        else
            m_stop = frame.error();
        // A large table is drawn less often, so that most of the time goes on reading.
        if (m_work.isRunning())
            m_nextFrame.start(std::chrono::milliseconds(200 + 4 * clock.elapsed()));
        Q_EMIT changed();
    });
}

} // namespace tg::ui
