#include "ui/views/map/map_view.h"

#include "core/samples/curation/applying.h"
#include "ui/state/samples/sample_runs.h"
#include "ui/support/text.h"
#include "ui/views/map/map_bar.h"
#include "ui/views/map/map_legend.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>

namespace tg::ui {
namespace {

using MapState = MapMaker::Map::State;

struct MarkedPoints {
    std::shared_ptr<const PointMarks> marks;
    bool hasExcluded = false;
    bool hasHidden = false;
    int64_t ofOtherSplits = 0;
};

MarkedPoints markedPoints(const SampleContent& content, const SampleRows& rows,
                          const std::vector<SampleRef>& selected) {
    MarkedPoints marked;
    PointMarks marks(content.table.count);
    int64_t shown = 0;
    for (const SampleRef& sample : rows.samples) {
        if (sample.split != 0)
            ++marked.ofOtherSplits;
        else if (std::exchange(marks[sample.index], PointMark::shown) == 0)
            ++shown;
    }
    marked.hasHidden = shown < content.table.count;
    for (const auto& [index, edit] : editsOf(*content.edits, content.own())) {
        if (edit.isExcluded && index < content.table.count && marks[index] != 0) {
            marks[index] |= PointMark::excluded;
            marked.hasExcluded = true;
        }
    }
    for (const SampleRef& sample : selected) {
        if (sample.split == 0)
            marks[sample.index] |= PointMark::selected;
    }
    marked.marks = std::make_shared<const PointMarks>(std::move(marks));
    return marked;
}

bool givesPredictedClasses(const SampleContent& content, const std::string& column) {
    return content.predictions && column == content.model->predicted;
}

/// A predicted class has the colour that it has as a label.
SampleColours coloursBy(const SampleContent& content, const std::string& column, Job& job) {
    const std::vector<SampleClass>& classes = content.dataset->classes;
    if (column == content.labelColumn)
        return coloursOfClasses(content.own().classOf, classes, classes);
    if (givesPredictedClasses(content, column))
        return coloursOfClasses(content.predictions->predicted, content.predictions->classes, classes);
    return coloursOfColumn(*content.table.require(column).values, job);
}

} // namespace

MapView::MapView(JobRunner& jobs, OpenSources& sources, SampleSession& session)
    : SampleView("map", tr("Map"), session), m_sources(sources), m_maker(jobs, sources), m_details(jobs),
      m_canvas(new MapCanvas(jobs, m_details)), m_legend(new MapLegend), m_bar(new MapBar),
      m_message(noteLabel()), m_consent(new QPushButton), m_colouring(jobs), m_marking(jobs) {
    setWhatsThis(tr("A map takes pictures, rows of real numbers or a table, of up to %1 samples")
                     .arg(shownText(formatCount(mostSamples))));
    m_message->setObjectName("mapMessage");
    m_message->setAlignment(Qt::AlignCenter);
    m_consent->setObjectName("mapRead");
    auto* middle = new QVBoxLayout(m_canvas);
    middle->addStretch(1);
    middle->addWidget(m_message);
    middle->addWidget(m_consent, 0, Qt::AlignHCenter);
    middle->addStretch(1);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setHorizontalSpacing(0);
    layout->setVerticalSpacing(3);
    layout->addWidget(m_canvas, 0, 0);
    layout->addWidget(m_legend, 0, 1);
    layout->addWidget(m_bar, 1, 0, 1, 2);
    layout->setRowStretch(0, 1);
    layout->setColumnStretch(0, 1);
    setFocusProxy(m_canvas);

    connectCanvas();
    connectBar();
    connect(&m_maker, &MapMaker::changed, this, &MapView::showMap);
    connect(&m_details, &PointDetails::failed, this, &MapView::report);
    connect(m_consent, &QPushButton::clicked, this, [this] {
        std::erase_if(m_agreed, [](const MapSubject& each) { return each.sources.front().source.expired(); });
        m_agreed.push_back(m_plan->key.subject);
        m_canvas->setFocus();
        followPlan();
    });
}

void MapView::connectCanvas() {
    connect(m_canvas, &MapCanvas::zoomChanged, this, &View::displayChanged);
    connect(m_canvas, &MapCanvas::readout, this, &View::readout);
    connect(m_canvas, &MapCanvas::failed, this, &MapView::report);
    connect(m_canvas, &MapCanvas::picked, this, &MapView::select);
    connect(m_canvas, &MapCanvas::allPicked, this,
            [this] { session().select(rows()->samples, session().current()); });
    ContextMenu::offer(*m_canvas, [this](ContextMenu& menu) {
        const std::optional<SampleRef> current = session().current();
        if (const auto pixel = current && current->split == 0
                                   ? m_canvas->pixelOf(static_cast<int32_t>(current->index))
                                   : std::nullopt;
            pixel && m_canvas->rect().contains(pixel->toPoint()))
            menu.openAt(pixel->toPoint());
        if (!session().selected().empty())
            menu.addAction(tr("List the Selected Samples"), this, &MapView::listSelected);
        menu.addLast(tr("Zoom to Fit"), [this] { m_canvas->fit(); });
    });
    connect(m_canvas, &MapCanvas::opened, this, [this](int32_t point) {
        session().browse([&](SampleChoice& choice) {
            choice.enlarged = SampleRun{.first = point};
            choice.selected = SampleRuns({*choice.enlarged});
        });
    });
}

void MapView::connectBar() {
    connect(m_bar->method, &QComboBox::activated, this, [this](int item) {
        const std::array<std::optional<MapMethod>, 3> methods{MapMethod::Umap, MapMethod::Pca, std::nullopt};
        session().change([&](SampleChoice& choice) { choice.map.method = methods.at(item); });
    });
    connect(m_bar->seed, &QSpinBox::valueChanged, this, [this](int seed) {
        if (seed >= 0)
            session().change([&](SampleChoice& choice) { choice.map.seed = seed; });
    });
    connect(m_bar->colourBy, &QComboBox::activated, this, [this](int item) {
        const std::string name = m_bar->colourBy->itemData(item).toByteArray().toStdString();
        session().change([&](SampleChoice& choice) { choice.map.colourBy = name; });
    });
    connect(m_bar->lasso, &QToolButton::toggled, m_canvas, &MapCanvas::setLassoing);
    connect(m_bar->zoomOut, &QToolButton::clicked, this, [this] { m_canvas->zoomBy(0.5); });
    connect(m_bar->zoomIn, &QToolButton::clicked, this, [this] { m_canvas->zoomBy(2); });
    connect(m_bar->fit, &QToolButton::clicked, m_canvas, &MapCanvas::fit);
    connect(m_bar->showSelected, &QPushButton::clicked, this, &MapView::listSelected);
    connect(m_bar->stop, &QPushButton::clicked, this, [this] {
        if (map() && map()->state == MapState::UnderWay)
            m_maker.stop();
        else if (m_plan)
            startMap();
    });
}

bool MapView::isListed(const ArrayRef& shown) const {
    const Array& array = *shown.array;
    // Past the limit, the tab is there to tell of it.
    return SampleSession::isDataset(shown) || (session().isActive() && accepts(shown)) ||
           (!shown.items && array.shape.size() == 2 && array.shape[1] > 1 && Vectors::suits(array) &&
            (!holdsWeights(array) || isNamedAsEmbedding(array)));
}

bool MapView::isBusy() const {
    const MapMaker::Map* shown = map();
    return SampleView::isBusy() || (shown && shown->state == MapState::UnderWay && !shown->drawn.cloud);
}

bool MapView::hasWorkQueued() const {
    return (map() && map()->state == MapState::UnderWay) || m_details.isBusy();
}

void MapView::setDisplay(const DisplaySettings& settings) {
    if (!settings.zoom)
        return;
    m_isZoomGiven = session().isBusy();
    m_canvas->setZoom(*settings.zoom);
}

std::optional<ItemName> MapView::currentItem() const {
    const std::optional<SampleRef>& current = session().current();
    const Array* images =
        content() && current ? content()->dataset->splits[current->split].images.get() : nullptr;
    return images && images->pictures() ? std::optional(ItemName{images->name, current->index})
                                        : std::nullopt;
}

void MapView::report(const Error& error) {
    m_hasFailed = true;
    Q_EMIT failed(error);
}

void MapView::showContent() {
    const ArrayPtr anchor = content() ? content()->anchor.array : nullptr;
    if (std::exchange(m_anchor, anchor) != anchor || !anchor) {
        m_canvas->setColours(nullptr);
        m_canvas->setMarks(nullptr, 0);
        m_canvas->setCurrent(std::nullopt);
        m_colouredBy.reset();
    }
    offerColours();
    followColours();
}

void MapView::showRows(bool) {
    followPlan();
}

void MapView::showChoice() {
    followColours();
    if (content())
        m_details.setLimits(session().choice().limits);
    followPlan();
}

void MapView::showSelection() {
    const std::optional<SampleRef> current = content() ? session().current() : std::nullopt;
    m_canvas->setCurrent(current && current->split == 0 ? std::optional(static_cast<int32_t>(current->index))
                                                        : std::nullopt);
    const int64_t selected = content() ? std::ssize(session().selected()) : 0;
    const QString list = session().hasImages() ? tr("gallery") : tr("table");
    m_bar->showSelected->setEnabled(selected > 0);
    m_bar->showSelected->setText(selected > 0
                                     ? tr("Show %1 in the %2").arg(shownText(formatCount(selected)), list)
                                     : tr("Show in the %1").arg(list));
    followMarks();
}

void MapView::followPlan() {
    m_plan.reset();
    m_planProblem.reset();
    if (!content() || !session().isActive())
        return showMap();
    if (Result<MapPlan> plan =
            attempt([&] { return planMap(*content(), session().choice().map, m_sources); }))
        m_plan = std::move(*plan);
    else
        m_planProblem = plan.error();
    // Until then, the content may be older than the choice and the sources.
    if (session().isBusy()) {
        m_planProblem.reset();
        return showMap();
    }
    // What flags ask for is an error unless it fits.
    if (m_planProblem && !session().choice().madeFor && session().choice().map.embedding)
        report(*m_planProblem);
    const bool isZoomGiven = std::exchange(m_isZoomGiven, false);
    if (m_plan && m_zoomed != m_plan->key) {
        const bool isReload = m_zoomed && m_zoomed->subject.facts == m_plan->key.subject.facts &&
                              m_zoomed->subject.sources.front().location == content()->anchor.location &&
                              m_zoomed->method == m_plan->key.method && m_zoomed->seed == m_plan->key.seed;
        m_zoomed = m_plan->key;
        m_canvas->setCloud(nullptr);
        if (!isZoomGiven && !isReload) {
            m_canvas->setZoom({});
            // Not yet: the page may be about to restore a zoom, which this would overwrite.
            QTimer::singleShot(0, this, &View::displayChanged);
        }
        if (std::exchange(m_hasFailed, false))
            Q_EMIT recovered();
    }
    if (m_plan && !map() &&
        (m_plan->warning.isEmpty() || std::ranges::count(m_agreed, m_plan->key.subject) > 0))
        return startMap();
    showMap();
}

void MapView::startMap() {
    m_maker.start(*m_plan);
    showMap();
}

void MapView::showMap() {
    const MapMaker::Map* shown = map();
    const std::shared_ptr<const PointCloud> cloud = shown ? shown->drawn.cloud : nullptr;
    const bool isUnderWay = shown && shown->state == MapState::UnderWay;
    const bool asks = m_plan && !shown && !m_plan->warning.isEmpty() && !session().isBusy();
    const std::optional<Error> problem = shown ? shown->problem : m_planProblem;
    m_canvas->setCloud(cloud);
    const QString message = problem                         ? sentenceOf(*problem)
                            : asks                          ? m_plan->warning
                            : cloud && cloud->placed() == 0 ? tr("No sample can be placed.")
                            : !shown || cloud               ? QString()
                            : isUnderWay                    ? tr("Reading the samples…")
                                         : tr("Stopped before there was anything to show.");
    showNote(*m_message, message, problem.has_value());
    m_message->setVisible(!message.isEmpty());
    m_consent->setVisible(asks);
    if (asks)
        m_consent->setText(tr("Read %1").arg(m_plan->size));
    m_bar->status->setText(shown && !problem ? statusOf(*shown) : QString());
    const bool mayRestart = shown && (shown->state == MapState::Stopped || problem);
    m_bar->stop->setText(mayRestart ? tr("Restart") : tr("Stop"));
    m_bar->stop->setEnabled(mayRestart || isUnderWay);
    showMethod();
    // A fault of the file is the window's to report, as a screenshot must not end well with one.
    if (shown && problem && problem->kind() != ErrorKind::Usage && !m_hasFailed)
        report(*problem);
}

QString MapView::statusOf(const MapMaker::Map& shown) const {
    const QString title = m_plan->title(shown.emptyColumns);
    const PointCloud* cloud = shown.drawn.cloud.get();
    QStringList parts;
    if (shown.state == MapState::Stopped)
        parts << tr("Unfinished");
    if (shown.drawn.isGlimpse)
        parts << tr("Only %1 samples so far").arg(shownText(formatCount(cloud->placed())));
    else if (cloud && cloud->placed() < cloud->count())
        parts << (m_plan->columns.front().values->pictures() ? tr("%1 left off: broken or missing")
                                                             : tr("%1 left off: NaN, Inf or missing"))
                     .arg(shownText(formatCount(cloud->count() - cloud->placed())));
    if (m_ofOtherSplits > 0)
        parts << tr("%1 of other splits not drawn").arg(shownText(formatCount(m_ofOtherSplits)));
    if (!shown.key.method)
        parts << (shown.drawn.isStretched ? tr("With unequal scales: %1") : tr("As it is: %1")).arg(title);
    else if (shown.key.method == MapMethod::Pca || (shown.state == MapState::Stopped && shown.steps < 2))
        parts << tr("PCA of %1").arg(title);
    else
        parts << (shown.state == MapState::UnderWay ? tr("Refining PCA into UMAP of %1") : tr("UMAP of %1"))
                     .arg(title);
    return parts.join(u" · "_qs);
}

void MapView::showMethod() {
    QStringList methods{tr("UMAP"), tr("PCA")};
    if (m_plan && m_plan->canBeItsOwnMap)
        methods << tr("As it is");
    if (m_bar->method->count() != methods.size()) {
        m_bar->method->clear();
        m_bar->method->addItems(methods);
    }
    const std::optional<MapMethod> method = m_plan ? m_plan->key.method : MapMethod::Umap;
    m_bar->method->setCurrentIndex(!method ? 2 : method == MapMethod::Pca ? 1 : 0);
    m_bar->method->setEnabled(content() != nullptr);
    m_bar->seed->setEnabled(content() && method == MapMethod::Umap);
    // A flag may give a larger seed than the box holds.
    const uint64_t seed = session().choice().map.seed;
    const int value = seed <= INT_MAX ? static_cast<int>(seed) : -1;
    if (value >= 0 && value == m_bar->seed->value() && m_bar->seed->minimum() == 0)
        return;
    const QSignalBlocker blocker(m_bar->seed);
    m_bar->seed->setMinimum(std::min(value, 0));
    m_bar->seed->setSpecialValueText(value < 0 ? m_bar->seed->prefix() + QString::number(seed) : QString());
    m_bar->seed->setValue(value);
}

void MapView::offerColours() {
    constexpr int mostOffered = 2000;
    QComboBox& box = *m_bar->colourBy;
    box.clear();
    box.addItem(tr("None"), QByteArray());
    box.setEnabled(content() != nullptr);
    for (const auto& [name, values] :
         content() ? content()->listedColumns() : std::vector<SampleTable::Column>()) {
        if (name == content()->labelColumn || givesPredictedClasses(*content(), name) ||
            (canColour(*values) && values->readWarning.empty() && box.count() < mostOffered))
            box.addItem(shownText(name), QByteArray::fromStdString(name));
    }
}

void MapView::followColours() {
    if (!content()) {
        m_colouring.cancel();
        m_legend->setColours(nullptr);
        return m_details.follow(nullptr, false, {});
    }
    const SampleContent& samples = *content();
    std::string name = session().choice().map.colourBy.value_or(samples.labelColumn);
    const SampleTable::Column* column = name.empty() ? nullptr : samples.table.find(name);
    name = column ? column->name : name;
    QComboBox& box = *m_bar->colourBy;
    const QByteArray key = QByteArray::fromStdString(name);
    if (!name.empty() && box.findData(key) < 0)
        box.addItem(shownText(name), key);
    box.setCurrentIndex(name.empty() ? 0 : box.findData(key));

    const bool areClasses = name == samples.labelColumn || givesPredictedClasses(samples, name);
    const bool isKnown = column && (areClasses || canColour(*column->values));
    m_details.follow(content(), session().hasImages(), isKnown && !areClasses ? name : std::string());
    std::pair<std::string, std::shared_ptr<const void>> wanted(name, column ? column->values : nullptr);
    if (column && areClasses)
        wanted.second =
            name == samples.labelColumn ? std::shared_ptr<const void>(samples.dataset) : samples.predictions;
    if (std::exchange(m_colouredBy, wanted) == wanted)
        return;
    const auto work = [own = content(), name](Job& job) {
        return std::make_shared<const SampleColours>(name.empty() ? SampleColours()
                                                                  : coloursBy(*own, name, job));
    };
    const bool isFromFlags = !session().choice().madeFor && session().choice().map.colourBy;
    m_colouring.start({Priority::OnScreen, tr("Reading colours")}, work,
                      [this, isFromFlags](const Result<std::shared_ptr<const SampleColours>>& read) {
                          const auto colours = read ? *read : std::make_shared<const SampleColours>();
                          m_legend->setColours(colours, read ? QString() : sentenceOf(read.error()));
                          m_canvas->setColours({colours, &colours->colours});
                          if (!read && isFromFlags)
                              report(read.error());
                      });
}

void MapView::followMarks() {
    if (!content()) {
        m_marking.cancel();
        m_ofOtherSplits = 0;
        return m_legend->setMarks(false, false);
    }
    const auto selected = std::make_shared<const std::vector<SampleRef>>(session().selected());
    m_marking.start(
        {},
        [own = content(), shown = rows(), selected](Job&) { return markedPoints(*own, *shown, *selected); },
        [this, count = std::ssize(*selected)](const Result<MarkedPoints>& marked) {
            if (!marked)
                return report(marked.error());
            m_canvas->setMarks(marked->marks, count);
            m_legend->setMarks(marked->hasExcluded, marked->hasHidden);
            if (std::exchange(m_ofOtherSplits, marked->ofOtherSplits) != marked->ofOtherSplits)
                showMap();
        });
}

void MapView::select(const std::vector<int32_t>& points, MapCanvas::Pick how,
                     std::optional<int32_t> current) {
    std::vector<SampleRef> samples(points.size());
    std::ranges::transform(points, samples.begin(), [](int32_t point) { return SampleRef{0, point}; });
    if (how != MapCanvas::Pick::Replace) {
        const std::vector<SampleRef> picked = std::exchange(samples, {});
        if (how == MapCanvas::Pick::Add)
            std::ranges::set_union(session().selected(), picked, std::back_inserter(samples));
        else
            std::ranges::set_symmetric_difference(session().selected(), picked, std::back_inserter(samples));
    }
    // Commands act on the current sample if none is selected, so it goes with the selection.
    const std::optional<SampleRef> at = current ? SampleRef{0, *current} : session().current();
    const bool staysCurrent = at && std::ranges::binary_search(samples, *at);
    session().select(std::move(samples), staysCurrent ? at : std::nullopt);
}

void MapView::listSelected() {
    if (!content() || session().selected().empty())
        return;
    const SampleRuns runs = runsOf(session().selected(), *content()->dataset);
    const auto finding =
        std::make_shared<const Finding>(Finding{tr("Lasso"), nullptr, session().anchor().source});
    session().browse([&](SampleChoice& choice) {
        choice.rows.only = runs;
        choice.finding = finding;
    });
}

} // namespace tg::ui
