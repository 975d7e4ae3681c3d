#include "ui/shell/session/session_recorder.h"

#include "core/source/interpretation.h"
#include "ui/shell/main_window.h"
#include "ui/state/samples/sample_flags.h"

#include <QEvent>
#include <QRegularExpression>

namespace tg::ui {

SessionRecorder::SessionRecorder(MainWindow& window) : QObject(&window), m_window(window) {
    window.installEventFilter(this);
    // Not only on closing, which a logout or a crash would skip.
    m_saveSoon.setSingleShot(true);
    m_saveSoon.setInterval(10'000);
    connect(&m_saveSoon, &QTimer::timeout, this, &SessionRecorder::save);
    const auto saveSoon = [this] {
        if (!m_saveSoon.isActive())
            m_saveSoon.start();
    };
    connect(&window, &Workbench::viewChanged, this, saveSoon);
    connect(&window, &Workbench::displayChanged, this, saveSoon);
    connect(&window.samples(), &SampleSession::choiceChanged, this, saveSoon);
    connect(&window.navigator(), &Navigator::leaving, this, &SessionRecorder::noteView);
    connect(&window.sources(), &OpenSources::settled, this, [this, saveSoon](const Location& location) {
        const OpenSource* open = m_window.sources().find(location);
        m_hasHadSource |= open && open->source && canBeRestored(location);
        saveSoon();
    });
    connect(&window.sources(), &OpenSources::added, this, [this](const Location& location) {
        std::erase_if(m_withheld, [&](const SessionEntry& entry) { return entry.location == location; });
    });
    connect(&window.sources(), &OpenSources::closed, this, [this, saveSoon](const Location& location) {
        std::erase_if(m_views, [&](const SessionEntry& view) { return view.location == location; });
        saveSoon();
    });
}

bool SessionRecorder::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Close)
        save();
    return false;
}

void SessionRecorder::addView(const SessionEntry& view) {
    constexpr size_t mostViews = 50;
    // The items of one array share their view.
    const auto arrayOf = [](const SessionEntry& entry) {
        static const QRegularExpression array(u"\\A--array="_qs);
        static const QRegularExpression item(uR"(\[[0-9]+\]\z)"_qs);
        return entry.flags.filter(array).value(0).replace(item, u"[]"_qs);
    };
    const QString array = arrayOf(view);
    std::erase_if(m_views, [&](const SessionEntry& other) {
        return other.location == view.location && arrayOf(other) == array;
    });
    m_views.push_back(view);
    if (m_views.size() > mostViews)
        m_views.erase(m_views.begin());
}

void SessionRecorder::noteView() {
    const ViewState& state = m_window.state();
    const ArrayRef& anchor = m_window.samples().anchor();
    if (!state.view())
        return;
    Location location = state.shown().location;
    CommandLine command{.omitsSamples = true};
    if (m_window.samples().isActive() && anchor.array && anchor.location != location) {
        // What is on show is a column that another source has joined to these samples.
        location = anchor.location;
        command.add("array", anchor.array->name);
        command.add("view", state.view()->traits().id.toStdString());
    } else {
        writeViewFlags(state, command);
        for (const auto& feature : m_window.features())
            feature->writeFlags(command);
    }
    if (canBeRestored(location) && m_window.sources().find(location))
        addView({location, command.words});
}

SavedSession SessionRecorder::session() const {
    SavedSession entries = m_withheld;
    for (const OpenSource& open : m_window.sources().all()) {
        if (!canBeRestored(open.location) || (!open.source && !open.isOpening()))
            continue;
        entries.push_back({open.location});
        for (const std::string& flag : flagsOf(open.interpretation))
            entries.back().flags << QString::fromStdString(flag);
        for (auto [array, choice] : m_window.samples().choicesIn(open.location)) {
            // An index may be that of another sample by the next launch.
            choice.rows.only = choice.selected = {};
            choice.selectsAll = false;
            choice.enlarged.reset();
            CommandLine command;
            command.add("array", array);
            writeSampleFlags(choice, command);
            if (command.words.size() > 1)
                entries.push_back({open.location, command.words});
        }
    }
    for (const SessionEntry& view : m_views) {
        if (std::ranges::count(entries, view.location, &SessionEntry::location) > 0)
            entries.push_back(view);
    }
    return entries;
}

void SessionRecorder::save() {
    m_saveSoon.stop();
    if (!m_hasHadSource)
        return;
    noteView();
    Settings::setLastSession(wordsOf(session()));
}

} // namespace tg::ui
