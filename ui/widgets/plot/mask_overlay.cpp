#include "ui/widgets/plot/mask_overlay.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/plot/plane_canvas.h"

#include <QBoxLayout>
#include <QSlider>

#include <set>

namespace tg::ui {
namespace {

std::string labelText(const Array& mask, int64_t label) {
    std::string text = mask.dtype == DType::Bool     ? (label != 0 ? "True" : "False")
                       : mask.dtype == DType::UInt64 ? std::to_string(static_cast<uint64_t>(label))
                                                     : std::to_string(label);
    if (mask.categories && mask.categories->contains(label))
        text += " (" + mask.categories->at(label) + ")";
    return text;
}

/// `front` is the first of the planes on show.
void requireFits(const Array& mask, const Array& image, const PlaneSpec& spec, const PlaneSpec& front,
                 Job& job) {
    requirePlottable(mask);
    // The mask of one plane of a cube would fit the other two as well.
    if (maskAxes(mask, image, spec) != maskAxes(mask, image, front))
        fail(ErrorKind::Usage, "the mask has no depth, so it lies on the first plane only");
    for (int own = 0; const int axis : maskAxes(mask, image, spec))
        requireSameCoordinates(image, axis, mask, own++, job);
}

} // namespace

MaskOverlay::MaskOverlay(JobRunner& jobs, const std::vector<PlaneCanvas*>& canvases)
    : m_opacity(new QSlider(Qt::Horizontal)), m_legend(legendLabel()) {
    for (PlaneCanvas* canvas : canvases)
        m_layers.emplace_back(canvas, jobs);
    m_legend->setObjectName("maskLegend");
    m_legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_legend->setWordWrap(true);
    m_legend->setFixedHeight(2 * fontMetrics().height() + 2);
    m_opacity->setObjectName("opacity");
    m_opacity->setAccessibleName(tr("Opacity of the mask"));
    m_opacity->setRange(0, 100);
    m_opacity->setSingleStep(5);
    m_opacity->setMaximumWidth(100);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(4, 0, 4, 0);
    layout->addWidget(m_legend, 1);
    layout->addWidget(quietLabel(tr("Opacity")));
    layout->addWidget(m_opacity);
    connect(m_opacity, &QSlider::valueChanged, this, [this](int percent) {
        for (const Layer& layer : m_layers)
            layer.canvas->setMaskOpacity(percent / 100.0);
        Q_EMIT opacityChanged();
    });
    m_opacity->setValue(usualMaskOpacity);
    hide();
}

void MaskOverlay::choose(const std::vector<FoundCompanion>& companions) {
    const auto mask = std::ranges::find(companions, Companion::Role::Mask,
                                        [](const FoundCompanion& each) { return each.choice.role; });
    if (mask == companions.end())
        return clear();
    m_mask = {mask->location, mask->source, mask->array};
}

void MaskOverlay::clear() {
    if (!std::exchange(m_mask, {}).array)
        return;
    for (Layer& layer : m_layers) {
        layer.job.cancel();
        layer.request = {};
        layer.listed.clear();
        layer.error.reset();
        layer.canvas->setMask({}, {});
    }
    hide();
}

bool MaskOverlay::isBusy() const {
    return std::ranges::any_of(m_layers, [](const Layer& layer) { return layer.job.isRunning(); });
}

std::optional<int> MaskOverlay::opacity() const {
    // The mask may still be on its way, so a setting is kept without it too.
    const bool isUsual = m_opacity->value() == usualMaskOpacity;
    return m_mask.array || !isUsual ? std::optional(m_opacity->value()) : std::nullopt;
}

void MaskOverlay::setOpacity(std::optional<int> percent) {
    m_opacity->setValue(percent.value_or(m_opacity->value()));
}

void MaskOverlay::follow(const ArrayRef& image) {
    if (!m_mask.array || !image.array)
        return;
    m_title = companionName(m_mask, m_mask.location != image.location);
    for (Layer& layer : m_layers) {
        const Viewport& viewport = layer.canvas->viewport();
        const CellRect seen = viewport.visibleCells();
        const Resolution most = layer.canvas->resolutionOf(viewport.usedRoom());
        const Request wanted{m_mask.array,
                             image.array,
                             layer.canvas->spec(),
                             seen,
                             std::min(most.width, seen.columns),
                             std::min(most.height, seen.rows)};
        if (wanted.spec.box.size() == image.array->shape.size() &&
            std::exchange(layer.request, wanted) != wanted)
            read(layer);
    }
    show();
}

void MaskOverlay::read(Layer& layer) {
    const auto work = [request = layer.request, front = m_layers.front().canvas->spec()](Job& job) {
        const Array& mask = *request.mask;
        requireFits(mask, *request.image, request.spec, front, job);
        const MaskPicture picture = poolMask(mask, maskPlane(mask, *request.image, request.spec),
                                             request.cells, {request.width, request.height}, job);
        QImage image(static_cast<int>(picture.width), static_cast<int>(picture.height),
                     QImage::Format_ARGB32);
        if (image.isNull())
            throw std::bad_alloc();
        std::ranges::transform(picture.labels, reinterpret_cast<QRgb*>(image.bits()), maskColour);
        return std::pair(image, picture.listed);
    };
    layer.job.start({Priority::OnScreen, tr("Reading the mask")}, work, [this, &layer](const auto& read) {
        layer.error = read ? std::nullopt : std::optional(read.error());
        layer.listed = read ? read->second : std::vector<int64_t>();
        layer.canvas->setMask(layer.request.cells, read ? read->first : QImage());
        showLegend();
    });
}

QString MaskOverlay::legend() const {
    if (!m_mask.array)
        return {};
    std::set<int64_t> labels;
    QString fault;
    for (const Layer& layer : m_layers) {
        labels.insert(layer.listed.begin(), layer.listed.end());
        if (layer.error)
            fault = " " + (m_layers.front().error ? tr("Not drawn: %1") : tr("Not drawn on every plane: %1"))
                              .arg(sentenceOf(*layer.error).toHtmlEscaped());
    }
    QString text = tr("Mask %1:").arg(m_title.toHtmlEscaped()) + fault;
    for (size_t count = 0; const int64_t label : labels) {
        if (++count > MaskPicture::mostListed)
            return text + tr("&nbsp; and more");
        const QString name =
            fontMetrics().elidedText(shownText(labelText(*m_mask.array, label)), Qt::ElideRight, 200);
        text += QString("&nbsp; <font color='%1'>■</font>&nbsp;%2")
                    .arg(QColor(maskColour(label)).name(), name.toHtmlEscaped());
    }
    return labels.empty() && fault.isEmpty() ? text + tr(" no labels in sight") : text;
}

void MaskOverlay::showLegend() {
    m_legend->setText(legend());
    m_legend->setToolTip("<p>" + m_legend->text());
}

Readout::Suffix MaskOverlay::labelAt(const PlaneCanvas& canvas, const CellRect& cell) const {
    const auto layer = std::ranges::find(m_layers, &canvas, &Layer::canvas);
    if (!layer->request.mask || layer->error)
        return {};
    return
        [request = layer->request, front = m_layers.front().canvas->spec(), cell](Job& job) -> std::string {
            const Result<MaskPicture> label = attempt([&] {
                // The picture, which would have refused it, may still be on its way.
                requireFits(*request.mask, *request.image, request.spec, front, job);
                const PlaneSpec spec = maskPlane(*request.mask, *request.image, request.spec);
                return poolMask(*request.mask, spec, cell, {}, job);
            });
            return label ? "  ·  label " + labelText(*request.mask, label->labels.front()) : "";
        };
}

} // namespace tg::ui
