#include "ui/views/plot/planes_view.h"

#include "core/render/gaps.h"
#include "ui/state/axis_text.h"
#include "ui/views/plot/plot_view.h"
#include "ui/views/plot/section.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/plot/mask_overlay.h"
#include "ui/widgets/plot/profile_panel.h"

#include <QScopedValueRollback>

namespace tg::ui {
namespace {

std::vector<int> possibleDepths(const SliceState& state) {
    std::vector<int> axes;
    for (int axis = 0; axis < std::ssize(state.shape()); ++axis) {
        if (state.role(axis) <= AxisRole::Frames && state.sliderRange(axis).count > 1)
            axes.push_back(axis);
    }
    return axes;
}

/// One that is named as a depth, or else the last that is not of colours.
int likeliestDepth(const Array& array, const SliceState& state) {
    const QStringList names{"z", "k", "depth", "lev", "level"};
    const int colours = SliceState(array).plane().channelAxis;
    const std::vector<int> axes = possibleDepths(state);
    return axes.empty() ? noAxis : std::ranges::max(axes, {}, [&](int axis) {
        return std::tuple(names.contains(axisName(array, axis), Qt::CaseInsensitive), axis != colours, axis);
    });
}

} // namespace

PlanesView::PlanesView(JobRunner& jobs)
    : View({"planes", tr("Planes"), ViewAxes::Plane}), m_controls(new ScaleControls(ColourMap::Grey)),
      m_depths(new QComboBox), m_value(noteLabel()), m_legend(legendLabel()),
      m_profiles(new ProfilePanel(jobs, [this](const QString& text) { Q_EMIT readout(text); })),
      m_readout(jobs, [this](const QString& text) { Q_EMIT readout(text); }),
      m_crosshair(jobs, [this](const QString& text) { m_value->setText(text); }) {
    std::vector<PlaneCanvas*> canvases;
    for (size_t i = 0; i < m_sections.size(); ++i) {
        m_sections[i] = new Section(
            jobs, i == 0 ? u"canvas"_qs : QString("section%1").arg(i), [this] { draw(); },
            [this](const Error& error) {
                if (!leavesStalePicture(error, m_shown.location) || !m_scale)
                    Q_EMIT failed(error);
            });
        canvases.push_back(&m_sections[i]->canvas());
        canvases.back()->setShowsScale(i == 2);
    }
    m_mask = new MaskOverlay(jobs, canvases);
    m_controls->replaceSelect({});
    m_depths->setObjectName("depth");
    m_depths->setAccessibleName(tr("Third axis of the volume"));
    m_depths->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_depths->setMinimumContentsLength(12);
    m_value->setObjectName("crosshair");
    m_value->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_value->setAlignment(Qt::AlignLeft | Qt::AlignTop);

    auto* corner = new QWidget;
    corner->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* notes = new QGridLayout(corner);
    notes->setContentsMargins(6, 0, 0, 0);
    notes->setSpacing(2);
    notes->addWidget(m_depths, 0, 0, Qt::AlignLeft);
    notes->addWidget(m_profiles->toggle(), 0, 1, Qt::AlignRight);
    notes->addWidget(m_value, 1, 0, 1, 2);
    notes->addWidget(m_legend, 2, 0, 1, 2);
    notes->setRowStretch(1, 1);
    auto* grid = new QGridLayout;
    grid->addWidget(m_sections[0], 0, 0);
    grid->addWidget(m_sections[2], 0, 1);
    grid->addWidget(m_sections[1], 1, 0);
    grid->addWidget(corner, 1, 1);
    grid->setColumnStretch(0, 4);
    grid->setColumnStretch(1, 5);
    grid->setRowStretch(0, 1);
    grid->setRowStretch(1, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_controls);
    layout->addWidget(m_mask);
    layout->addLayout(grid, 3);
    layout->addWidget(m_profiles, 1);
    setFocusProxy(canvases.front());

    connectSections();
    const auto update = [this] {
        showSections();
        Q_EMIT displayChanged();
    };
    connect(m_controls, &ScaleControls::choiceChanged, this, update);
    connect(m_controls, &ScaleControls::partChanged, this, update);
    connect(m_depths, &QComboBox::currentIndexChanged, this, [this, update] {
        m_depth = m_depths->currentData().toInt();
        update();
    });
    connect(m_profiles, &ProfilePanel::choiceChanged, this, &View::displayChanged);
    connect(m_mask, &MaskOverlay::opacityChanged, this, &View::displayChanged);
}

void PlanesView::connectSections() {
    for (size_t i = 0; i < m_sections.size(); ++i) {
        const Canvas* canvas = &m_sections[i]->canvas();
        connect(canvas, &Canvas::chosenCellChanged, this, [this, i] { moveCrosshair(i); });
        connect(canvas, &Canvas::pointedCellChanged, this, [this, i] { showReadout(*m_sections[i]); });
        connect(canvas, &Canvas::viewportChanged, this, [this] {
            if (!m_isPlacing)
                m_mask->follow(m_shown);
            Q_EMIT displayChanged();
        });
        connect(m_controls, &ScaleControls::fitWanted, canvas, &Canvas::fit);
    }
}

bool PlanesView::accepts(const ArrayRef& shown) const {
    const Array& array = *shown.array;
    const int colours = SliceState(array).plane().channelAxis != noAxis ? 1 : 0;
    return isPlottable(array) && longAxes(Slice::all(array.shape)) >= 3 + colours;
}

bool PlanesView::isListed(const ArrayRef& shown) const {
    const Array& array = *shown.array;
    // The steps of a stack are no axis in space.
    return accepts(shown) && !holdsWeights(array) && longAxes(Slice::all(shapeOfStep(array))) >= 3;
}

void PlanesView::placeSliders(const Array& array, SliceState& state) const {
    // The first plane of a scan is usually empty.
    if (const int depth = likeliestDepth(array, state); depth != noAxis && state.position(depth) == 0)
        state.setPosition(depth, state.sliderRange(depth).count / 2);
}

void PlanesView::setCompanions(const std::vector<FoundCompanion>& companions) {
    m_mask->choose(companions);
}

void PlanesView::offerDepths() {
    const std::vector<int> axes = possibleDepths(m_state);
    if (std::ranges::count(axes, m_depth) == 0)
        m_depth = likeliestDepth(*m_shown.array, m_state);
    const QSignalBlocker blocker(m_depths);
    while (m_depths->count() > std::ssize(axes))
        m_depths->removeItem(m_depths->count() - 1);
    for (int item = 0; item < std::ssize(axes); ++item) {
        if (item == m_depths->count())
            m_depths->addItem({});
        m_depths->setItemText(item, tr("Depth: %1").arg(axisName(*m_shown.array, axes[item])));
        m_depths->setItemData(item, axes[item]);
    }
    m_depths->setCurrentIndex(m_depths->findData(m_depth));
    m_depths->setVisible(axes.size() > 1);
}

void PlanesView::present(const ArrayRef& shown, const SliceState& state) {
    const bool continues = shown.continues(std::exchange(m_shown, shown));
    const SliceState old = std::exchange(m_state, state);
    const CellRect all = state.plane().allCells();
    if (old.shape() != state.shape())
        m_depth = noAxis;
    if (old.plane().allCells() != all || old.plane().rowAxis != state.plane().rowAxis)
        m_cursor = {all.rows / 2, all.columns / 2, 1, 1};
    offerDepths();
    if (m_depth == noAxis || state.plane().rowAxis == noAxis || state.plane().columnAxis == noAxis) {
        clear();
        Q_EMIT failed(
            Error(ErrorKind::Unsupported, "three planes need rows, columns and an axis with a slider"));
        return;
    }
    for (const Section* section : m_sections) {
        if (!continues)
            section->canvas().forgetPicture();
    }
    m_profiles->offerAxes(*shown.array, state);
    showSections();
    if (!continues)
        m_controls->startArray(shown.array->dtype);
}

void PlanesView::showSections() {
    if (!m_shown.array)
        return;
    const QScopedValueRollback placing(m_isPlacing, true);
    PlaneSpec front = m_state.plane();
    front.part = m_controls->part();
    const int64_t depth = m_state.position(m_depth);
    const auto place = [&](Section& section, int side, int across, int64_t position) {
        PlaneSpec spec = front;
        spec.box[m_depth] = m_state.sliderRange(m_depth);
        spec.box[across] = front.boxOf(m_cursor)[across];
        spec.rowAxis = m_depth;
        spec.columnAxis = side;
        section.showPlane(m_shown.array, spec, across, m_state.prefersIndices());
        section.canvas().choose({depth, position, 1, 1});
    };
    const bool isAngle =
        dtypeKind(m_shown.array->dtype) == DTypeKind::Complex && front.part == ComplexPart::Phase;
    m_sections[2]->canvas().setValueTitle(isAngle ? QString() : scaleTitle(m_shown));
    m_sections[0]->showPlane(m_shown.array, front, m_depth, m_state.prefersIndices());
    m_sections[0]->canvas().choose(m_cursor);
    place(*m_sections[1], front.columnAxis, front.rowAxis, m_cursor.column);
    place(*m_sections[2], front.rowAxis, front.columnAxis, m_cursor.row);
    m_mask->follow(m_shown);
    m_profiles->follow(m_shown.array, front, m_cursor, m_state.prefersIndices());
    m_crosshair.lookUp(m_shown.array, front, m_cursor, m_mask->labelAt(m_sections[0]->canvas(), m_cursor));
    const auto* pointed = std::ranges::find_if(
        m_sections, [](const Section* each) { return !each->canvas().pointedCell().isEmpty(); });
    showReadout(**(pointed != m_sections.end() ? pointed : m_sections.begin()));
    draw();
}

void PlanesView::moveCrosshair(size_t section) {
    if (m_isPlacing || !m_shown.array)
        return;
    const CellRect cell = m_sections[section]->canvas().chosenCell();
    if (section == 0)
        m_cursor = cell;
    else
        (section == 1 ? m_cursor.column : m_cursor.row) = cell.column;
    if (section > 0 && cell.row != m_state.position(m_depth))
        Q_EMIT positionChosen(m_depth, cell.row);
    else
        showSections();
    Q_EMIT displayChanged();
}

void PlanesView::showReadout(const Section& section) {
    const PlaneCanvas& canvas = section.canvas();
    m_readout.lookUp(m_shown.array, canvas.spec(), canvas.pointedCell(),
                     m_mask->labelAt(canvas, canvas.pointedCell()));
}

void PlanesView::draw() {
    ValueRange range;
    LabelTally tally;
    for (const Section* section : m_sections) {
        if (section->isBlank())
            continue;
        if (!section->overview())
            return;
        range.merge(section->overview()->range);
        tally.merge(section->overview()->tally);
    }
    const ColourScale scale = withOverflow(scaleFor(m_controls->suit(tally), range, tally.labels()), range);
    m_controls->setHasOutliers(range.hasOutliers());
    m_controls->showScale(scale);
    QString pooling;
    for (Section* section : m_sections) {
        if (section->isBlank())
            continue;
        section->paint(scale);
        if (pooling.isEmpty() || !section->overview()->isComplete())
            pooling = poolingLegendOf(section->finest());
    }
    m_key = legendOf(scale, range, m_shown.array->dtype) + clipLegendOf(scale);
    m_legend->setText(m_key + pooling);
    if (std::exchange(m_scale, scale) != scale)
        Q_EMIT displayChanged();
}

void PlanesView::clear() {
    m_shown = {};
    m_scale.reset();
    m_mask->clear();
    for (Section* section : m_sections)
        section->clear();
    m_profiles->follow(nullptr, {}, {}, false);
    m_readout.lookUp(nullptr, {}, {});
    m_crosshair.lookUp(nullptr, {}, {});
    m_legend->clear();
}

bool PlanesView::isBusy() const {
    return m_mask->isBusy() || std::ranges::any_of(m_sections, &Section::isBusy);
}

QToolButton* PlanesView::profileToggle() const {
    return m_profiles->toggle();
}

std::shared_ptr<Figure> PlanesView::figure() {
    Figure figure{{}, m_profiles->panels(), m_mask->legend() + m_key};
    for (Section* section : m_sections) {
        const std::optional<Figure::Panel> panel = section->panel();
        if (!panel)
            return nullptr;
        figure.panels.push_back(*panel);
        figure.panels.back().isFinal &= !isBusy();
    }
    return std::make_shared<Figure>(figure);
}

DisplaySettings PlanesView::display() const {
    DisplaySettings settings{.zoom = m_sections[0]->canvas().viewport().state(),
                             .colours = m_controls->choice(),
                             .part = m_controls->part(),
                             .cursor = m_cursor,
                             .maskOpacity = m_mask->opacity()};
    if (m_profiles->choice().isOn)
        settings.profile = m_profiles->choice();
    if (m_depths->count() > 1)
        settings.depthAxis = m_depth;
    for (size_t i = 1; i < m_sections.size(); ++i)
        settings.sideZooms[i - 1] = m_sections[i]->canvas().viewport().state();
    return settings;
}

void PlanesView::setDisplay(const DisplaySettings& settings) {
    if (settings.part)
        m_controls->setPart(*settings.part);
    if (settings.colours)
        m_controls->setChoice(*settings.colours);
    if (const int item = m_depths->findData(settings.depthAxis.value_or(noAxis)); item >= 0)
        m_depths->setCurrentIndex(item);
    if (const auto& cell = settings.cursor;
        cell && m_state.plane().allCells().contains(cell->row, cell->column))
        m_cursor = *cell;
    if (settings.profile)
        m_profiles->setChoice(*settings.profile);
    m_mask->setOpacity(settings.maskOpacity);
    showSections();
    for (size_t i = 0; i < m_sections.size(); ++i) {
        if (const auto& zoom = i == 0 ? settings.zoom : settings.sideZooms[i - 1])
            m_sections[i]->canvas().setZoom(*zoom);
    }
}

void PlanesView::markCell(const CellRect& cell) {
    if (m_shown.array)
        m_sections[0]->canvas().mark(cell);
}

} // namespace tg::ui
