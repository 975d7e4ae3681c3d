#include "ui/views/plot/section.h"

#include "ui/widgets/labels.h"

namespace tg::ui {

Section::Section(JobRunner& jobs, const QString& name, const std::function<void()>& arrived,
                 const std::function<void(const Error&)>& failed)
    : m_failed(failed), m_caption(new ElidedLabel), m_canvas(new PlaneCanvas(false)),
      m_overview(jobs, arrived, failed), m_detail(jobs, arrived, failed), m_rows(jobs,
                                                                                 [this, arrived] {
                                                                                     load();
                                                                                     arrived();
                                                                                 }),
      m_columns(jobs,
                [this, arrived] {
                    load();
                    arrived();
                }),
      m_place(jobs, [this] { load(); }), m_painting(jobs) {
    m_overview.offerOn(*m_canvas, ReadOffer::Extent::Whole, [this, arrived] {
        m_canvas->forgetPicture();
        arrived();
    });
    m_detail.offerOn(*m_canvas, ReadOffer::Extent::InSight);
    m_overview.sharePasses();
    m_caption->setObjectName(name + "Caption");
    m_caption->setAlignment(Qt::AlignCenter);
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_canvas->setObjectName(name);
    m_canvas->setKind(Canvas::Kind::Section);
    m_canvas->setMinimumSize(100, 60);
    m_canvas->setShowsCross(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(m_caption);
    layout->addWidget(m_canvas);
    connect(m_canvas, &Canvas::viewportChanged, this, [this, arrived] {
        load();
        arrived();
    });
}

void Section::showPlane(const ArrayPtr& array, const PlaneSpec& spec, int across, bool prefersIndices) {
    if (array != m_array || spec != m_canvas->spec()) {
        m_painting.cancel();
        m_planes.clear();
    }
    m_array = array;
    m_across = across;
    m_prefersIndices = prefersIndices;
    m_canvas->setDType(array->dtype);
    m_canvas->setPlane(spec);
    load();
}

void Section::clear() {
    m_array = nullptr;
    m_overview.clear();
    m_detail.clear();
    for (RulerLoader* ruler : {&m_rows, &m_columns, &m_place})
        ruler->clear();
    m_painting.cancel();
    m_planes.clear();
    m_canvas->setRulers({}, {});
    m_canvas->forgetPicture();
}

void Section::load() {
    if (!m_array)
        return;
    const PlaneSpec& spec = m_canvas->spec();
    const Viewport& viewport = m_canvas->viewport();
    const CellRect seen = viewport.visibleCells();
    m_rows.request(m_array, spec.rowAxis, spec.along(spec.rowAxis), {seen.row, 1, seen.rows},
                   m_prefersIndices);
    m_columns.request(m_array, spec.columnAxis, spec.along(spec.columnAxis), {seen.column, 1, seen.columns},
                      m_prefersIndices);
    m_canvas->setRulers(m_rows.ruler(), m_columns.ruler());
    const int64_t index = spec.box[m_across].start;
    m_place.request(m_array, m_across, Range::all(m_array->shape[m_across]), Range::only(index),
                    m_prefersIndices);
    const Ruler& place = m_place.ruler();
    const QString label = place.labelWithUnitAt(index);
    m_caption->setText(label.isEmpty() ? tr("%1, index %2").arg(place.name, QString::number(index))
                                       : (place.showsIndices() ? place.title() : place.name) + " = " + label);
    m_canvas->setAccessibleName(tr("Plane at %1").arg(m_caption->text()));

    const CellRect all = spec.allCells();
    const Resolution fitted = m_canvas->resolutionOf(viewport.fittedRoom());
    m_overview.request(m_array, spec, all, fitted);
    if (viewport.visibleCells() != all && (all.rows > fitted.height || all.columns > fitted.width))
        m_detail.request(m_array, spec, viewport.visibleCells(), m_canvas->resolutionOf(viewport.usedRoom()));
    else
        m_detail.clear();
}

void Section::paint(const ColourScale& scale) {
    std::vector planes{m_overview.plane()};
    if (m_detail.plane())
        planes.push_back(m_detail.plane());
    if (planes == m_planes && scale == m_scale)
        return;
    m_planes = planes;
    m_scale = scale;
    const auto work = [planes, scale](Job&) { return PlaneCanvas::paintLayers(planes, scale); };
    m_painting.start({}, work, [this, scale](Result<std::vector<PlaneCanvas::Layer>> layers) {
        if (!layers)
            return m_failed(layers.error());
        m_canvas->setLayers(std::move(*layers), scale);
        Q_EMIT m_canvas->viewportChanged(); // The scale's labels may have taken room.
    });
}

bool Section::isBusy() const {
    return m_overview.isWaiting() || m_detail.isWaiting() || m_painting.isRunning() || m_rows.isLoading() ||
           m_columns.isLoading() || m_place.isLoading();
}

std::optional<Figure::Panel> Section::panel() {
    if (!m_overview.finish())
        return std::nullopt;
    const bool isFinal = (!m_detail.finish() || m_detail.isFinal()) && m_overview.isFinal() && !isBusy();
    return Figure::Panel{m_canvas, isFinal, m_caption->text(),
                         m_planes.empty() ? QString() : poolingLegendOf(*m_planes.back())};
}

} // namespace tg::ui
