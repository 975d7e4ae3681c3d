#include "ui/views/plot/plane_view.h"

#include "core/base/limits.h"
#include "core/render/pooling/clipped_bins.h"
#include "ui/state/axis_text.h"
#include "ui/widgets/plot/plane_canvas.h"

#include <QBoxLayout>

namespace tg::ui {

PlaneView::PlaneView(Kind kind, JobRunner& jobs, Mode mode)
    : PlaneView(kind, jobs, mode, new PlaneCanvas(kind == Kind::Image)) {}

PlaneView::PlaneView(Kind kind, JobRunner& jobs, Mode mode, PlaneCanvas* canvas)
    : PlotView(kind == Kind::Image ? Traits{"image", tr("Image"), ViewAxes::Image}
                                   : Traits{"heatmap", tr("Heatmap"), ViewAxes::Plane},
               jobs, canvas, kind == Kind::Image ? ColourMap::Grey : ColourMap::Viridis, mode),
      m_kind(kind), m_canvas(canvas), m_painting(jobs), m_pinpointing(jobs),
      m_mask(new MaskOverlay(jobs, {canvas})) {
    static_cast<QBoxLayout*>(layout())->insertWidget(1, m_mask);
    connect(m_mask, &MaskOverlay::opacityChanged, this, &View::displayChanged);
    connect(canvas, &Canvas::pointedCellChanged, this, &PlaneView::pinpointOutlier);
}

void PlaneView::pinpointOutlier() {
    const CellRect pointed = m_canvas->pointedCell();
    for (const CellRect& bin : m_canvas->outliers()) {
        const int64_t cells = bin.rows * bin.columns;
        if (pointed.isEmpty() || !bin.contains(pointed.row, pointed.column) || cells == 1 || cells > MiB)
            continue;
        m_pinpointing.start(
            {},
            [array = array(), spec = spec(), bin, scale = m_scale](Job& job) {
                return furthestCellIn(*array, spec, bin, scale, job);
            },
            [this, bin](const Result<CellRect>& cell) {
                if (cell)
                    m_canvas->pinpoint(bin, *cell);
            });
    }
}

std::shared_ptr<Figure> PlaneView::figure() {
    const std::shared_ptr<Figure> figure = PlotView::figure();
    if (figure)
        figure->key = m_mask->legend();
    return figure;
}

DisplaySettings PlaneView::display() const {
    DisplaySettings settings = PlotView::display();
    settings.maskOpacity = m_mask->opacity();
    return settings;
}

void PlaneView::setDisplay(const DisplaySettings& settings) {
    PlotView::setDisplay(settings);
    m_mask->setOpacity(settings.maskOpacity);
}

Readout::Suffix PlaneView::readoutSuffix(const CellRect& cell) const {
    return m_mask->labelAt(*m_canvas, cell);
}

bool PlaneView::isListed(const ArrayRef& shown) const {
    const Array& array = *shown.array;
    if (!accepts(shown) || longAxes(Slice::all(array.shape)) < 2)
        return false;
    const bool isInColour = SliceState(array).plane().channelAxis != noAxis;
    return m_kind == Kind::Heatmap || (!holdsWeights(array) && (isInColour || !isStrip(array)));
}

int PlaneView::suitability(const ArrayRef& shown, const Slice& slice) const {
    if (longAxes(slice) < 2)
        return 0;
    const DType dtype = shown.array->dtype;
    if (m_kind == Kind::Heatmap)
        return 5;
    SliceState state(*shown.array);
    state.setSlice(slice);
    const CellRect cells = state.plane().allCells();
    const bool isSliver = std::max(cells.rows, cells.columns) / 16 > std::min(cells.rows, cells.columns);
    const Axis* rows = meaningOf(*shown.array, state.plane().rowAxis);
    const bool isMap = rows && rows->coordinates && rows->rising != Axis::Rising::AsStored;
    return looksLikeColourImage(dtype, slice, state.kinds()) || (dtype == DType::UInt8 && !isSliver && !isMap)
               ? 6
               : 0;
}

void PlaneView::present(const ArrayRef& shown, const SliceState& state) {
    if (shown.array != array() || state.plane() != m_canvas->spec())
        stopPainting();
    PlotView::present(shown, state);
}

void PlaneView::clear() {
    stopPainting();
    m_mask->clear();
    PlotView::clear();
}

void PlaneView::stopPainting() {
    m_painting.cancel();
    m_pinpointing.cancel();
    m_planes.clear();
}

void PlaneView::styleExport(ExportRequest& request) const {
    request.colours = controls().choice();
    request.colours.isAutomatic = false;
    if (!m_planes.empty() && m_scale.map != ColourMap::Labels)
        request.colours.lockedRange = {m_scale.low, m_scale.high};
    request.layout = m_canvas->spec();
    request.part = controls().part();
}

bool PlaneView::showsPhotograph() const {
    return m_kind == Kind::Image && array() && suitsPhotographs(array()->dtype);
}

void PlaneView::draw() {
    if (!overview() || !knowsWayUp())
        return;
    const ValueRange& range = overview()->range;
    const LabelTally& tally = overview()->tally;
    const bool isImage = m_kind == Kind::Image;
    // An image stays grey, though it has been normalised to both sides of zero.
    const ColourChoice& choice = controls().suit(tally, isImage ? ValueRange() : range);
    const ValueRange spanned = isImage ? shownRange(array()->dtype, m_canvas->spec(), range) : range;
    const ColourScale scale = withOverflow(scaleFor(choice, spanned, tally.labels()), range);
    controls().setHasOutliers(spanned.hasOutliers());
    std::vector planes{overview()};
    if (detail())
        planes.push_back(detail());
    if (planes == m_planes && scale == m_scale)
        return;
    m_planes = planes;
    m_scale = scale;
    describe(scale, range, *planes.back());

    const auto paint = [planes, scale](Job&) { return PlaneCanvas::paintLayers(planes, scale); };
    m_painting.start({}, paint, [this, scale](Result<std::vector<PlaneCanvas::Layer>> layers) {
        if (!layers) {
            Q_EMIT failed(layers.error());
            return;
        }
        m_canvas->setLayers(std::move(*layers), scale);
        // The scale's labels may have taken room, and a picture that is shrunk to fit loses columns.
        load();
    });
}

} // namespace tg::ui
