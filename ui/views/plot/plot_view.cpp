#include "ui/views/plot/plot_view.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/plot/profile_panel.h"
#include "ui/widgets/plot/selection_summary.h"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace tg::ui {
namespace {

PlaneLoader::For planesOf(const ViewKind& view) {
    return view.traits().axes == ViewAxes::Line ? PlaneLoader::For::Lines : PlaneLoader::For::Picture;
}

} // namespace

PlotView::PlotView(Traits traits, JobRunner& jobs, Canvas* canvas, std::optional<ColourMap> map, Mode mode)
    : View(std::move(traits)), m_mode(mode), m_canvas(canvas), m_controls(new ScaleControls(map)),
      m_hint(new ElidedLabel(QPalette::PlaceholderText)), m_legend(legendLabel()),
      m_summary(new SelectionSummary(jobs)),
      m_overview(
          jobs, [this] { draw(); }, [this](const Error& error) { loadingFailed(error); }, planesOf(*this)),
      m_detail(
          jobs, [this] { draw(); }, [this](const Error& error) { loadingFailed(error); }, planesOf(*this)),
      m_rows(jobs, [this] { rulerArrived(); }), m_columns(jobs, [this] { rulerArrived(); }),
      m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }) {
    setWhatsThis(tr("For numbers"));
    m_hint->claimRoom();
    m_overview.offerOn(*canvas, ReadOffer::Extent::Whole, [this] {
        m_canvas->forgetPicture();
        m_legend->clear();
        m_hint->clear();
    });
    m_detail.offerOn(*canvas, ReadOffer::Extent::InSight);
    if (mode == Mode::Standalone)
        m_overview.sharePasses();
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(2, 0, 2, 0);
    footer->addWidget(m_hint);
    footer->addWidget(m_summary, 1);
    footer->addWidget(m_legend);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_controls);
    layout->addWidget(canvas, 2);
    if (this->traits().axes != ViewAxes::Line) {
        m_profiles = new ProfilePanel(jobs, [this](const QString& text) { Q_EMIT readout(text); });
        layout->addWidget(m_profiles, 1);
        footer->addWidget(m_profiles->toggle());
        connect(m_profiles->toggle(), &QToolButton::toggled, canvas, &Canvas::setShowsCross);
        connect(m_profiles->toggle(), &QToolButton::toggled, this, &PlotView::showHint);
        connect(canvas, &Canvas::chosenCellChanged, this, &PlotView::showProfile);
        if (mode == Mode::Standalone) {
            connect(canvas, &Canvas::chosenCellChanged, this, &View::displayChanged);
            connect(m_profiles, &ProfilePanel::choiceChanged, this, &View::displayChanged);
        }
    }
    layout->addLayout(footer);
    setFocusProxy(canvas);
    if (mode == Mode::Embedded) {
        canvas->setMinimumSize(120, 100);
        for (QWidget* part :
             std::initializer_list<QWidget*>{m_controls, m_hint, m_summary, PlotView::profileToggle()}) {
            if (part)
                part->hide();
        }
    }

    connect(canvas, &Canvas::viewportChanged, this, [this] {
        load();
        draw();
        showHint();
        Q_EMIT displayChanged();
    });
    connect(canvas, &Canvas::selectionChanged, this, &View::selectionChanged);
    connect(canvas, &Canvas::selectionChanged, this, &PlotView::showSelection);
    if (mode == Mode::Standalone)
        connect(canvas, &Canvas::selectionChanged, this, &View::displayChanged);
    connect(canvas, &Canvas::pointedCellChanged, this, &PlotView::showReadout);
    connect(m_controls, &ScaleControls::choiceChanged, this, [this] {
        draw();
        Q_EMIT displayChanged();
    });
    connect(m_controls, &ScaleControls::partChanged, this, [this] {
        load();
        showProfile();
        Q_EMIT displayChanged();
    });
    connect(m_controls, &ScaleControls::selectingChanged, canvas, &Canvas::setSelecting);
    connect(m_controls, &ScaleControls::fitWanted, canvas, &Canvas::fit);
}

QToolButton* PlotView::profileToggle() const {
    return m_profiles ? m_profiles->toggle() : nullptr;
}

void PlotView::present(const ArrayRef& shown, const SliceState& state) {
    const ArrayRef old = std::exchange(m_shown, shown);
    if (!shown.continues(old)) {
        m_canvas->forgetPicture();
        m_scale.reset();
    }
    m_canvas->setDType(shown.array->dtype);
    m_prefersIndices = state.prefersIndices();
    m_canvas->setPlane(state.plane());
    load();
    const std::vector<Box> ahead = m_predictor.follow(state);
    m_overview.readAhead(ahead);
    m_detail.readAhead(ahead);
    if (!shown.continues(old))
        m_controls->startArray(shown.array->dtype);
    m_controls->setOffersMap(state.plane().channelAxis == noAxis);
    if (m_profiles && m_mode == Mode::Standalone)
        m_profiles->offerAxes(*shown.array, state);
    showProfile();
    showReadout();
    showSelection();
}

void PlotView::showReadout() {
    const CellRect& cell = m_canvas->pointedCell();
    m_readout.lookUp(m_shown.array, m_canvas->spec(), cell, readoutSuffix(cell));
}

std::shared_ptr<Figure> PlotView::figure() {
    if (!m_overview.finish())
        return nullptr;
    const bool isFinal = (!m_detail.finish() || m_detail.isFinal()) && m_overview.isFinal() && !isBusy();
    const bool hasChannels = m_canvas->spec().channelAxis != noAxis && m_scale;
    const QString legend = (hasChannels ? channelLegendOf(*m_scale) : QString()) + m_legend->text();
    return std::make_shared<Figure>(Figure{{{m_canvas, isFinal, {}, legend}},
                                           m_profiles ? m_profiles->panels() : std::vector<Figure::Panel>()});
}

DisplaySettings PlotView::display() const {
    DisplaySettings settings{.zoom = m_canvas->viewport().state(),
                             .colours = m_controls->choice(),
                             .part = m_controls->part(),
                             .selection = m_canvas->selection().value_or(CellRect{})};
    if (m_profiles && m_mode == Mode::Standalone && m_profiles->choice().isOn) {
        settings.profile = m_profiles->choice();
        settings.cursor = m_canvas->chosenCell();
    }
    return settings;
}

void PlotView::setDisplay(const DisplaySettings& settings) {
    if (settings.part)
        m_controls->setPart(*settings.part);
    if (settings.colours)
        m_controls->setChoice(*settings.colours);
    if (settings.zoom)
        m_canvas->setZoom(*settings.zoom);
    if (settings.selection)
        m_canvas->setSelection(*settings.selection);
    if (!m_profiles || m_mode == Mode::Embedded)
        return;
    if (settings.profile)
        m_profiles->setChoice(*settings.profile);
    if (const auto& cell = settings.cursor;
        cell && m_canvas->spec().allCells().contains(cell->row, cell->column))
        m_canvas->choose(*cell);
}

void PlotView::loadingFailed(const Error& error) {
    if (!leavesStalePicture(error, m_shown.location) || !overview())
        Q_EMIT failed(error);
}

void PlotView::clear() {
    m_shown = {};
    m_scale.reset();
    m_overview.clear();
    m_detail.clear();
    loadRulers();
    m_readout.lookUp(nullptr, {}, {});
    m_canvas->forgetPicture();
    m_legend->clear();
    m_predictor = {};
    showSelection();
    showProfile();
}

PlaneSpec PlotView::spec() const {
    PlaneSpec spec = m_canvas->spec();
    spec.part = m_controls->part();
    spec.isPhotograph = showsPhotograph();
    return spec;
}

void PlotView::showSelection() {
    m_summary->summarise(m_shown.array, m_canvas->spec(), m_canvas->selection());
    showHint();
}

void PlotView::showProfile() {
    if (m_profiles)
        m_profiles->follow(m_shown.array, spec(), m_canvas->chosenCell(), m_prefersIndices);
}

void PlotView::loadRulers() {
    const PlaneSpec& spec = m_canvas->spec();
    const CellRect seen = m_canvas->viewport().visibleCells();
    m_rows.request(m_shown.array, spec.rowAxis, spec.along(spec.rowAxis), {seen.row, 1, seen.rows},
                   m_prefersIndices);
    m_columns.request(m_shown.array, spec.columnAxis, spec.along(spec.columnAxis),
                      {seen.column, 1, seen.columns}, m_prefersIndices);
    m_canvas->setRulers(m_rows.ruler(), m_columns.ruler());
}

void PlotView::rulerArrived() {
    load(); // Its labels may have taken room.
    draw();
    Q_EMIT displayChanged();
}

void PlotView::load() {
    if (!m_shown.array)
        return;
    const bool isAngle =
        dtypeKind(m_shown.array->dtype) == DTypeKind::Complex && m_controls->part() == ComplexPart::Phase;
    m_canvas->setValueTitle(isAngle ? QString() : scaleTitle(m_shown));
    loadRulers();
    const PlaneSpec spec = this->spec();
    const Viewport& viewport = m_canvas->viewport();
    const CellRect all = spec.allCells();
    const Resolution fitted = m_canvas->resolutionOf(viewport.fittedRoom());
    m_overview.request(m_shown.array, spec, all, fitted);
    if (viewport.visibleCells() != all && (all.rows > fitted.height || all.columns > fitted.width))
        m_detail.request(m_shown.array, spec, viewport.visibleCells(),
                         m_canvas->resolutionOf(viewport.usedRoom()));
    else
        m_detail.clear();
    loadOverlay();
}

void PlotView::describe(const ColourScale& scale, const ValueRange& range, const Plane& finest) {
    m_controls->showScale(scale);
    m_legend->setText(legendOf(scale, range, m_shown.array->dtype) +
                      clipLegendOf(scale, m_mode == Mode::Embedded) + poolingLegendOf(finest));
    showHint();
    if (std::exchange(m_scale, scale) != scale)
        Q_EMIT displayChanged();
}

void PlotView::showHint() {
    if (!m_shown.array)
        return;
    const Viewport& viewport = m_canvas->viewport();
    const PlanePtr& finest = detail() ? detail() : overview();
    if (const auto& cells = m_canvas->selection()) {
        const PlaneSpec& spec = m_canvas->spec();
        Slice selected = Slice::of(spec.boxOf(*cells));
        // An axis of length 1 may stand for a reduced one, where an index would mislead.
        for (int axis = 0; axis < std::ssize(selected.box); ++axis)
            selected.dropped[axis] = m_shown.array->shape[axis] > 1 && axis != spec.rowAxis &&
                                     axis != spec.columnAxis && axis != spec.channelAxis;
        m_hint->setText(tr("Selected [%1]").arg(shownText(formatSlice(selected, m_shown.array->shape))));
    } else if (finest && !finest->isComplete()) {
        m_hint->setText(m_overview.isWithheld() || m_detail.isWithheld()
                            ? tr("Only a sample of the values has been read")
                            : tr("A preview from a sample of the values"));
    } else {
        const QString tip = m_profiles && m_profiles->toggle()->isChecked()
                                ? tr("Click, or use the arrow keys, to move the profiles")
                            : viewport.visibleCells() == viewport.allCells()
                                ? tr("Scroll to zoom · drag to select")
                                : tr("Drag to pan · Shift+drag to select · double-click to fit");
        // What the legend says of the picture matters more.
        const int taken =
            m_legend->sizeHint().width() + (m_profiles ? m_profiles->toggle()->width() : 0) + 24;
        m_hint->setText(fontMetrics().horizontalAdvance(tip) <= width() - taken ? tip : QString());
    }
}

} // namespace tg::ui
