#include "ui/features/compare/compare_view.h"

#include "core/analysis/derive/reshape.h"
#include "core/analysis/search/search.h"
#include "ui/support/text.h"
#include "ui/widgets/plot/plot_widget.h"

#include <QBoxLayout>
#include <QKeyEvent>

#include "core/render/masking.h"
#include "ui/widgets/menus/context_menu.h"
#include <algorithm>

namespace tg::ui {

namespace {

std::optional<Index> largestDifference(const ArrayPtr& a, const ArrayPtr& b, Job& job) {
    const ArrayPtr difference = subtracted(a, b, Overflow::Round);
    const Box box = wholeBox(difference->shape);
    const Statistics figures = computeStatistics(*difference, box, job);
    if (figures.zeros == figures.count)
        return std::nullopt;
    const Condition condition =
        figures.finite < figures.count
            ? Condition::notFinite()
            : Condition::equalTo(-figures.min > figures.max ? figures.min : figures.max);
    const std::vector<Match> matches = matchesFrom(*difference, box, condition, 0, 1, job);
    return matches.empty() ? std::nullopt : std::optional(matches.front().indexIn(box));
}

/// They are paired by index, so where B says nothing of an axis it is drawn as A is.
ArrayPtr withAxesOf(const Array& a, const ArrayPtr& b) {
    if (a.axes.empty())
        return b;
    Array result = *b;
    result.axes.resize(a.axes.size());
    for (size_t axis = 0; axis < a.axes.size(); ++axis) {
        if (!result.axes[axis].coordinates)
            result.axes[axis] = a.axes[axis];
    }
    return std::make_shared<const Array>(std::move(result));
}

ArrayPtr differenceInUnits(const ArrayPtr& a, const ArrayPtr& b, Overflow overflow) {
    Array difference = *subtracted(a, b, overflow);
    if (a->unit == b->unit && difference.dtype != DType::Bool)
        difference.unit = a->unit;
    if (masksWithNan(*a) && masksWithNan(*b))
        markAsMasked(difference);
    return std::make_shared<const Array>(std::move(difference));
}

} // namespace

CompareView::CompareView(Workbench& workbench, const Comparer& comparer)
    : View({"compare", tr("Compare")}), m_workbench(workbench), m_comparer(comparer),
      m_panes(new LinkedPanes(workbench.jobs())), m_copier(workbench.jobs()), m_seeking(workbench.jobs()) {
    setWhatsThis(tr("For a pair of arrays: choose Analyse ▸ Compare Sources"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_panes);
    setFocusProxy(m_panes);

    connect(&m_copier, &CellCopier::copied, this, &View::readout);
    connect(&m_copier, &CellCopier::failed, this,
            [this](const QString& text) { m_workbench.notify(text, true); });
    connect(m_panes, &LinkedPanes::displayChanged, this, &View::displayChanged);
    connect(&m_panes->a(), &Pane::selectionChanged, this, &View::selectionChanged);
    for (Pane* pane : m_panes->all()) {
        // The window would copy from A, whichever pane the user is in.
        ContextMenu::offer(*pane, [this, pane](ContextMenu& menu) {
            const std::optional<CellRect> cells = pane->view() ? pane->view()->selection() : std::nullopt;
            const bool isOneCell = cells && cells->rows == 1 && cells->columns == 1;
            const char* name = isOneCell ? "copyValue" : "copyValues";
            if (!pane->view() || menu.findChild<QAction*>(name))
                return;
            menu.addAction(isOneCell ? tr("Copy Value") : tr("Copy Values"), this,
                           [this, pane] {
                               if (pane->view())
                                   m_copier.copy(pane->shown().array, pane->state(),
                                                 pane->view()->selection());
                           })
                ->setObjectName(name);
        });
        connect(pane, &Pane::readout, this, [this, pane](const QString& text) {
            // The window takes a bare index for one of A, and would add a reduction that this B lacks.
            const ArrayPtr b = pane == &m_panes->b() ? counterpartOf(m_workbench.shown()) : nullptr;
            const bool isApart = b && b->shape != m_workbench.shown().array->shape && text.startsWith(u'[');
            Q_EMIT readout(isApart ? "B" + text : text);
        });
    }
    connect(&m_panes->difference(), &Pane::failed, this, [this](const Error& error) {
        if (error.kind() != ErrorKind::OverLimit ||
            std::exchange(m_derived.overflow, Overflow::Round) == Overflow::Round)
            return;
        m_derived.operands = {};
        present(m_shown, m_state);
    });
    // The window itself marks a stale A.
    connect(&workbench.sources(), &OpenSources::changed, this, [this](const Location& location) {
        const OpenSource* open = m_workbench.sources().find(location);
        if (m_shown.array && location == m_comparer.request().sides[1].location && open && open->staleness)
            present(m_shown, m_state);
    });
    connect(&comparer, &Comparer::choiceChanged, this, [this] {
        if (m_shown.array)
            present(m_shown, m_state);
    });
    connect(&comparer, &Comparer::pairingChanged, this, [this] {
        const ArrayRef shown = m_workbench.shown();
        if (m_shown.array && accepts(shown))
            present(m_shown, m_state);
        else if (m_shown.array && m_workbench.sources().find(shown.location))
            m_workbench.showSource(shown.location, ShowArray{shown.array->name});
    });
}

const ArrayPair* CompareView::pairOf(const ArrayRef& shown) const {
    if (!shown.array || shown.location != m_comparer.request().sides[0].location)
        return nullptr;
    const auto pair = m_comparer.pairOf(*shown.array);
    return pair ? &m_comparer.pairing()->pairs[*pair] : nullptr;
}

ArrayPtr CompareView::counterpartOf(const ArrayRef& shown) const {
    const ArrayPair* pair = pairOf(shown);
    return pair ? pair->comparedB() : nullptr;
}

ArrayPtr CompareView::treatedAsA(const ArrayPtr& b) {
    const SliceState& slicing = m_workbench.state().slicing();
    const Shape& shape = slicing.shape();
    const ArrayPtr& a = m_workbench.state().labelledArray();
    if (m_derived.b != b || m_derived.a != a)
        m_derived.reshaped = withAxesOf(*a, reshaped(b, shape));
    m_derived.a = a;
    m_derived.b = b;
    return m_derived.reducer.apply(m_derived.reshaped, slicing, m_workbench.jobs().runtime());
}

void CompareView::present(const ArrayRef& shown, const SliceState& state) {
    const ArrayPtr a = m_workbench.shown().array;
    const ArrayPtr b = counterpartOf(m_workbench.shown());
    if (!b)
        return clear();
    const bool continues = shown.continues(m_shown);
    m_shown = shown;
    m_state = state;
    if (!continues) {
        m_derived = {};
        m_panes->startPair(a->dtype, dtypeKind(a->dtype) == DTypeKind::Complex ||
                                         dtypeKind(b->dtype) == DTypeKind::Complex);
    }
    const Location& locationB = m_comparer.request().sides[1].location;
    const auto titleOf = [&](const Location& location, const Array& array) {
        const OpenSource* source = m_workbench.sources().find(location);
        return (source && source->staleness ? tr("stale · ") : QString()) +
               (source && shown.location != locationB ? source->title() : shownText(array.name));
    };
    m_panes->a().present("A", titleOf(shown.location, *a), shown, state, shown.array->dtype);
    const ArrayPair& pair = *pairOf(m_workbench.shown());
    QString titleB = titleOf(locationB, *b);
    if (pair.isByValues && shown.location != locationB)
        titleB = shownText(b->name) + " · " + titleB;
    // It comes first, as a narrow pane cuts its title short.
    if (pair.isTransposed())
        titleB.prepend(tr("transposed · "));

    const auto presentB = [&] {
        if (const Error* problem = b->problem())
            throw problem->within(b->place());
        const bool isAlike = a->shape == b->shape;
        if (elementCount(b->shape) == 0)
            fail(ErrorKind::Usage, "no values: the shape is {}", formatShape(b->shape));
        const ArrayPtr treated = isAlike ? treatedAsA(b) : b;
        SliceState own(*b);
        own.setPrefersIndices(state.prefersIndices());
        own.layOut(traits().axes, false);
        const bool isText = b->dtype == DType::String || a->dtype == DType::String;
        m_panes->b().present(
            "B", titleB + (isAlike ? "" : shownText(" [" + formatSlice(own.slice(), b->shape) + "]")),
            {locationB, nullptr, treated}, isAlike ? state : own, isText ? b->dtype : shown.array->dtype);
        return treated;
    };
    if (const Result<ArrayPtr> treated = attempt(presentB); !treated) {
        m_panes->b().showMessage("B", titleB, sentenceOf(treated.error()));
        m_panes->difference().showMessage("A − B", {}, {});
    } else if (a->shape != b->shape) {
        m_panes->difference().showMessage(
            "A − B", {},
            tr("The shapes %1 and %2 differ.")
                .arg(shownText(formatShape(a->shape)), shownText(formatShape(b->shape))));
    } else {
        presentDifference(*treated);
    }
    m_panes->link();
}

void CompareView::presentDifference(const ArrayPtr& b) {
    if (const std::array operands{m_shown.array, b}; operands != m_derived.operands) {
        const auto difference =
            attempt([&] { return differenceInUnits(m_shown.array, b, m_derived.overflow); });
        if (!difference)
            return m_panes->difference().showMessage("A − B", {}, sentenceOf(difference.error()));
        m_derived.operands = operands;
        m_derived.difference = *difference;
    }
    const Array& difference = *m_derived.difference;
    // Every difference has the same name, so A's name serves as a location that tells the pairs apart.
    m_panes->difference().present(
        shownText(difference.name), m_derived.overflow == Overflow::Round ? tr("rounded") : "",
        {m_shown.array->name, nullptr, m_derived.difference}, m_state, m_shown.array->dtype);
}

void CompareView::goToLargestDifference() {
    const ArrayRef shown = m_workbench.shown();
    const ArrayPtr b = counterpartOf(shown);
    if (!b)
        return;
    m_seeking.start(
        {Priority::Ahead, tr("Searching")},
        [a = shown.array, b](Job& job) { return largestDifference(a, b, job); },
        [this, shown](const Result<std::optional<Index>>& cell) {
            if (m_workbench.shown().array != shown.array)
                return;
            if (cell && *cell)
                m_workbench.showSource(shown.location, ShowCell{shown.array->name, **cell, traits().id});
            else
                m_workbench.notify(cell ? tr("A and B have the same values.") : sentenceOf(cell.error()),
                                   !cell);
        });
}

std::shared_ptr<Figure> CompareView::figure() {
    const auto joined = std::make_shared<Figure>();
    for (const Pane* pane : m_panes->all()) {
        const auto own = pane->view() ? pane->view()->figure() : nullptr;
        if (!own)
            continue;
        for (const Figure::Panel& panel : own->panels)
            joined->panels.emplace_back(panel).caption = pane->heading();
        for (const Figure::Panel& profile : own->profiles)
            joined->profiles.emplace_back(profile).caption.prepend(pane->heading() + " · ");
    }
    return joined->panels.empty() && joined->profiles.empty() ? nullptr : joined;
}

void CompareView::clear() {
    m_seeking.cancel();
    m_shown = {};
    m_derived = {};
    for (Pane* pane : m_panes->all())
        pane->clear();
}

bool CompareView::isBusy() const {
    return std::ranges::any_of(m_panes->all(),
                               [](const Pane* pane) { return pane->view() && pane->view()->isBusy(); });
}

std::optional<CellRect> CompareView::selection() const {
    return m_panes->a().view() ? m_panes->a().view()->selection() : std::nullopt;
}

std::optional<ColourScale> CompareView::scale() const {
    return m_panes->a().view() ? m_panes->a().view()->scale() : std::nullopt;
}

void CompareView::markCell(const CellRect& cell) {
    // The status bar gets the last pane's value, and not whichever happens to be read last.
    View* earlier = nullptr;
    for (const Pane* pane : m_panes->all()) {
        if (!pane->view() || pane->state().shape() != m_state.shape())
            continue;
        pane->view()->markCell(cell);
        if (earlier)
            earlier->cancelReadout();
        earlier = pane->view();
    }
}

bool CompareView::event(QEvent* event) {
    // The window would copy from A, whichever pane the user is in.
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (!isKey || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
        return View::event(event);
    for (const Pane* pane : {&m_panes->b(), &m_panes->difference()}) {
        if (!pane->view() || !pane->isAncestorOf(window()->focusWidget()))
            continue;
        if (event->type() == QEvent::KeyPress)
            m_copier.copy(pane->shown().array, pane->state(), pane->view()->selection());
        event->accept();
        return true;
    }
    return View::event(event);
}

} // namespace tg::ui
