#include "ui/views/scatter/scatter_view.h"

#include "core/analysis/derive/reshape.h"
#include "core/engine/cells.h"
#include "core/render/gaps.h"
#include "ui/state/axis_text.h"
#include "ui/support/text.h"
#include "ui/views/scatter/scatter_canvas.h"

namespace tg::ui {
namespace {

constexpr int pixelsPerDot = 2;

/// The bin with pairs that is nearest to a point of the plane, if one is close.
std::optional<int64_t> dotNear(const ScatterCanvas::Dots& dots, QPointF point) {
    constexpr int64_t reach = 4;
    const auto [width, height] = dots.grid.size;
    const QPointF inside = point - dots.place.topLeft();
    const auto column = static_cast<int64_t>(inside.x() / dots.place.width() * static_cast<double>(width));
    const auto row = static_cast<int64_t>(inside.y() / dots.place.height() * static_cast<double>(height));
    std::optional<int64_t> nearest;
    int64_t least = INT64_MAX;
    for (int64_t y = std::max<int64_t>(0, row - reach); y <= std::min(height - 1, row + reach); ++y) {
        for (int64_t x = std::max<int64_t>(0, column - reach); x <= std::min(width - 1, column + reach);
             ++x) {
            const int64_t distance = (y - row) * (y - row) + (x - column) * (x - column);
            if (dots.grid.counts[y * width + x] > 0 && distance < least) {
                least = distance;
                nearest = y * width + x;
            }
        }
    }
    return nearest;
}

} // namespace

ScatterView::ScatterView(JobRunner& jobs)
    : View({"scatter", tr("Scatter"), ViewAxes::Own, true}), m_canvas(new ScatterCanvas),
      m_legend(legendLabel()), m_summarising(jobs), m_counting(jobs), m_readout(jobs) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(m_canvas, 1);
    layout->addWidget(m_legend);
    setFocusProxy(m_canvas);
    connect(m_canvas, &Canvas::viewportChanged, this, [this] {
        count();
        Q_EMIT displayChanged();
    });
    connect(m_canvas, &Canvas::pointedCellChanged, this, &ScatterView::showReadout);
}

bool ScatterView::accepts(const ArrayRef& shown) const {
    const Array& array = *shown.array;
    return isPlottable(array) && dtypeKind(array.dtype) != DTypeKind::Complex &&
           elementCount(array.shape) > 0;
}

void ScatterView::setCompanions(const std::vector<FoundCompanion>& companions) {
    m_chosenX = {};
    for (const FoundCompanion& each : companions) {
        if (each.choice.role == Companion::Role::X)
            m_chosenX = {each.location, each.source, each.array};
    }
}

void ScatterView::present(const ArrayRef& shown, const SliceState&) {
    const ArrayRef x = std::exchange(m_chosenX, {});
    if (x.array && x.array == m_x.array && shown.array == m_y.array)
        return;
    const bool continues = shown.continues(m_y) && x.continues(m_x);
    const bool isAnother = m_x.array && !continues;
    clear();
    if (isAnother)
        m_canvas->fit();
    if (!x.array)
        return m_legend->setText(tr("Choose the array along x with Analyse ▸ Scatter Against."));
    const Result<Done> paired = attempt([&] {
        requirePairs(*x.array, *shown.array);
        m_flatX = reshaped(x.array, {-1});
        m_flatY = reshaped(shown.array, {-1});
    });
    if (!paired)
        return stop(paired.error());
    m_x = x;
    m_y = shown;
    const auto titleOf = [namesFile = x.location != shown.location](const ArrayRef& ref) {
        return longNameOf(*ref.array).isEmpty() || namesFile
                   ? nameWithUnit(companionName(ref, namesFile), ref.array->unit)
                   : scaleTitle(ref);
    };
    m_canvas->setX(x.array->dtype, titleOf(x));
    m_canvas->setDType(shown.array->dtype);
    m_canvas->setValueTitle(titleOf(shown));
    const auto summarise = [x = x.array, y = shown.array, flatX = m_flatX, flatY = m_flatY](Job& job) {
        for (int axis = 0; x->shape == y->shape && axis < std::ssize(y->shape); ++axis)
            requireSameCoordinates(*y, axis, *x, axis, job);
        return summarisePairs(*flatX, *flatY, job);
    };
    m_summarising.start({Priority::OnScreen, tr("Reading")}, summarise,
                        [this](const Result<PairSummary>& summary) {
                            if (!summary)
                                return stop(summary.error());
                            m_summary = *summary;
                            m_canvas->setRanges(summary->x, summary->y);
                            count();
                        });
}

void ScatterView::stop(const Error& error) {
    clear();
    Q_EMIT failed(error);
}

void ScatterView::clear() {
    m_chosenX = m_x = m_y = {};
    m_flatX = m_flatY = nullptr;
    m_summary.reset();
    m_place = {};
    m_summarising.cancel();
    m_counting.cancel();
    m_canvas->setX(DType::Float64, {});
    m_canvas->setValueTitle({});
    m_canvas->forgetPicture();
    m_legend->clear();
    showReadout();
}

void ScatterView::count() {
    const QRectF place = m_canvas->viewport().visible();
    const QSize bins = (m_canvas->viewport().usedRoom() / pixelsPerDot).toSize().expandedTo({1, 1});
    if (!m_summary || (place == m_place && bins == m_bins))
        return;
    m_place = place;
    m_bins = bins;
    const auto work = [x = m_flatX, y = m_flatY, scales = m_canvas->scalesOver(place), place,
                       bins](Job& job) {
        auto dots = std::make_shared<ScatterCanvas::Dots>();
        dots->place = place;
        dots->grid = countPairs(*x, *y, scales.first, scales.second, {bins.width(), bins.height()}, job);
        dots->image = ScatterCanvas::imageOf(dots->grid);
        return dots;
    };
    m_counting.start({Priority::OnScreen, tr("Reading")}, work, [this](const auto& dots) {
        if (!dots)
            return stop(dots.error());
        m_canvas->setDots(*dots);
        showLegend();
        showReadout();
    });
}

void ScatterView::showLegend() {
    const PairCounts& grid = m_canvas->dots()->grid;
    QStringList parts{shownText(formatCount(grid.inside, "point"))};
    const auto note = [&](int64_t pairs, const QString& text) {
        if (pairs > 0)
            parts << text.arg(shownText(formatCount(pairs)));
    };
    note(m_summary->pairs - m_summary->withMissing - m_summary->withNan - m_summary->withInf - grid.inside,
         tr("%1 out of sight"));
    note(m_summary->withMissing, tr("%1 with a missing value"));
    note(m_summary->withNan, tr("%1 not drawn for NaN"));
    note(m_summary->withInf, tr("%1 not drawn for Inf"));
    const auto swatch = [&](int64_t count) {
        return QString("<font color='%1'>■</font> %2")
            .arg(QColor(ScatterCanvas::colourOfCount(count, grid.most)).name(),
                 shownText(formatCount(count)));
    };
    if (grid.most > 1)
        parts << tr("%1 to %2 in a dot (log)").arg(swatch(1), swatch(grid.most));
    m_legend->setText(parts.join(" · "));
}

void ScatterView::showReadout() {
    const CellRect cell = m_canvas->pointedCell();
    const auto& dots = m_canvas->dots();
    const QPointF point(static_cast<double>(cell.column), static_cast<double>(cell.row));
    const std::optional<int64_t> bin = dots && !cell.isEmpty() ? dotNear(*dots, point) : std::nullopt;
    if (!bin) {
        m_readout.cancel();
        Q_EMIT readout({});
        return;
    }
    const auto describe = [x = m_flatX, y = m_flatY, xUnit = m_x.array->unit, shown = m_y.array,
                           first = dots->grid.firsts[*bin], count = dots->grid.counts[*bin]](Job& job) {
        const auto valueOf = [&](const Array& array, const std::string& unit) {
            return followedByUnit(shownText(Cells(array, {Range::only(first)}, job).textAt(0)), unit);
        };
        QStringList index;
        int64_t rest = first;
        for (auto length = shown->shape.rbegin(); length != shown->shape.rend(); rest /= *length++)
            index.prepend(QString::number(rest % *length));
        return tr("x = %1, y = %2  at [%3]")
                   .arg(valueOf(*x, xUnit), valueOf(*y, shown->unit), index.join(", ")) +
               (count > 1 ? tr(", and %1 more in this dot").arg(shownText(formatCount(count - 1)))
                          : QString());
    };
    m_readout.start({}, describe, [this](const Result<QString>& text) {
        Q_EMIT readout(text ? *text : sentenceOf(text.error()));
    });
}

std::shared_ptr<Figure> ScatterView::figure() {
    return m_y.array ? std::make_shared<Figure>(Figure{{{m_canvas, !isBusy()}}, {}, m_legend->text()})
                     : nullptr;
}

DisplaySettings ScatterView::display() const {
    return {.zoom = m_canvas->viewport().state()};
}

void ScatterView::setDisplay(const DisplaySettings& settings) {
    m_canvas->setZoom(settings.zoom.value_or(Zoom{}));
}

} // namespace tg::ui
