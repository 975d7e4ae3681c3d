#include "ui/views/montage/montage_view.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/plot/plot_widget.h"

#include "core/render/masking.h"
#include "ui/widgets/menus/context_menu.h"
#include <QGridLayout>
#include <QLabel>
#include <QScrollBar>
#include <QToolButton>

namespace tg::ui {

MontageView::MontageView(JobRunner& jobs)
    : View({"montage", tr("Montage"), ViewAxes::Montage}), m_controls(new ScaleControls(ColourMap::Grey)),
      m_perTile(toolButton(tr("Per tile"), tr("Give each tile a range of its own"), true)),
      m_canvas(new MontageCanvas), m_bar(new QScrollBar), m_hint(new ElidedLabel(QPalette::PlaceholderText)),
      m_legend(legendLabel()),
      m_loader(
          jobs, [this] { showPicture(); }, [this](const Error& error) { loadingFailed(error); }),
      m_captions(jobs, [this] { load(); }),
      m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }) {
    setWhatsThis(tr("For numbers with two or more axes"));
    m_loader.offerOn(*m_canvas);
    QToolButton* smaller = toolButton("−", tr("Smaller tiles (-)"));
    QToolButton* larger = toolButton("+", tr("Larger tiles (+)"));
    m_controls->replaceSelect({m_perTile, smaller, larger});
    m_perTile->setObjectName("perTile");
    m_bar->setAccessibleName(tr("Rows of tiles"));
    m_hint->setObjectName("hint");
    // Its room is kept, or the tiles that make it appear could fit once it had.
    QSizePolicy barPolicy = m_bar->sizePolicy();
    barPolicy.setRetainSizeWhenHidden(true);
    m_bar->setSizePolicy(barPolicy);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(2, 0, 2, 0);
    footer->addWidget(m_hint, 1);
    footer->addWidget(m_legend);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setHorizontalSpacing(0);
    layout->setVerticalSpacing(4);
    layout->addWidget(m_controls, 0, 0, 1, 2);
    layout->addWidget(m_canvas, 1, 0);
    layout->addWidget(m_bar, 1, 1);
    layout->addLayout(footer, 2, 0, 1, 2);
    layout->setRowStretch(1, 1);
    setFocusProxy(m_canvas);

    connect(m_canvas, &MontageCanvas::viewportChanged, this, &MontageView::load);
    connect(m_canvas, &MontageCanvas::pointed, this, &MontageView::showReadout);
    connect(m_canvas, &MontageCanvas::opened, this, [this](int64_t tile) {
        if (m_shown.array)
            Q_EMIT tileOpened(sliceOf(tile));
    });
    ContextMenu::offer(*m_canvas, [this, &jobs](ContextMenu& menu) { fillMenu(menu, jobs); });
    connect(m_bar, &QScrollBar::valueChanged, this,
            [this](int value) { m_canvas->scrollTo(value * pixelsPerStep()); });
    connect(m_controls, &ScaleControls::choiceChanged, this, &MontageView::load);
    connect(m_controls, &ScaleControls::partChanged, this, &MontageView::load);
    connect(m_controls, &ScaleControls::fitWanted, this, [this] { m_canvas->setZoom({}); });
    connect(smaller, &QToolButton::clicked, this, [this] { m_canvas->zoom(0.5); });
    connect(larger, &QToolButton::clicked, this, [this] { m_canvas->zoom(2); });
    connect(m_perTile, &QToolButton::clicked, this, [this] { m_isPerTileChosen = true; });
    connect(m_perTile, &QToolButton::toggled, this, [this](bool isOn) {
        m_controls->setOffersRange(!isOn);
        load();
    });
}

int MontageView::suitability(const ArrayRef& shown, const Slice& slice) const {
    const std::optional<FilterAxes> filters = filterAxesOf(*shown.array);
    return filters && filters->areKeptBy(slice) ? 8 : 0;
}

void MontageView::present(const ArrayRef& shown, const SliceState& state) {
    if (!shown.continues(m_shown))
        clear();
    // Among greys, that of missing values would pass for a value.
    const ColourMap usual =
        masksWithNan(*shown.array) || shown.array->validity ? ColourMap::Viridis : ColourMap::Grey;
    if (std::exchange(m_usualMap, usual) != usual)
        m_controls->setUsualMap(usual);
    // Coming back from a tile finds the range still locked.
    const std::tuple subject(shown.location, shown.array->name, shown.array->dtype);
    if (std::exchange(m_subject, subject) != subject) {
        m_controls->startArray(shown.array->dtype);
        if (!m_isPerTileChosen)
            m_perTile->setChecked(filterAxesOf(*shown.array).has_value());
    }
    m_spec = {state.plane(), state.tileAxis()};
    if (m_spec.tileAxis != noAxis)
        m_spec.plane.box[m_spec.tileAxis] = state.sliderRange(m_spec.tileAxis);
    m_shown = shown;
    m_prefersIndices = state.prefersIndices();
    m_controls->setOffersMap(m_spec.plane.channelAxis == noAxis);
    m_canvas->setDType(shown.array->dtype);
    m_canvas->setTiles(m_spec);
    showReadout(std::nullopt, {});
}

void MontageView::clear() {
    m_shown = {};
    m_loader.clear();
    m_captions.clear();
    m_canvas->setRuler({});
    m_canvas->setPicture(nullptr);
    m_legend->clear();
    showReadout(std::nullopt, {});
}

void MontageView::load() {
    if (!m_shown.array)
        return;
    const TileViewport& viewport = m_canvas->viewport();
    m_spec.plane.part = m_controls->part();
    const bool isAngle =
        dtypeKind(m_shown.array->dtype) == DTypeKind::Complex && m_controls->part() == ComplexPart::Phase;
    m_canvas->setValueTitle(isAngle ? QString() : scaleTitle(m_shown));
    m_captions.request(m_shown.array, m_spec.tileAxis, m_spec.indices(), viewport.tilesInSight(),
                       m_prefersIndices);
    m_canvas->setRuler(m_captions.ruler());
    m_loader.request({m_shown.array, m_spec, viewport.layout(), viewport.tilesInSight(), m_controls->choice(),
                      !m_perTile->isChecked(), m_usualMap});
    showPosition();
    Q_EMIT displayChanged();
}

void MontageView::showPicture() {
    const auto picture = m_loader.picture();
    if (!picture) {
        m_legend->clear();
        return m_canvas->setPicture(nullptr);
    }
    m_controls->suit(picture->tally(), picture->tiles->stack.range);
    m_controls->setHasOutliers(picture->hasOutliers);
    m_controls->showScale(picture->scale);
    m_legend->setText(legendOf(picture->scale, picture->tiles->stack.range, m_shown.array->dtype) +
                      clipLegendOf(picture->scale) + poolingLegendOf(picture->tiles->stack));
    m_canvas->setPicture(picture);
}

void MontageView::loadingFailed(const Error& error) {
    if (!leavesStalePicture(error, m_shown.location) || !m_loader.picture())
        Q_EMIT failed(error);
}

int64_t MontageView::pixelsPerStep() const {
    return m_canvas->viewport().lowestTop() / (INT32_MAX / 2) + 1;
}

void MontageView::showPosition() {
    const TileViewport& viewport = m_canvas->viewport();
    const auto steps = [&](int64_t pixels) { return static_cast<int>(divideUp(pixels, pixelsPerStep())); };
    const QSignalBlocker blocker(m_bar);
    m_bar->setRange(0, steps(viewport.lowestTop()));
    m_bar->setPageStep(steps(viewport.page().room.height));
    m_bar->setSingleStep(steps(viewport.layout().rowPitch()));
    m_bar->setValue(steps(viewport.top()));
    m_bar->setVisible(viewport.lowestTop() > 0);

    const Range inSight = viewport.tilesInSight();
    const Range indices = m_spec.indices();
    if (m_spec.tileAxis == noAxis)
        m_hint->setText(tr("Give an axis the role “tiles”, below"));
    else if (m_loader.isSampled())
        m_hint->setText(tr("A preview from a sample of the values"));
    else if (inSight.count == indices.count)
        m_hint->setText(tr("%1 · a click opens one · Ctrl+wheel zooms")
                            .arg(shownText(formatCount(indices.count, "tile"))));
    else
        m_hint->setText(tr("Tiles %1 to %2 of %3 · a click opens one · Ctrl+wheel zooms")
                            .arg(indices.at(inSight.start))
                            .arg(indices.at(inSight.at(inSight.count - 1)))
                            .arg(shownText(formatCount(indices.count))));
}

Slice MontageView::sliceOf(int64_t tile) const {
    const PlaneSpec plane = m_spec.part(Range::only(tile)).plane;
    Slice slice = Slice::of(plane.box);
    for (int axis = 0; axis < std::ssize(slice.box); ++axis)
        slice.dropped[axis] = axis != plane.rowAxis && axis != plane.columnAxis && axis != plane.channelAxis;
    return slice;
}

void MontageView::fillMenu(ContextMenu& menu, JobRunner& jobs) {
    const std::optional<int64_t> tile = m_shown.array ? m_canvas->markTile(menu.point()) : std::nullopt;
    if (!tile)
        return;
    menu.openAt(m_canvas->pixelsOf(*tile).center().toPoint());
    menu.addAction(tr("Open Tile"), this, [this, slice = sliceOf(*tile), array = m_shown.array] {
        if (m_shown.array == array)
            Q_EMIT tileOpened(slice);
    });
    const PlaneSpec plane = m_spec.part(Range::only(*tile)).plane;
    menu.addCopy(tr("Copy Tile's Values"), jobs, m_shown.array, plane, plane.allCells());
    menu.addCopy(tr("Copy Tile's Index"), QString::number(m_spec.indices().at(*tile)));
}

void MontageView::showReadout(std::optional<int64_t> tile, const CellRect& cell) {
    if (!tile || !m_shown.array) {
        m_readout.lookUp(nullptr, {}, {});
        return;
    }
    m_readout.lookUp(m_shown.array, m_spec.part(Range::only(*tile)).plane, cell);
    if (cell.isEmpty())
        Q_EMIT readout(tr("Tile %1 · Enter opens it").arg(m_canvas->captionOf(*tile)));
}

std::shared_ptr<Figure> MontageView::figure() {
    if (!m_loader.finish())
        return nullptr;
    QString legend = m_perTile->isChecked() ? tr("Each tile has a range of its own") : QString();
    if (const auto shared = scale(); shared && m_spec.plane.channelAxis != noAxis)
        legend = channelLegendOf(*shared);
    const Ruler& tiles = m_captions.ruler();
    const QString caption = tiles.name.isEmpty() ? QString() : tr("By %1").arg(tiles.title());
    return std::make_shared<Figure>(Figure{
        {{m_canvas, m_loader.isFinal() && !m_captions.isLoading(), caption, legend + m_legend->text()}}});
}

DisplaySettings MontageView::display() const {
    return {m_canvas->viewport().state(), m_controls->choice(), m_controls->part(), m_perTile->isChecked()};
}

void MontageView::setDisplay(const DisplaySettings& settings) {
    if (settings.perTile || (settings.colours && settings.colours->lockedRange))
        m_perTile->setChecked(settings.perTile.value_or(false));
    m_controls->setPart(settings.part.value_or(m_controls->part()));
    m_controls->setChoice(settings.colours.value_or(m_controls->choice()));
    if (settings.zoom)
        m_canvas->setZoom(*settings.zoom);
}

std::optional<ColourScale> MontageView::scale() const {
    const auto& picture = m_loader.picture();
    return picture && picture->request.isShared ? std::optional(picture->scale) : std::nullopt;
}

} // namespace tg::ui
