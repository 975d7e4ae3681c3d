#include "ui/shell/session/last_session.h"

#include "core/text/text.h"
#include "ui/shell/main_window.h"
#include "ui/shell/session/session_recorder.h"
#include "ui/support/text.h"

#include <QAction>
#include <QCommandLineParser>

namespace tg::ui {
namespace {

bool isAddress(const Location& location) {
    return !location.scheme().empty();
}

/// An address is named in full, so that the user knows what would be contacted.
QString nameInOffer(const Location& location) {
    const QString text = shownText(location.text());
    return isAddress(location) ? text : text.section(u'/', -1, -1, QString::SectionSkipEmpty);
}

} // namespace

LastSession::LastSession(MainWindow& window)
    : QObject(&window), m_window(window), m_recorder(new SessionRecorder(window)),
      m_restore(new QAction(this)), m_last(sessionOf(Settings::lastSession())) {
    m_restore->setObjectName("restoreSession");
    m_restore->setShortcut(QKeySequence("Ctrl+Shift+T"));
    connect(m_restore, &QAction::triggered, this, [this] { restore(true); });
    offer();
    window.addMenuAction(Workbench::Menu::Open, m_restore);

    auto* always = new QAction(tr("Always Restore at Launch"), this);
    always->setObjectName("alwaysRestore");
    always->setToolTip(tr("Reopen the last session's local sources when the window starts without a file"));
    always->setCheckable(true);
    always->setChecked(Settings::restoresAtLaunch());
    connect(always, &QAction::toggled, this, &Settings::setRestoresAtLaunch);
    window.addMenuAction(Workbench::Menu::Open, always);

    connect(&window, &Workbench::recentCleared, this, [this] {
        m_last.clear();
        m_recorder->setWithheld({});
        offer();
    });
    const OpenSources* sources = &window.sources();
    connect(sources, &OpenSources::added, this, &LastSession::offer);
    connect(sources, &OpenSources::closed, this, &LastSession::offer);
    // Queued, since they may close a source or show another.
    for (const auto signal : {&OpenSources::settled, &OpenSources::closed})
        connect(sources, signal, this, [this](const Location& location) {
            if (m_opening.contains(location))
                QTimer::singleShot(0, this, [this, location] { sourceSettled(location); });
        });
    connect(&window, &Workbench::shownChanged, this, &LastSession::followShown, Qt::QueuedConnection);
}

void LastSession::restoreAtLaunch() {
    if (Settings::restoresAtLaunch())
        restore(false);
}

std::vector<Location> LastSession::lacking() const {
    std::vector<Location> locations;
    for (const SessionEntry& entry : m_last) {
        if (entry.isSource() && !m_window.sources().find(entry.location))
            locations.push_back(entry.location);
    }
    return locations;
}

void LastSession::offer() {
    std::vector<Location> locations = lacking();
    const int64_t remote = std::ranges::stable_partition(locations, isAddress).begin() - locations.begin();
    QStringList names;
    std::ranges::transform(locations, std::back_inserter(names), nameInOffer);
    m_restore->setText(remote > 0 ? tr("Restore Last Sessio&n (%1 Remote)").arg(remote)
                                  : tr("Restore Last Sessio&n"));
    m_restore->setStatusTip(names.join(u", "));
    m_restore->setEnabled(!locations.empty());
}

void LastSession::withholdRemote(std::vector<Location>& wanted) {
    std::set<Location> withheld;
    std::ranges::copy_if(wanted, std::inserter(withheld, withheld.end()), isAddress);
    const std::set<Location> remote = withheld;
    if (remote.empty())
        return;
    // Samples that draw on one would open without their join and filter, and then be saved so.
    for (const SessionEntry& entry : m_last) {
        const auto isNamed = [&](const Location& location) {
            return !entry.flags.filter(QString::fromStdString(location.text())).isEmpty();
        };
        if (!entry.isSource() && !entry.isView() && std::ranges::any_of(remote, isNamed))
            withheld.insert(entry.location);
    }
    std::erase_if(wanted, [&](const Location& location) { return withheld.contains(location); });
    SavedSession entries = m_last;
    std::erase_if(entries, [&](const SessionEntry& entry) { return !withheld.contains(entry.location); });
    m_recorder->setWithheld(std::move(entries));
    m_note = tr("%1 not opened%2. To connect, choose File ▸ Restore Last Session.")
                 .arg(remote.size() == 1 ? tr("1 remote source was")
                                         : tr("%1 remote sources were").arg(remote.size()),
                      withheld == remote ? QString() : tr(", nor the samples that are joined to one"));
}

void LastSession::restore(bool takesRemote) {
    std::vector<Location> wanted = lacking();
    if (!takesRemote)
        withholdRemote(wanted);
    QCommandLineParser parser;
    declareViewFlags(parser);
    for (const auto& feature : m_window.features())
        feature->declareFlags(parser);
    const auto last = std::ranges::find_if(m_last.rbegin(), m_last.rend(), [&](const SessionEntry& entry) {
        return entry.isView() && std::ranges::count(wanted, entry.location) > 0;
    });
    for (const SessionEntry& entry : m_last) {
        if (std::ranges::count(wanted, entry.location) == 0)
            continue;
        const Result<Done> outcome = attempt([&] {
            if (!parser.parse(QStringList{"tensorglass"} + wordsOf({entry})))
                fail(ErrorKind::Usage, "{}", parser.errorText().chopped(1).toStdString());
            take(entry, parser);
            if (last != m_last.rend() && &entry == &*last)
                showLastView(entry, parser);
        });
        if (!outcome)
            m_faults << sentenceOf(outcome.error().within(printable(entry.location.text())));
    }
    if (!m_opening.empty() && m_awaited.isEmpty() && m_window.shown().location.isEmpty())
        m_window.showSource(m_window.sources().all().front().location);
    report();
}

void LastSession::take(const SessionEntry& entry, const QCommandLineParser& parser) {
    const Interpretation interpretation = readInterpretation(parser);
    if (entry.isSource()) {
        m_opening.insert(entry.location);
        return m_window.sources().interpret(entry.location, interpretation);
    }
    const OpenSource* open = m_window.sources().find(entry.location);
    ShowAs flags = readViewFlags(parser);
    if (open && !entry.isView()) {
        SampleChoice choice = flags.samples.value_or(SampleChoice());
        choice.limits = flags.display.colours.value_or(ColourChoice()).lockedRange;
        m_window.samples().expect(entry.location, flags.array.value_or(""), std::move(choice));
    } else if (open && open->interpretation == interpretation && !entry.has("compare")) {
        flags.showsIndices = false; // The settings have that.
        // With a zoom it waits for all of a folder to be listed, and only then are the classes' numbers
        // final.
        if (!m_window.samples().choicesIn(entry.location).empty())
            flags.display.zoom = flags.display.zoom.value_or(Zoom{});
        m_window.navigator().expect(entry.location, std::move(flags));
        m_recorder->addView(entry);
    }
}

void LastSession::showLastView(const SessionEntry& entry, const QCommandLineParser& parser) {
    if (!m_window.sources().find(entry.location))
        return;
    ShowAs flags = readViewFlags(parser);
    m_awaited = entry.location;
    m_window.showSource(entry.location, ShowArray{flags.array});
    // A comparison would open its other side, which may have been left out.
    if (entry.has("compare") && !m_window.sources().find(toLocation(parser.value("compare"))))
        return;
    flags.labels.clear();
    flags.companions.clear();
    for (const auto& feature : m_window.features()) {
        feature->readFlags(parser);
        feature->start(flags);
    }
}

void LastSession::sourceSettled(const Location& location) {
    const OpenSource* open = m_window.sources().find(location);
    if ((open && open->isOpening()) || m_opening.erase(location) == 0)
        return;
    if (open && !open->source && open->error) {
        m_faults << sentenceOf(*open->error);
        m_window.sources().close(location);
    }
    report();
}

void LastSession::followShown() {
    const ViewState& state = m_window.state();
    if (state.shown().location != m_awaited || state.shown().array) {
        m_awaited = {};
    } else if (state.shown().source && state.error()) {
        m_faults << sentenceOf(*state.error());
        return m_window.showSource(std::exchange(m_awaited, {}));
    }
    report();
}

void LastSession::report() {
    // Showing another source takes the banner away.
    const ArrayRef& shown = m_window.shown();
    const bool isAtRest =
        m_window.sources().all().empty() || shown.array || (shown.source && m_awaited.isEmpty());
    if (!m_opening.empty() || !isAtRest || (m_faults.isEmpty() && m_note.isEmpty()))
        return;
    constexpr qsizetype mostNamed = 3;
    QStringList parts = m_faults.mid(0, mostNamed);
    if (m_faults.size() > mostNamed)
        parts << tr("And %1 more.").arg(m_faults.size() - mostNamed);
    if (!m_faults.isEmpty())
        parts.prepend(tr("Not everything could be restored."));
    parts << std::exchange(m_note, {});
    m_window.notify(parts.join(u' ').trimmed(), !std::exchange(m_faults, {}).isEmpty());
}

} // namespace tg::ui
