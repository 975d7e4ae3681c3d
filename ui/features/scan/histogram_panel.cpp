#include "ui/features/scan/histogram_panel.h"

#include "core/analysis/scan/whole_array.h"
#include "core/engine/cost/read_cost.h"
#include "ui/support/text.h"
#include "ui/views/view.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/plot/read_offer.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {

HistogramPanel::HistogramPanel(Workbench& workbench)
    : m_workbench(workbench), m_extent(new QComboBox), m_clip(new QComboBox),
      m_compute(new QPushButton(tr("Compute"))), m_plot(new HistogramPlot),
      m_note(new ElidedLabel(errorRole)), m_computing(workbench.jobs()) {
    m_extent->addItems({tr("Slice"), tr("Whole array")});
    m_extent->setAccessibleName(tr("Histogram of the slice on screen, or of the whole array"));
    m_clip->addItem(tr("Full range"), 0.0);
    for (const double percent : {0.01, 0.1, 1.0, 5.0})
        m_clip->addItem(tr("Clip %1 %").arg(percent), percent);
    m_clip->setAccessibleName(tr("Leave this share of the values at each end out of the range"));
    QToolButton* log = toolButton(tr("Log"), tr("Logarithmic counts"), true);
    m_compute->setObjectName("histogramCompute");
    auto* row = new QHBoxLayout;
    const std::initializer_list<std::pair<QWidget*, const char*>> controls{
        {m_extent, "histogramExtent"}, {m_clip, "histogramClip"}, {log, "histogramLog"}};
    for (const auto& [control, name] : controls) {
        control->setObjectName(name);
        control->setToolTip(control->accessibleName());
        row->addWidget(control);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 4, 2);
    layout->setSpacing(3);
    layout->addLayout(row);
    layout->addWidget(m_plot);
    layout->addWidget(m_note);
    layout->addWidget(m_compute);
    m_note->setObjectName("histogramNote");
    m_note->setText(tr("Stale: of the last good version"));
    m_note->hide();

    auto* focus = new QAction(tr("&Histogram"), this);
    focus->setShortcut(QKeySequence("Ctrl+H"));
    workbench.addMenuAction(Workbench::Menu::Analyse, focus);
    connect(focus, &QAction::triggered, this, [this] {
        for (QWidget* holder = parentWidget(); holder; holder = holder->parentWidget())
            holder->show();
        m_plot->setFocus();
    });
    m_debounce.setSingleShot(true);
    m_debounce.setInterval(120);
    connect(&m_debounce, &QTimer::timeout, this, &HistogramPanel::compute);
    connect(&workbench, &Workbench::viewChanged, this, &HistogramPanel::follow);
    connect(&workbench, &Workbench::displayChanged, this, &HistogramPanel::follow);
    connect(m_extent, &QComboBox::currentIndexChanged, this, &HistogramPanel::follow);
    connect(m_clip, &QComboBox::currentIndexChanged, this, [this] {
        setRange(std::nullopt);
        follow();
    });
    connect(log, &QToolButton::toggled, m_plot, &HistogramPlot::setLogarithmicCounts);
    connect(m_compute, &QPushButton::clicked, this, [this] {
        m_allowed = m_workbench.shown().array;
        m_allowedBox = m_request.box;
        compute();
    });
    connect(&workbench.navigator(), &Navigator::wentStale, this, [this] {
        m_isStale = true;
        markStale();
    });
    connect(&workbench.navigator(), &Navigator::moved, this, [this] {
        // The same array may turn out to be current after all, and then nothing else would follow.
        if (std::exchange(m_isStale, false) && m_request.array)
            m_debounce.start();
    });
    // The picture, or the statistics, may have read what was on offer here.
    connect(&workbench.jobs(), &JobRunner::jobEnded, this, [this] {
        if ((m_isOffering && isAtHand(m_request)) || (m_debounce.isActive() && isFirstAndAtHand()))
            compute();
    });
    connect(&workbench.sources(), &OpenSources::closed, this, [this](const Location& location) {
        std::erase_if(m_clipped, [&](const auto& each) { return std::get<0>(each.first) == location; });
    });
    connect(m_plot, &HistogramPlot::rangeChosen, this, [this](double low, double high) {
        setRange({{low, high}});
    });
    connect(m_plot, &HistogramPlot::automaticRangeWanted, this, [this] {
        m_clip->setCurrentIndex(0);
        setRange(std::nullopt);
    });
    hide();
}

void HistogramPanel::showEvent(QShowEvent*) {
    if (m_request.array)
        m_debounce.start();
}

void HistogramPanel::hideEvent(QHideEvent*) {
    m_computing.cancel();
}

std::optional<ColourScale> HistogramPanel::scale() const {
    const View* view = m_workbench.currentView();
    const ArrayPtr& array = m_workbench.state().drawn().array;
    if (!view || !array)
        return std::nullopt;
    const bool isOtherPart = dtypeKind(array->dtype) == DTypeKind::Complex &&
                             m_workbench.state().display().part != ComplexPart::Magnitude;
    return isOtherPart ? std::nullopt : view->scale();
}

HistogramRequest HistogramPanel::wanted() const {
    const ArrayRef& shown = m_workbench.state().drawn();
    const SliceState& state = m_workbench.state().drawnSlicing();
    const View* view = m_workbench.currentView();
    if (!view || !shown.array || shown.array->dtype == DType::String)
        return {};
    Box box = wholeBox(shown.array->shape);
    if (m_extent->currentIndex() == 0 && view->usesSlice()) {
        box = elementCount(state.slice().shape()) > 0 ? state.plane().box : state.slice().box;
        if (state.tileAxis() != noAxis)
            box[state.tileAxis()] = state.sliderRange(state.tileAxis());
    }
    const std::optional<ColourScale> colours = scale();
    return {shown.array, box, m_clip->currentData().toDouble(), colours && colours->logarithmic,
            colours && colours->linearWithin > 0};
}

void HistogramPanel::follow() {
    m_plot->setScale(scale(), m_workbench.state().drawnSlicing().viewAxes() != ViewAxes::Line);
    // A view such as the gallery has no slice, so both choices are the whole array.
    m_extent->setEnabled(!m_workbench.currentView() || m_workbench.currentView()->usesSlice());
    m_extent->setItemText(0, m_extent->isEnabled() ? tr("Slice") : m_extent->itemText(1));
    const HistogramRequest before = std::exchange(m_request, wanted());
    if (m_request == before)
        return;
    m_computing.cancel();
    m_compute->hide();
    m_note->hide();
    m_isOffering = false;
    setVisible(m_request.array != nullptr);
    if (!m_request.array)
        return m_debounce.stop();
    const bool isSameName = before.array && before.array->name == m_request.array->name;
    m_hasGrown = isSameName && before.array != m_request.array && m_request.array->gapAt &&
                 m_request.box.front().count > 1;
    if (isSameName)
        m_plot->markOutdated();
    else
        m_plot->showMessage({});
    m_debounce.start();
}

int64_t HistogramPanel::allowance() const {
    const ArrayRef& shown = m_workbench.shown();
    const bool hasStatedCost = !shown.array->readWarning.empty() || shown.array->pictures();
    if (isAtHand(m_request) ||
        (m_allowed.lock() == shown.array && (hasStatedCost || m_allowedBox == m_request.box)))
        return INT64_MAX;
    if (hasStatedCost || m_hasGrown)
        return 0;
    // What a remote picture has fetched is in the cache.
    if (isRemoteIn(*shown.array, isOverNetwork(shown.location)))
        return hasSummary(m_request.array, m_request.box) && m_request.array == shown.array
                   ? unaskedBytes(true)
                   : 0;
    // A reduction reads more than it holds.
    return m_request.array == shown.array || readCost(*shown.array) <= unaskedBytes(false)
               ? unaskedBytes(false)
               : 0;
}

bool HistogramPanel::isFirstAndAtHand() const {
    return m_request.array && m_plot->histogram().counts.empty() && isAtHand(m_request);
}

void HistogramPanel::compute() {
    if (!isVisible() || !m_request.array || !m_workbench.shown().array)
        return;
    const Priority priority = isFirstAndAtHand() ? Priority::OnScreen : Priority::Background;
    if (priority == Priority::Background && m_workbench.jobs().isDrawing())
        return m_debounce.start();
    m_debounce.stop();
    m_isOffering = false;
    m_compute->hide();
    if (m_plot->histogram().counts.empty())
        m_plot->showMessage(tr("Computing…"));
    using Outcome = std::variant<HistogramAnswer, int64_t>;
    const auto work = [request = m_request, most = allowance()](Job& job) -> Outcome {
        int64_t bytes = readCost(*request.array, request.box);
        // To describe a chunk may be the very read that the array warns of.
        if (bytes > most && request.array->readWarning.empty())
            bytes = CostEstimator(request.array, request.box, job).costOf(request.box);
        return bytes > most ? Outcome(bytes) : answer(request, job);
    };
    m_computing.start({priority, tr("Histogram")}, work, [this](const Result<Outcome>& outcome) {
        if (!outcome)
            arrive(outcome.error());
        else if (const auto* bytes = std::get_if<int64_t>(&*outcome))
            offer(*bytes);
        else
            arrive(std::get<HistogramAnswer>(*outcome));
    });
}

void HistogramPanel::offer(int64_t bytes) {
    const Array& original = *m_workbench.shown().array;
    // Of pictures and reductions, only the array's own size is known.
    const bool hasSize = !original.pictures() && m_request.array.get() == &original;
    m_isOffering = true;
    m_note->hide();
    m_compute->setText(hasSize ? readAllText(bytes) : tr("Compute"));
    m_compute->show();
    m_plot->showMessage(!original.readWarning.empty() ? shownText(original.readWarning)
                        : original.pictures()         ? tr("It takes decoding every picture.")
                        : m_hasGrown                  ? tr("It takes reading every step again.")
                        : isRemoteIn(original, isOverNetwork(m_workbench.shown().location))
                            ? tr("The values are remote.")
                            : tr("The values have not been read."));
}

void HistogramPanel::markStale() {
    const bool isOfThis = m_request.array && m_subject == std::tuple(m_workbench.shown().location,
                                                                     m_request.array->name, m_request.box);
    if (!isOfThis || m_plot->histogram().counts.empty())
        return;
    m_plot->markOutdated();
    m_note->show();
}

void HistogramPanel::arrive(const Result<HistogramAnswer>& outcome) {
    m_compute->setText(tr("Compute"));
    m_compute->setVisible(!outcome && outcome.error().kind() == ErrorKind::Cancelled);
    m_note->hide();
    if (!outcome && outcome.error().kind() == ErrorKind::Changed) {
        markStale();
        if (m_note->isHidden())
            m_plot->showMessage(tr("The source has changed since it was opened."));
        return;
    }
    if (!outcome)
        return m_plot->showMessage(sentenceOf(outcome.error()));
    if (outcome->histogram.counts.empty())
        return m_plot->showMessage(tr("No finite values"));
    m_plot->showHistogram(*outcome);
    m_subject = {m_workbench.shown().location, m_request.array->name, m_request.box};
    if (m_isStale)
        markStale();
    if (m_request.clipPercent == 0 || !scale())
        return;
    const auto locked = m_workbench.state().display().colours.value_or(ColourChoice()).lockedRange;
    auto& clipped = m_clipped[{m_workbench.shown().location, m_workbench.shown().array->name}];
    if (!locked || locked == clipped) {
        // A range of one value would hide all that differs from it.
        clipped = outcome->range.first < outcome->range.second ? std::optional(outcome->range) : std::nullopt;
        setRange(clipped);
    }
}

void HistogramPanel::setRange(const std::optional<std::pair<double, double>>& range) {
    View* view = m_workbench.currentView();
    if (std::optional<ColourChoice> colours = scale() ? view->display().colours : std::nullopt) {
        colours->lockedRange = range;
        view->setDisplay({.colours = colours});
    }
}

} // namespace tg::ui
