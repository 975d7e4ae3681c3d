#include "ui/views/plot/plot_view.h"

#include "ui/support/text.h"

#include <QBoxLayout>
#include <QLabel>

namespace tg::ui {

PlotView::PlotView(Traits traits, JobRunner& jobs, Canvas* canvas, std::optional<ColourMap> map)
    : View(std::move(traits)), m_canvas(canvas), m_controls(new ScaleControls(map)), m_hint(quietLabel()),
      m_legend(new QLabel),
      m_overview(
          jobs, [this] { draw(); }, [this](const Error& error) { loadingFailed(error); }),
      m_detail(
          jobs, [this] { draw(); }, [this](const Error& error) { loadingFailed(error); }),
      m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }) {
    m_hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_legend->setObjectName("legend");
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(2, 0, 2, 0);
    footer->addWidget(m_hint, 1);
    footer->addWidget(m_legend);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_controls);
    layout->addWidget(canvas, 1);
    layout->addLayout(footer);
    setFocusProxy(canvas);

    connect(canvas, &Canvas::viewportChanged, this, [this] {
        load();
        draw();
        showHint();
        Q_EMIT lookChanged();
    });
    connect(canvas, &Canvas::selectionChanged, this, &View::selectionChanged);
    connect(canvas, &Canvas::selectionChanged, this, &PlotView::showHint);
    connect(canvas, &Canvas::pointedCellChanged, this,
            [this] { m_readout.lookUp(m_shown.array, m_canvas->spec(), m_canvas->pointedCell()); });
    connect(m_controls, &ScaleControls::choiceChanged, this, [this] {
        draw();
        Q_EMIT lookChanged();
    });
    connect(m_controls, &ScaleControls::partChanged, this, [this] {
        load();
        Q_EMIT lookChanged();
    });
    connect(m_controls, &ScaleControls::selectingChanged, canvas, &Canvas::setSelecting);
    connect(m_controls, &ScaleControls::fitWanted, canvas, &Canvas::fit);
}

void PlotView::present(const Shown& shown, const SliceState& state) {
    const Shown old = std::exchange(m_shown, shown);
    if (!shown.continues(old))
        m_canvas->forgetPicture();
    m_canvas->setPlane(state.plane());
    load();
    if (!shown.continues(old))
        m_controls->startArray(shown.array->dtype);
    m_controls->setHasChannels(state.plane().channelAxis != noAxis);
    m_readout.lookUp(m_shown.array, m_canvas->spec(), m_canvas->pointedCell());
    showHint();
}

Look PlotView::look() const {
    return {m_canvas->viewport().state(), m_controls->choice(), m_controls->part()};
}

void PlotView::setLook(const Look& look) {
    if (look.part)
        m_controls->setPart(*look.part);
    if (look.colours)
        m_controls->setChoice(*look.colours);
    if (look.zoom)
        m_canvas->setZoom(*look.zoom);
}

void PlotView::loadingFailed(const Error& error) {
    // The last good picture of a file that is being rewritten stays, and the window marks it as stale.
    if (error.kind() != ErrorKind::Changed || !overview())
        Q_EMIT failed(error);
}

void PlotView::clear() {
    m_shown = {};
    m_scale.reset();
    m_overview.clear();
    m_detail.clear();
    m_readout.lookUp(nullptr, {}, {});
    m_canvas->forgetPicture();
    m_legend->clear();
}

void PlotView::load() {
    if (!m_shown.array)
        return;
    PlaneSpec spec = m_canvas->spec();
    spec.part = m_controls->part();
    const Viewport& viewport = m_canvas->viewport();
    const CellRect all = spec.allCells();
    const Resolution fitted = m_canvas->resolutionOf(viewport.fittedRoom());
    m_overview.request(m_shown.array, spec, all, fitted);
    if (viewport.visibleCells() != all && (all.rows > fitted.height || all.columns > fitted.width))
        m_detail.request(m_shown.array, spec, viewport.visibleCells(),
                         m_canvas->resolutionOf(viewport.usedRoom()));
    else
        m_detail.clear();
}

void PlotView::describe(const ColourScale& scale, const ValueRange& range) {
    m_controls->showScale(scale);
    QString legend;
    const auto explain = [&](bool occurs, Rgb colour, const QString& meaning) {
        if (occurs)
            legend += QString("&nbsp; <font color='%1'>■</font> %2").arg(QColor(colour).name(), meaning);
    };
    explain(range.hasNan, nanColour, "NaN");
    explain(range.hasPlusInf, plusInfColour, "+Inf");
    explain(range.hasMinusInf, minusInfColour, "−Inf");
    explain(scale.logarithmic && range.low <= 0, notPositiveColour, "≤ 0");
    m_legend->setText(legend);
    showHint();
    if (std::exchange(m_scale, scale) != scale)
        Q_EMIT lookChanged();
}

void PlotView::showHint() {
    if (!m_shown.array)
        return;
    const Viewport& viewport = m_canvas->viewport();
    const PlanePtr& finest = detail() ? detail() : overview();
    if (const auto& cells = m_canvas->selection()) {
        const PlaneSpec& spec = m_canvas->spec();
        Slice selected = Slice::of(spec.boxOf(*cells));
        for (int axis = 0; axis < std::ssize(selected.box); ++axis)
            selected.dropped[axis] =
                axis != spec.rowAxis && axis != spec.columnAxis && axis != spec.channelAxis;
        m_hint->setText(tr("Selected [%1] · Ctrl+C copies · Ctrl+E exports")
                            .arg(shownText(formatSlice(selected, m_shown.array->shape))));
    } else if (finest && !finest->isComplete()) {
        m_hint->setText(tr("A preview from a sample of the values"));
    } else if (viewport.visibleCells() == viewport.allCells()) {
        m_hint->setText(tr("Wheel zooms · drag selects"));
    } else {
        m_hint->setText(tr("Drag pans · Shift+drag selects · double click fits"));
    }
}

int64_t longAxes(const Slice& slice) {
    return std::ranges::count_if(slice.box, [](const Range& range) { return range.count > 1; });
}

} // namespace tg::ui
