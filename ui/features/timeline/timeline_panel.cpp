#include "ui/features/timeline/timeline_panel.h"

#include "core/engine/cost/read_cost.h"
#include "core/io/bytes/files_read.h"
#include "core/text/text.h"
#include "ui/features/name_filter.h"
#include "ui/features/timeline/step_curves.h"
#include "ui/features/timeline/step_heatmap.h"
#include "ui/state/steps.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"
#include "ui/widgets/target_file.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSplitter>
#include <QToolButton>

namespace tg::ui {
namespace {

template <typename Widget> Widget* called(const char* name, Widget* widget) {
    widget->setObjectName(name);
    return widget;
}

/// Asks for room for some twenty names.
class TimelineBody final : public QWidget {
public:
    QSize sizeHint() const override { return {800, 20 * fontMetrics().height()}; }
};

} // namespace

TimelinePanel::TimelinePanel(Workbench& workbench)
    : QDockWidget(tr("Timeline")), m_workbench(workbench), m_reader(workbench.jobs(), workbench.sources()),
      m_filter(workbench.findChild<NameFilter*>()) {
    setObjectName("timelinePanel");
    addActions();
    setTitleBarWidget(makeTitleBar());
    setWidget(makeBody());

    connect(&m_reader, &TimelineReader::changed, this, &TimelinePanel::present);
    connect(&m_reader, &TimelineReader::caughtUp, &workbench, &Workbench::stepsRead);
    connect(&workbench, &Workbench::shownChanged, this, [this] {
        followSource();
        moveToWantedStep();
        followView();
    });
    connect(&workbench, &Workbench::viewChanged, this, &TimelinePanel::followView);
    OpenSources* sources = &workbench.sources();
    connect(sources, &OpenSources::settled, this, &TimelinePanel::followSource);
    connect(sources, &OpenSources::changed, this, &TimelinePanel::present);
    connect(sources, &OpenSources::closed, this,
            [this](const Location& location) { m_wishes.erase(location); });
    hide();
    present();
    // The window's saved layout may bring it back, with nothing to show.
    QTimer::singleShot(0, this, &TimelinePanel::followSource);
}

void TimelinePanel::addActions() {
    QAction* toggle = called("timeline", toggleViewAction());
    toggle->setText(tr("T&imeline"));
    toggle->setShortcut(Qt::Key_F7);
    m_goToOnset = called("goToOnset", new QAction(tr("&Go to Where It Went Bad"), this));
    m_goToOnset->setShortcut(QKeySequence("Shift+F7"));
    m_export = called("exportTimeline", new QAction(tr("Export the &Timeline as CSV…"), this));
    m_workbench.addMenuAction(Workbench::Menu::Analyse, toggle);
    m_workbench.addMenuAction(Workbench::Menu::Analyse, m_goToOnset);
    m_workbench.addMenuAction(Workbench::Menu::Export, m_export);
    connect(toggle, &QAction::triggered, this, &TimelinePanel::wish);
    connect(m_goToOnset, &QAction::triggered, this, &TimelinePanel::goToOnset);
    connect(m_export, &QAction::triggered, this, &TimelinePanel::askToExport);
}

QWidget* TimelinePanel::makeTitleBar() {
    auto* headline = new ElidedLabel(QPalette::WindowText, Qt::ElideMiddle);
    QFont bold = headline->font();
    bold.setBold(true);
    headline->setFont(bold);
    headline->claimRoom();
    m_headline = called("timelineHeadline", headline);
    m_status = called("timelineStatus", new ElidedLabel);
    m_go = called("timelineGo", toolButton(tr("Go There"), tr("Go to the first bad value (Shift+F7)")));
    m_read = called("timelineRead", toolButton({}, tr("Read the steps, and new ones as they arrive")));
    QToolButton* close = called("timelineClose", iconButton(Icon::Close, tr("Close the Timeline (F7)")));
    auto* bar = new QHBoxLayout(new QWidget);
    bar->setContentsMargins(6, 0, 2, 0);
    bar->addWidget(m_headline);
    bar->addWidget(m_go);
    bar->addWidget(m_read);
    QToolButton* stack =
        called("timelineStack", toolButton(tr("Stack This Folder"), tr("Open its files as steps")));
    bar->addWidget(stack);
    stack->hide();
    // Another feature has the action, and may be installed later.
    QTimer::singleShot(0, stack, [this, stack] {
        auto* action = m_workbench.findChild<QAction*>("stack");
        const auto follow = [=] { stack->setVisible(action->isEnabled() && !action->isChecked()); };
        connect(action, &QAction::changed, stack, follow);
        connect(stack, &QToolButton::clicked, action, &QAction::trigger);
        follow();
    });
    bar->addWidget(m_status, 1);
    bar->addWidget(close);
    connect(m_go, &QToolButton::clicked, this, &TimelinePanel::goToOnset);
    connect(m_read, &QToolButton::clicked, &m_reader, &TimelineReader::allowReading);
    connect(close, &QToolButton::clicked, this, [this] { wish(false); });
    return bar->parentWidget();
}

QWidget* TimelinePanel::makeBody() {
    m_measure = called("timelineMeasure", new QComboBox);
    m_measure->setAccessibleName(tr("Measure"));
    m_measure->addItems({tr("Norm"), tr("Change"), tr("Relative change"), tr("NaN and Inf")});
    m_perRow = called("timelinePerRow",
                      toolButton(tr("Per Tensor"), tr("Colour each tensor against its own median"), true));
    m_perRow->setChecked(true);
    m_sorted = called("timelineSorted",
                      toolButton(tr("Worst First"),
                                 tr("List first what went bad first, and then what strayed furthest"), true));
    QToolButton* zoomOut = called("timelineZoomOut", toolButton("−", tr("Zoom the heatmap out (-)")));
    QToolButton* zoomIn = called("timelineZoomIn", toolButton("+", tr("Zoom the heatmap in (+)")));
    QToolButton* log = called("timelineLog", toolButton(tr("Log"), tr("Draw curves on a log scale"), true));
    QToolButton* exporting = toolButton(tr("Export CSV…"), tr("Export the Timeline as CSV"));
    m_heatmap = new StepHeatmap;
    m_curves = new StepCurves;
    m_readout = called("timelineReadout", new ElidedLabel);
    m_readout->setContentsMargins(6, 0, 6, 0);

    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(6, 2, 2, 0);
    for (QWidget* control : QList<QWidget*>{m_measure, m_perRow, m_sorted, zoomOut, zoomIn})
        controls->addWidget(control);
    controls->addWidget(m_readout, 1);
    controls->addWidget(log);
    controls->addWidget(exporting);
    auto* plots = new QSplitter;
    plots->setChildrenCollapsible(false);
    plots->addWidget(m_heatmap);
    plots->addWidget(m_curves);
    plots->setSizes({6600, 3400});
    auto* column = new QVBoxLayout(new TimelineBody);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(controls);
    column->addWidget(plots, 1);

    connect(m_measure, &QComboBox::currentIndexChanged, this, &TimelinePanel::choose);
    connect(m_filter, &NameFilter::changed, this, &TimelinePanel::choose);
    for (QToolButton* button : {m_perRow, m_sorted})
        connect(button, &QToolButton::toggled, this, &TimelinePanel::choose);
    connect(zoomOut, &QToolButton::clicked, this, [this] { m_heatmap->zoom(0.5); });
    connect(zoomIn, &QToolButton::clicked, this, [this] { m_heatmap->zoom(2); });
    connect(log, &QToolButton::toggled, m_curves, &StepCurves::setLogarithmic);
    connect(exporting, &QToolButton::clicked, m_export, &QAction::trigger);
    connect(m_export, &QAction::enabledChanged, exporting, &QWidget::setEnabled);
    connect(m_heatmap, &StepHeatmap::selectionChanged, this, [this] {
        m_curves->setCurves(m_heatmap->frame(), m_heatmap->selectedLines(),
                            m_heatmap->current().value_or(TimelineSpot()).step);
        showReadout(std::nullopt);
    });
    connect(m_heatmap, &StepHeatmap::activated, this, &TimelinePanel::goTo);
    connect(m_curves, &StepCurves::activated, this, &TimelinePanel::goTo);
    connect(m_heatmap, &StepHeatmap::hovered, this, &TimelinePanel::showReadout);
    connect(m_curves, &StepCurves::hovered, this, &TimelinePanel::showReadout);
    return column->parentWidget();
}

void TimelinePanel::openFor(const Location& location, Measure measure) {
    m_wishes[location] = true;
    m_measure->setCurrentIndex(static_cast<int>(measure));
    followSource();
}

Measure TimelinePanel::measure() const {
    return static_cast<Measure>(m_measure->currentIndex());
}

void TimelinePanel::wish(bool isOpen) {
    m_wishes[m_workbench.shown().location] = isOpen;
    followSource();
    if (isOpen) {
        m_workbench.raisePanel(*this);
        m_heatmap->setFocus();
    }
}

void TimelinePanel::followSource() {
    const Location location = m_workbench.shown().location;
    const OpenSource* open = shownSource();
    const auto wished = m_wishes.find(location);
    const bool isLocalStack = open && open->source && open->source->steps() && !isOverNetwork(location);
    const bool isOpen = wished != m_wishes.end() ? wished->second : isLocalStack;
    if (isOpen == isHidden()) {
        setVisible(isOpen);
        if (isOpen)
            m_workbench.raisePanel(*this);
    }
    m_reader.follow(isOpen ? location : Location(), wished != m_wishes.end());
    present();
}

void TimelinePanel::followView() {
    const ViewState& state = m_workbench.state();
    const ArrayRef& shown = state.shown();
    const auto steps = shown.array ? shown.source->steps() : nullptr;
    if (!steps)
        return;
    std::pair<std::string, std::string> seen{shown.array->name, {}};
    if (const auto step = state.usesSlice() && !state.isReshaped() ? stepOnShow(*shown.array, state.slicing())
                                                                   : std::nullopt)
        seen.second = (*steps)[*step].name;
    // A reload may move the slider to a new step, which must not undo what the user has selected since.
    const bool isReload = std::exchange(m_seenSteps, steps).lock() != steps && seen.first == m_seen.first;
    const bool wasInStep = m_heatmap->selects(m_seen.first, m_seen.second);
    if (std::exchange(m_seen, seen) != seen && (!isReload || wasInStep))
        m_heatmap->select(seen.first, seen.second);
}

void TimelinePanel::choose() {
    using enum TimelineChoice::Order;
    m_perRow->setEnabled(measure() != Measure::BadValues);
    m_reader.choose(
        {measure(), m_perRow->isChecked(), m_sorted->isChecked() ? Likeliest : AsStored, m_filter->text()});
}

void TimelinePanel::present() {
    const TimelineFramePtr& frame = m_reader.frame();
    const bool hasOnset = frame && frame->report.onset;
    m_heatmap->setFrame(frame);
    if (frame && frame->rows.empty() && !frame->table.rows.empty())
        m_headline->setText(tr("No tensor has such a name"));
    else if (frame)
        m_headline->setText(QString::fromStdString(frame->report.headline));
    else
        m_headline->setText(m_reader.isBusy()
                                ? tr("Listing the steps…")
                                : tr("The Timeline needs a folder of checkpoints, stacked as steps"));
    m_headline->setForegroundRole(hasOnset ? errorRole : QPalette::WindowText);
    m_status->setText(status());
    m_go->setVisible(hasOnset);
    m_goToOnset->setEnabled(hasOnset);
    m_export->setEnabled(frame && !m_reader.offer());
    m_read->setVisible(m_reader.offer() || m_reader.stop());
    m_read->setText(m_reader.offer() ? tr("Read %1").arg(shownText(formatBytes(*m_reader.offer())))
                                     : tr("Read the Rest"));
}

QString TimelinePanel::status() const {
    QStringList parts;
    if (const std::optional<Error>& stop = m_reader.stop())
        parts << (stop->kind() == ErrorKind::Cancelled ? tr("Stopped.") : sentenceOf(*stop));
    if (const OpenSource* open = shownSource(); open && open->staleness)
        parts << sentenceOf(open->staleness->within("out of date"));
    const TimelineFramePtr& frame = m_reader.frame();
    if (!frame)
        return parts.join(u' ');
    const TimelineReport& report = frame->report;
    if (const int64_t cells = std::ssize(frame->shades.cells); report.pending > 0)
        parts << (m_reader.isBusy() ? tr("Reading… %1%.") : tr("%1% has been read."))
                     .arg(100 * (cells - report.pending) / cells);
    if (frame->rows.size() < frame->table.rows.size())
        parts << tr("The filter leaves out %1.")
                     .arg(shownText(
                         formatCount(std::ssize(frame->table.rows) - frame->shades.rows, "tensor")));
    for (const std::string& note : report.notes)
        parts << QString::fromStdString(note);
    if (!report.coverage.isWhole())
        parts << tr("Not read: %1.").arg(shownText(describeUnread(report.coverage.unread)));
    return parts.join(u' ');
}

void TimelinePanel::showReadout(const std::optional<TimelineSpot>& hovered) {
    QString text;
    if (const std::optional<TimelineSpot> spot = hovered ? hovered : m_heatmap->current()) {
        const TimelineRow& row = m_heatmap->frame()->rowAt(spot->line);
        text = shownText(fmt::format("{} · {} · {}", row.title(),
                                     describeStep(m_heatmap->frame()->table.steps[spot->step]),
                                     describeCell(row.cells[spot->step])));
    }
    m_readout->setText(text);
    m_heatmap->setAccessibleDescription(text);
}

void TimelinePanel::goToOnset() {
    const TimelineFramePtr frame = m_heatmap->frame();
    const Onset& onset = *frame->report.onset;
    goTo({std::ranges::find(frame->rows, onset.rows.front()) - frame->rows.begin(),
          static_cast<int64_t>(onset.step)});
}

void TimelinePanel::goTo(const TimelineSpot& spot) {
    const TimelineFramePtr frame = m_heatmap->frame();
    const TimelineRow& row = frame->rowAt(spot.line);
    const std::string& file = frame->table.steps[spot.step].file;
    m_heatmap->select(row.name, file);
    // The frame may be older than the source, from which a run deletes its early steps.
    const OpenSource* open = shownSource();
    const auto steps = open && open->source ? open->source->steps() : nullptr;
    if (!steps || std::ranges::count(*steps, file, &Step::name) == 0)
        return m_workbench.notify(tr("%1 is no longer there.").arg(shownText(file)));
    const int64_t position = std::ranges::find(*steps, file, &Step::name) - steps->begin();
    m_wanted.reset();
    if (const TimelineCell& cell = row.cells[spot.step]; cell.firstBad && !cell.reason) {
        Index index = *cell.firstBad;
        index.insert(index.begin(), position);
        return m_workbench.showSource(Location(open->location), ShowCell{row.name, index});
    }
    m_wanted = {row.name, position};
    if (const ArrayPtr& shown = m_workbench.shown().array; shown && shown->name == row.name)
        moveToWantedStep();
    else
        m_workbench.showSource(Location(open->location), ShowArray{row.name});
}

/// Where nothing is bad there is no cell to zoom to, so only the slider moves, if there is one.
void TimelinePanel::moveToWantedStep() {
    const auto wanted = std::exchange(m_wanted, std::nullopt);
    const ArrayRef shown = m_workbench.shown();
    if (!wanted || !shown.array || shown.array->name != wanted->first || shown.array->problem() ||
        elementCount(shown.array->shape) == 0 || wanted->second >= shown.array->shape[0])
        return;
    const ViewState& state = m_workbench.state();
    if (state.usesSlice() && !state.isReshaped() && stepOnShow(*shown.array, state.slicing()) &&
        state.slicing().sliderRange(0) == Range::all(shown.array->shape[0]))
        return m_workbench.navigator().adjust(SetPosition{0, wanted->second});
    Index index(shown.array->shape.size(), 0);
    index[0] = wanted->second;
    m_workbench.showSource(shown.location, ShowCell{shown.array->name, index});
}

void TimelinePanel::askToExport() {
    const OpenSource* open = shownSource();
    if (!open || !open->source)
        return;
    const TimelineChoice choice{.filter = m_filter->text()};
    const auto save = [this, choice, source = open->source, files = open->files](const QString& path) {
        // It reads the rest first, so that the file is whole however early it is asked for.
        const auto work = [choice, source, files, path](Job& job) {
            Timeline timeline(*source, {}, job);
            timeline.run(job);
            const TimelineFrame whole(timeline.table(), choice);
            writeTimelineCsv(whole.table, whole.rows, path.toStdString(), job,
                             [&] { files->requireSameBytes(job); });
        };
        m_workbench.jobs().start({Priority::Background, tr("Exporting")}, work,
                                 [&workbench = m_workbench, path](const Result<Done>& done) {
                                     workbench.notify(
                                         done ? tr("Exported %1.").arg(shownText(path.toStdString()))
                                              : sentenceOf(done.error().within("export failed")),
                                         !done);
                                 });
    };
    askWhereToSave(m_workbench, tr("Export the Timeline"), "timeline.csv",
                   tr("Comma-separated values (*.csv)"), save);
}

} // namespace tg::ui
