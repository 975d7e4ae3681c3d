#include "ui/views/plot/lines_view.h"

#include "core/render/gaps.h"
#include "ui/state/axis_text.h"
#include "ui/support/text.h"
#include "ui/views/plot/plot_view.h"
#include "ui/widgets/plot/line_canvas.h"

namespace tg::ui {
namespace {

/// More than these are a tangle.
constexpr int64_t mostLinesUnasked = 16;

/// The longer side runs along x.
PlaneSpec lengthwise(PlaneSpec spec) {
    if (spec.allCells().rows > spec.allCells().columns)
        std::swap(spec.rowAxis, spec.columnAxis);
    return spec;
}

/// The part of `other` that goes with `spec` of `shown`. A shorter line ends early.
PlaneSpec partBeside(const Array& other, const Array& shown, const PlaneSpec& spec) {
    requirePlottable(other);
    const bool isTime =
        dtypeKind(other.dtype) == DTypeKind::Time || dtypeKind(shown.dtype) == DTypeKind::Time;
    if (isTime && other.dtype != shown.dtype)
        fail(ErrorKind::Usage, "{} cannot share a scale with {}", other.typeName(), shown.typeName());
    if (other.shape == shown.shape)
        return spec;
    const int64_t count = elementCount(other.shape);
    const auto axis = static_cast<int>(std::ranges::find(other.shape, count) - other.shape.begin());
    if (spec.columnAxis == noAxis || axis == std::ssize(other.shape) || count > shown.shape[spec.columnAxis])
        fail(ErrorKind::Usage, "{} has the shape {}, but a line here needs {}, or one axis no longer than x",
             other.place(), formatShape(other.shape), formatShape(shown.shape));
    Range range = spec.along(spec.columnAxis);
    if (range.start >= count)
        fail(ErrorKind::Usage, "{} ends before this slice begins", other.place());
    if (range.step > 0)
        range.count = std::min(range.count, divideUp(count - range.start, range.step));
    PlaneSpec part{wholeBox(other.shape), noAxis, axis};
    part.box[axis] = range;
    return part;
}

} // namespace

LinesView::LinesView(JobRunner& jobs)
    : View({"lines", tr("Lines"), ViewAxes::Plane}), m_jobs(jobs),
      m_controls(new ScaleControls(std::nullopt)), m_canvas(new LineCanvas), m_legend(legendLabel()),
      m_x(jobs, [this] { load(); }), m_checking(jobs), m_readout(jobs) {
    m_controls->replaceSelect({});
    m_canvas->setKind(Canvas::Kind::Lines);
    m_legend->setAlignment(Qt::AlignRight);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_controls);
    layout->addWidget(m_canvas, 1);
    layout->addWidget(m_legend);
    setFocusProxy(m_canvas);

    const auto update = [this] {
        load();
        draw();
        Q_EMIT displayChanged();
    };
    connect(m_canvas, &Canvas::viewportChanged, this, update);
    connect(m_controls, &ScaleControls::choiceChanged, this, update);
    connect(m_controls, &ScaleControls::partChanged, this, update);
    connect(m_controls, &ScaleControls::fitWanted, m_canvas, &Canvas::fit);
    connect(m_canvas, &Canvas::pointedCellChanged, this, &LinesView::showReadout);
}

bool LinesView::accepts(const ArrayRef& shown) const {
    return isPlottable(*shown.array) && !shown.array->shape.empty();
}

bool LinesView::isListed(const ArrayRef& shown) const {
    if (!accepts(shown) || holdsWeights(*shown.array))
        return false;
    const CellRect cells = lengthwise(SliceState(*shown.array).plane()).allCells();
    return cells.rows > 1 && cells.rows <= mostLinesUnasked && cells.columns >= 2 * cells.rows;
}

int LinesView::suitability(const ArrayRef& shown, const Slice& slice) const {
    // A strip of a larger array, or of a map, is still a part of a picture.
    if (longAxes(slice) != 2 || longAxes(Slice::all(shown.array->shape)) != 2)
        return -1;
    const std::vector<AxisKind> kinds = axisKindsOf(*shown.array);
    Shape sides = shown.array->shape;
    std::ranges::sort(sides, std::greater());
    const bool isMap =
        std::ranges::count(kinds, AxisKind::X) > 0 && std::ranges::count(kinds, AxisKind::Y) > 0;
    return !isMap && sides[1] <= mostLinesUnasked && sides[0] >= std::max<int64_t>(50, 10 * sides[1]) ? 7
                                                                                                      : -1;
}

void LinesView::setCompanions(const std::vector<FoundCompanion>& companions) {
    m_others.clear();
    for (const FoundCompanion& each : companions) {
        if (each.choice.role == Companion::Role::Line)
            m_others.push_back({each.location, each.source, each.array});
    }
}

std::vector<LinesView::Bundle> LinesView::bundlesOf(const ArrayRef& shown, const PlaneSpec& spec) const {
    const bool namesFiles = std::ranges::any_of(
        m_others, [&](const ArrayRef& other) { return other.location != shown.location; });
    const bool namesUnits = std::ranges::any_of(
        m_others, [&](const ArrayRef& other) { return other.array->unit != shown.array->unit; });
    const auto nameOf = [&](const ArrayRef& ref) {
        return nameWithUnit(companionName(ref, namesFiles), namesUnits ? ref.array->unit : "");
    };
    std::vector<Bundle> bundles{{shown.array, spec, nameOf(shown)}};
    int64_t lines = spec.allCells().rows;
    for (const ArrayRef& other : m_others) {
        bundles.push_back({other.array, partBeside(*other.array, *shown.array, spec), nameOf(other)});
        lines += bundles.back().spec.allCells().rows;
    }
    if (lines > mostLines)
        fail(ErrorKind::Unsupported, "{} lines are over the limit of {} in one plot; slice the shorter axis",
             formatCount(lines), mostLines);
    return bundles;
}

void LinesView::present(const ArrayRef& shown, const SliceState& state) {
    // A slice that is shorter than the channels are many does not turn the plot round.
    PlaneSpec spec = lengthwise(state.plane());
    const auto lengthOf = [&](int axis) { return axis == noAxis ? 1 : state.shape()[axis]; };
    if (spec.allCells().rows > 1 && spec.allCells().columns <= mostLines &&
        lengthOf(spec.rowAxis) > lengthOf(spec.columnAxis))
        std::swap(spec.rowAxis, spec.columnAxis);
    const Result<std::vector<Bundle>> bundles = attempt([&] { return bundlesOf(shown, spec); });
    if (!bundles) {
        clear();
        Q_EMIT failed(bundles.error());
        return;
    }
    const bool continues = shown.continues(std::exchange(m_shown, shown));
    m_isTransposed = spec.columnAxis != state.plane().columnAxis;
    m_prefersIndices = state.prefersIndices();
    m_bundles = *bundles;
    while (m_loaders.size() > m_bundles.size())
        m_loaders.pop_back();
    while (m_loaders.size() < m_bundles.size()) {
        Loaders& added = m_loaders.emplace_back(
            m_jobs, [this] { draw(); },
            [this](const Error& error) {
                if (!leavesStalePicture(error, m_shown.location) || !m_scale)
                    Q_EMIT failed(error);
            });
        added.overview.offerOn(*m_canvas, ReadOffer::Extent::Whole, [this] {
            m_canvas->forgetPicture();
            m_legend->clear();
        });
        added.detail.offerOn(*m_canvas, ReadOffer::Extent::InSight);
        if (m_loaders.size() == 1)
            added.overview.sharePasses();
    }
    if (!continues)
        m_canvas->forgetPicture();
    spec.box = spec.boxOf({0, 0, 1, spec.allCells().columns});
    spec.rowAxis = noAxis;
    m_canvas->setDType(shown.array->dtype);
    m_canvas->setPlane(spec);
    checkCoordinates();
    load();
    if (!continues)
        m_controls->startArray(shown.array->dtype);
    draw();
    showReadout();
}

void LinesView::checkCoordinates() {
    if (m_bundles.size() < 2)
        return m_checking.cancel();
    const auto check = [bundles = m_bundles](Job& job) {
        const Bundle& first = bundles.front();
        for (const Bundle& other : std::span(bundles).subspan(1))
            requireSameCoordinates(*first.array, first.spec.columnAxis, *other.array, other.spec.columnAxis,
                                   job);
    };
    m_checking.start({}, check, [this](const Result<Done>& outcome) {
        if (outcome)
            return draw();
        clear();
        Q_EMIT failed(outcome.error());
    });
}

void LinesView::clear() {
    m_shown = {};
    m_others.clear();
    m_bundles.clear();
    m_loaders.clear();
    m_x.clear();
    m_checking.cancel();
    m_scale.reset();
    m_canvas->setRulers({}, {});
    m_canvas->forgetPicture();
    m_legend->clear();
    showReadout();
}

bool LinesView::isBusy() const {
    return m_x.isLoading() || m_checking.isRunning() ||
           std::ranges::any_of(m_loaders, [](const Loaders& each) {
               return each.overview.isWaiting() || each.detail.isWaiting() || each.names.isLoading();
           });
}

void LinesView::load() {
    if (m_bundles.empty())
        return;
    const bool isAngle =
        dtypeKind(m_shown.array->dtype) == DTypeKind::Complex && m_controls->part() == ComplexPart::Phase;
    const std::string& unit = m_shown.array->unit;
    const bool hasOneUnit =
        std::ranges::all_of(m_bundles, [&](const Bundle& each) { return each.array->unit == unit; });
    m_canvas->setValueTitle(isAngle || !hasOneUnit ? QString()
                            : m_bundles.size() > 1 ? shownText(unit)
                                                   : scaleTitle(m_shown));
    const Viewport& viewport = m_canvas->viewport();
    const CellRect seen = viewport.visibleCells();
    const int axis = m_canvas->spec().columnAxis;
    m_x.request(m_shown.array, axis, m_canvas->spec().along(axis), {seen.column, 1, seen.columns},
                m_prefersIndices);
    m_canvas->setRulers({}, m_x.ruler());
    const int64_t width = m_canvas->resolutionOf(viewport.fittedRoom()).width;
    for (size_t i = 0; i < m_bundles.size(); ++i) {
        const ArrayPtr& array = m_bundles[i].array;
        PlaneSpec spec = m_bundles[i].spec;
        spec.part = m_controls->part();
        const CellRect all = spec.allCells();
        Loaders& loaders = m_loaders[i];
        loaders.names.request(array, spec.rowAxis, spec.along(spec.rowAxis), Range::all(all.rows),
                              m_prefersIndices);
        loaders.overview.request(array, spec, all, {width, all.rows});
        const CellRect part{0, seen.column, all.rows, std::min(seen.columns, all.columns - seen.column)};
        if (part != all && !part.isEmpty() && all.columns > width)
            loaders.detail.request(array, spec, part, {width, all.rows});
        else
            loaders.detail.clear();
    }
}

QStringList LinesView::lineNames() const {
    QStringList names;
    for (size_t i = 0; i < m_bundles.size(); ++i) {
        const Ruler& ruler = m_loaders[i].names.ruler();
        const Bundle& bundle = m_bundles[i];
        for (int64_t row = 0; row < bundle.spec.allCells().rows; ++row) {
            QStringList parts;
            if (m_bundles.size() > 1 || ruler.axis == noAxis)
                parts << bundle.name;
            const QString label = ruler.labelWithUnitAt(row);
            if (ruler.axis != noAxis &&
                (ruler.showsIndices() || !ruler.shown() || ruler.shown()->values.dtype != DType::String))
                parts << (ruler.name.isEmpty()
                              ? label
                              : (ruler.showsIndices() ? ruler.title() : ruler.name) + u' ' + label);
            else if (ruler.axis != noAxis)
                parts << label;
            names << parts.join(", ");
        }
    }
    return names;
}

void LinesView::draw() {
    if (m_bundles.empty() || m_checking.isRunning())
        return;
    const CellRect seen = m_canvas->viewport().visibleCells();
    std::vector<const Plane*> planes;
    ValueRange range;
    for (const Loaders& loaders : m_loaders) {
        const Plane* overview = loaders.overview.plane().get();
        if (!overview)
            return;
        // While the detail lags behind a pan, the overview at least covers what is in sight.
        const Plane* detail = loaders.detail.plane().get();
        const int64_t last = std::min(seen.column + seen.columns, overview->cells.columns) - 1;
        const bool covers =
            detail && detail->cells.contains(0, seen.column) && detail->cells.contains(0, last);
        planes.push_back(covers ? detail : overview);
        if (seen.column <= last)
            range.merge(planes.back()->range);
    }
    const ColourScale scale = scaleFor(m_controls->choice(), range);
    m_controls->showScale(scale);
    const auto preview = std::ranges::find_if_not(planes, &Plane::isComplete);
    const Plane& coarsest = preview != planes.end() ? **preview : *planes.front();
    Plane row{coarsest.cells, 1, coarsest.columnBin};
    row.cells.rows = 1;
    row.lows.resize(coarsest.isComplete() ? 1 : 0);
    m_legend->setText(legendOf(scale, range, m_shown.array->dtype) + poolingLegendOf(row));
    m_canvas->setLines(planes, scale, lineNames());
    if (std::exchange(m_scale, scale) != scale)
        Q_EMIT displayChanged();
    load(); // The scale's labels may have taken room.
}

void LinesView::showReadout() {
    const CellRect cell = m_canvas->pointedCell();
    if (m_bundles.empty() || cell.isEmpty()) {
        m_readout.cancel();
        Q_EMIT readout({});
        return;
    }
    const auto describe = [bundles = m_bundles, names = lineNames(), column = cell.column](Job& job) {
        QStringList values;
        for (const auto& [array, spec, name] : bundles) {
            const CellRect all = spec.allCells();
            std::optional<Cells> read;
            if (column < all.columns)
                read.emplace(*array, spec.boxOf({0, column, all.rows, 1}), job);
            for (int64_t row = 0; row < all.rows; ++row) {
                const QString value = !read ? tr("none")
                                      : read->isMissing(row) || isMasked(*array, *read, row)
                                          ? tr("missing")
                                          : followedByUnit(shownText(read->textAt(row)), array->unit);
                values << names[values.size()] + ": " + value;
            }
        }
        const auto& [array, spec, name] = bundles.front();
        const int axis = spec.columnAxis;
        if (axis == noAxis)
            return values.join("  ·  ");
        return tr("At %1 = %2:  %3")
            .arg(axisName(*array, axis), readCoordinate(*array, axis, spec.box[axis].at(column), job),
                 values.join("  ·  "));
    };
    m_readout.start({}, describe, [this](const Result<QString>& text) {
        Q_EMIT readout(text ? *text : sentenceOf(text.error()));
    });
}

std::shared_ptr<Figure> LinesView::figure() {
    bool isFinal = !isBusy();
    for (Loaders& loaders : m_loaders) {
        if (!loaders.overview.finish())
            return nullptr;
        isFinal =
            (!loaders.detail.finish() || loaders.detail.isFinal()) && loaders.overview.isFinal() && isFinal;
    }
    return m_loaders.empty() ? nullptr
                             : std::make_shared<Figure>(Figure{{{m_canvas, isFinal, {}, m_legend->text()}}});
}

DisplaySettings LinesView::display() const {
    return {
        .zoom = m_canvas->viewport().state(), .colours = m_controls->choice(), .part = m_controls->part()};
}

void LinesView::setDisplay(const DisplaySettings& settings) {
    if (settings.part)
        m_controls->setPart(*settings.part);
    if (settings.colours)
        m_controls->setChoice(*settings.colours);
    if (settings.zoom)
        m_canvas->setZoom(*settings.zoom);
}

void LinesView::markCell(const CellRect& cell) {
    if (!m_bundles.empty())
        m_canvas->mark({0, m_isTransposed ? cell.row : cell.column, 1, 1});
}

} // namespace tg::ui
