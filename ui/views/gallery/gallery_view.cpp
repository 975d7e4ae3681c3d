#include "ui/views/gallery/gallery_view.h"

#include "core/text/text.h"
#include "ui/state/open_sources.h"
#include "ui/support/text.h"
#include "ui/views/gallery/class_list.h"
#include "ui/views/gallery/gallery_bar.h"
#include "ui/views/gallery/range_bar.h"
#include "ui/views/gallery/sample_detail.h"
#include "ui/views/gallery/sample_grid.h"
#include "ui/views/gallery/sample_runs.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QSlider>
#include <QSplitter>
#include <QToolButton>

namespace tg::ui {
namespace {

constexpr int sideWidth = 220;

void dropSamples(SampleChoice& choice) {
    choice.only.clear();
    choice.selected.clear();
    choice.selectsAll = false;
    choice.enlarged.reset();
}

/// A class is one of its labels.
void chooseLabels(SampleChoice& choice, const std::optional<LabelChoice>& labels) {
    choice.labels = labels;
    choice.onlyClass.reset();
}

bool hasLabelsAt(const SampleChoice& choice, const Location& location) {
    return choice.labels && choice.labels->location == location;
}

} // namespace

std::pair<const Split&, std::vector<int64_t>> SampleSet::inOneSplit() const {
    const size_t split = samples.empty() ? 0 : samples.front().split;
    std::vector<int64_t> indices;
    for (const SampleRef& sample : samples) {
        if (sample.split != split)
            fail(ErrorKind::Usage, "the samples lie in several splits; select those of one");
        indices.push_back(sample.index);
    }
    return {dataset->splits[split], std::move(indices)};
}

GalleryView::GalleryView(JobRunner& jobs, OpenSources& sources)
    : View({"gallery", tr("Gallery"), ViewAxes::Own}), m_sources(sources), m_bar(new GalleryBar),
      m_grid(new SampleGrid(jobs)), m_detail(new SampleDetail(jobs)), m_classes(new ClassList(jobs)),
      m_loading(jobs) {
    auto* side = new QSplitter(Qt::Vertical);
    side->addWidget(m_detail);
    side->addWidget(m_classes);
    side->setSizes({280, 340});
    auto* body = new QSplitter;
    body->addWidget(m_grid);
    body->addWidget(side);
    body->setStretchFactor(0, 1);
    body->setSizes({500, sideWidth});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_bar);
    layout->addWidget(body, 1);
    layout->addWidget(new RangeBar(m_grid->samples()));
    setFocusProxy(m_grid);

    connectControls();
    connect(m_detail, &SampleDetail::valuesShown, this, [body, side](bool shown) {
        const int width = shown ? body->width() * 3 / 4 : sideWidth;
        body->setSizes({body->width() - width, width});
        side->setSizes({shown ? side->height() : 280, shown ? 0 : 340});
    });
    connect(&sources, &OpenSources::settled, this, &GalleryView::sourceSettled);
    connect(&sources, &OpenSources::closed, this, &GalleryView::sourceClosed);
}

void GalleryView::connectControls() {
    connect(m_bar->labels, &QComboBox::activated, this, [this](int place) {
        if (place == m_content.labelsInUse)
            return;
        State next = state();
        chooseLabels(next.choice, m_content.labelChoices[place]);
        start(std::move(next));
    });
    connect(m_bar->goTo, &QLineEdit::returnPressed, this, &GalleryView::goToTyped);
    connect(m_bar->shuffle, &QToolButton::toggled, this, [this](bool shuffles) {
        refill([&](SampleChoice& choice) {
            choice.shuffleSeed = shuffles ? std::optional(++m_seed) : std::nullopt;
        });
    });
    connect(m_bar->size, &QSlider::valueChanged, this, [this](int size) {
        m_state.zoom = size / static_cast<double>(suitedSize());
        m_grid->setThumbnailSize(size);
    });
    connect(m_grid, &SampleGrid::opened, this, [this] {
        if (const std::optional<ItemName> item = currentItem())
            Q_EMIT itemOpened(item->array, item->index);
    });
    const auto showClass = [this](std::optional<int32_t> place) {
        refill([&](SampleChoice& choice) {
            choice.only.clear();
            choice.onlyClass = place ? std::optional(m_content.dataset->classes[*place].label) : std::nullopt;
        });
    };
    connect(m_bar->showAll, &QToolButton::clicked, this, [showClass] { showClass(std::nullopt); });
    connect(m_classes, &ClassList::chosenChanged, this,
            [this, showClass] { showClass(m_classes->chosen()); });
    connect(m_classes, &ClassList::damageFound, this, &View::failed);
    connect(m_classes, &ClassList::meansArrived, this, &GalleryView::showDetail);
    connect(&m_grid->samples(), &SampleModel::failed, this, &View::failed);
    connect(&m_grid->samples().scales(), &SampleScales::changed, this, &GalleryView::showDetail);
    connect(&m_grid->samples(), &SampleModel::modelReset, this, [this] { m_selectedRuns.reset(); });
    connect(m_grid->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        m_selectedRuns.reset();
        summarise();
        Q_EMIT displayChanged();
    });
    connect(m_grid->verticalScrollBar(), &QScrollBar::valueChanged, this, &View::displayChanged);
    connect(m_grid->verticalScrollBar(), &QScrollBar::rangeChanged, this, &View::displayChanged);
    connect(m_bar->size, &QSlider::valueChanged, this, &View::displayChanged);
    connect(m_grid->selectionModel(), &QItemSelectionModel::currentChanged, this, &GalleryView::showDetail);
    connect(m_detail, &SampleDetail::readout, this, &View::readout);
}

bool GalleryView::accepts(const ArrayRef& shown) const {
    // The rows of one picture are not samples.
    return !shown.items && holdsImages(*shown.array) && shown.array->shape[0] <= mostGallerySamples;
}

int GalleryView::suitability(const ArrayRef& shown, const Slice& slice) const {
    // Whoever asks for a slice does not want a view that ignores it.
    const SliceState first(*shown.array);
    // Planes along time or depth are not samples.
    const bool isStack =
        std::ranges::count(first.kinds(), AxisKind::Y) > 0 && first.kinds()[0] == AxisKind::Other;
    const bool isPlain = shown.array->pictures() || (isNamedAsImages(*shown.array) && !isStack);
    return isPlain && slice == first.slice() ? 20 : -1;
}

void GalleryView::present(const ArrayRef& shown, const SliceState&) {
    const std::optional<Finding> expected = std::exchange(m_expected, std::nullopt);
    if (!expected && shown.grewFrom(m_shown) && (m_content.dataset || m_loading.isRunning())) {
        const bool isNew = std::exchange(m_shown, shown).array != shown.array;
        if (m_state.choice.madeFor)
            m_state.choice.madeFor->second = shown.array->shape;
        // A reading under way is left to finish: were each growth to cancel it, none might.
        m_isOutgrown = m_isOutgrown || (isNew && m_loading.isRunning());
        if (isNew && !m_isOutgrown)
            load();
        return;
    }
    const bool isAlike = m_shown.array && !m_shown.array->pictures() == !shown.array->pictures();
    const double zoom = isAlike ? m_state.zoom : 1;
    clear();
    m_shown = shown;
    State next = keptFor(shown, zoom);
    if (expected && expected->location == shown.location && expected->images == shown.array->name) {
        dropSamples(next.choice);
        next.choice.onlyClass.reset();
        next.choice.only = expected->samples;
        next.choice.madeFor = std::pair(shown.array->dtype, shown.array->shape);
        next = {next.choice, 0, expected->title, shown.source, next.zoom, shown.source};
    }
    start(std::move(next));
}

GalleryView::State GalleryView::keptFor(const ArrayRef& shown, double zoom) {
    const Array& array = *shown.array;
    std::map<ImagesKey, State>& kept = m_kept[shown.location];
    const auto otherShape = std::ranges::find_if(kept, [&](const auto& each) {
        const auto& madeFor = each.second.choice.madeFor;
        return std::get<0>(each.first) == array.name && each.first != keyOf(array) && madeFor &&
               madeFor->second[0] == array.shape[0] && each.second.shownIn.lock() == shown.source;
    });
    const std::pair form(array.dtype, array.shape);
    if (otherShape != kept.end()) {
        State moved = std::move(kept.extract(otherShape).mapped());
        moved.choice.madeFor = form;
        kept.insert_or_assign(keyOf(array), std::move(moved));
    }
    State& state =
        kept.try_emplace(keyOf(array), State{.choice = {.madeFor = form}, .zoom = zoom}).first->second;
    state.shownIn = shown.source;
    return state;
}

void GalleryView::clear() {
    if (m_shown.array && m_sources.find(m_shown.location))
        m_kept[m_shown.location][keyOf(*m_shown.array)] = state();
    m_shown = {};
    m_marked.reset();
    start({});
}

bool GalleryView::isBusy() const {
    return m_awaitsLabels || m_loading.isRunning() || m_grid->isBusy();
}

bool GalleryView::hasWorkQueued() const {
    return m_grid->isBusy();
}

DisplaySettings GalleryView::display() const {
    State now = state();
    return {.zoom = Zoom{now.zoom, now.scrolled}, .samples = std::move(now.choice)};
}

void GalleryView::setDisplay(const DisplaySettings& settings) {
    if (!m_shown.array || settings == DisplaySettings())
        return;
    if (const auto madeFor = settings.samples ? settings.samples->madeFor : std::nullopt;
        madeFor && keyOf({m_shown.array->name, madeFor->first, madeFor->second}) != keyOf(*m_shown.array))
        return;
    State next = state();
    if (settings.samples) {
        if (settings.samples->only != next.choice.only)
            next.finding.clear();
        next.choice = *settings.samples;
    }
    if (settings.colours)
        next.choice.limits = settings.colours->lockedRange;
    if (settings.zoom) {
        next.zoom = std::clamp(settings.zoom->factor, 0.0, 100.0);
        next.scrolled = settings.zoom->row;
    }
    if (std::optional<LabelChoice>& labels = next.choice.labels; labels && !labels->location.isEmpty()) {
        if (labels->location == m_shown.location)
            labels->location = {};
        else if (!m_sources.find(labels->location) && next.choice.madeFor)
            chooseLabels(next.choice, std::nullopt);
        else if (!m_sources.find(labels->location))
            m_sources.open(labels->location);
    }
    start(std::move(next));
}

std::optional<ChosenSamples> GalleryView::chosenSamples() const {
    SampleSet set = samples(true);
    if (!set.dataset)
        fail(ErrorKind::Usage, "the gallery has no samples yet");
    if (set.samples.empty())
        set = samples(false);
    auto [split, indices] = set.inOneSplit();
    return ChosenSamples{split.images, std::move(indices)};
}

std::optional<ItemName> GalleryView::currentItem() const {
    const SampleModel& model = m_grid->samples();
    if (model.rowCount() == 0)
        return std::nullopt;
    const SampleRef& sample = model.samples()[std::max(0, m_grid->currentIndex().row())];
    const Array& images = *model.dataset()->splits[sample.split].images;
    return images.pictures() ? std::optional(ItemName{images.name, sample.index}) : std::nullopt;
}

void GalleryView::markCell(const CellRect& cell) {
    m_marked = cell.row;
    if (m_content.dataset)
        m_grid->reveal({m_grid->samples().dataset() == m_content.allSplits ? m_content.ownSplit : 0,
                        *std::exchange(m_marked, std::nullopt)});
}

void GalleryView::expect(const Location& location, const SampleSet& set) {
    m_expected = Finding{location, set.dataset->splits[set.samples.front().split].images->name,
                         runsOf(set.samples, *set.dataset), set.title};
}

void GalleryView::offer(QAction* action) {
    m_bar->offer(action);
}

PairRequest GalleryView::requestFor(const ArrayRef& shown) const {
    PairRequest request{shown};
    const auto note = [&](const ImagesKey& key, const std::optional<LabelChoice>& labels) {
        request.labels.erase(key);
        if (!labels)
            return;
        const OpenSource* open = m_sources.find(labels->location);
        Result<SourcePtr> source = open ? open->source : shown.source;
        if (open && !open->source)
            source = open->error.value_or(Error(ErrorKind::Usage, "its source has not opened yet"));
        request.labels.emplace(key, ChosenLabels{source, labels->array});
    };
    if (const auto kept = m_kept.find(shown.location); kept != m_kept.end()) {
        for (const auto& [key, each] : kept->second)
            note(key, each.choice.labels);
    }
    if (m_shown.array && m_shown.location == shown.location)
        note(keyOf(*m_shown.array), m_state.choice.labels);
    return request;
}

std::optional<Limits> GalleryView::limitsFor(const Location& location, const Array& images) const {
    if (m_shown.location == location)
        return m_grid->samples().scales().limitsFor(images);
    const auto kept = m_kept.find(location);
    return kept != m_kept.end() && kept->second.contains(keyOf(images))
               ? kept->second.at(keyOf(images)).choice.limits
               : std::nullopt;
}

SampleSet GalleryView::samples(bool onlySelected) const {
    return {m_grid->samples().dataset(),
            onlySelected ? m_grid->selectedSamples() : m_grid->samples().samples()};
}

GalleryView::State GalleryView::state() const {
    State now = m_state;
    const SampleModel& model = m_grid->samples();
    if (!model.dataset())
        return now;
    now.scrolled = m_grid->scrolled();
    now.choice.limits = model.scales().limits();
    now.choice.selectsAll = model.rowCount() > 1 && m_grid->selectedCount() == model.rowCount();
    if (!m_selectedRuns) {
        std::vector<SampleRef> selected =
            now.choice.selectsAll ? std::vector<SampleRef>() : m_grid->selectedSamples();
        std::ranges::sort(selected);
        m_selectedRuns = runsOf(selected, *model.dataset());
    }
    now.choice.selected = *m_selectedRuns;
    now.choice.enlarged.reset();
    if (const int row = m_grid->currentIndex().row(); row >= (m_classes->chosen() ? 0 : 1))
        now.choice.enlarged = runsOf({model.samples()[row]}, *model.dataset()).front();
    return now;
}

void GalleryView::start(State state) {
    m_loading.cancel();
    m_awaitsLabels = m_isOutgrown = false;
    m_state = std::move(state);
    adopt({});
    if (!m_shown.array)
        return;
    if (auto& madeFor = m_state.choice.madeFor) {
        // Samples keep their indices while more are added, but not when some are taken out.
        if (madeFor->second[0] > m_shown.array->shape[0])
            dropSamples(m_state.choice);
        madeFor->second = m_shown.array->shape;
    }
    load();
}

void GalleryView::refill(const std::function<void(SampleChoice&)>& change) {
    // Qt is slow with a selection in very many pieces, and nobody has picked so many by hand.
    constexpr int64_t mostCarried = 10'000;
    if (!m_content.dataset)
        return;
    m_state = state();
    SampleChoice& choice = m_state.choice;
    if (choice.selectsAll || m_grid->selectedCount() > mostCarried || !choice.only.empty())
        dropSamples(choice);
    choice.enlarged.reset();
    m_state.scrolled = 0;
    change(choice);
    fill();
}

void GalleryView::sourceSettled(const Location& location) {
    if (!m_shown.array || location == m_shown.location)
        return;
    // A source that opens later may hold the labels.
    if (hasLabelsAt(m_state.choice, location) || !m_content.dataset || !m_content.dataset->splits[0].labels)
        load();
}

void GalleryView::sourceClosed(const Location& location) {
    m_kept.erase(location);
    for (auto& [at, arrays] : m_kept) {
        for (auto& [key, kept] : arrays) {
            if (hasLabelsAt(kept.choice, location))
                chooseLabels(kept.choice, std::nullopt);
        }
    }
    if (std::ranges::count(m_content.labelChoices, location, &LabelChoice::location) > 0 ||
        hasLabelsAt(m_state.choice, location)) {
        State next = state();
        if (hasLabelsAt(next.choice, location))
            chooseLabels(next.choice, std::nullopt);
        start(std::move(next));
    }
}

void GalleryView::load() {
    const SampleChoice& choice = m_state.choice;
    const OpenSource* labelSource = choice.labels ? m_sources.find(choice.labels->location) : nullptr;
    m_awaitsLabels = labelSource && labelSource->isOpening();
    if (m_awaitsLabels)
        return m_loading.cancel();
    GalleryRequest request{.pairs = requestFor(m_shown),
                           .labels = choice.labels,
                           .needsAllSplits = std::ranges::any_of(
                               choice.only, [](const SampleRun& run) { return !run.split.empty(); }),
                           .pictureSide = m_content.pictureSide};
    for (const OpenSource& open : m_sources.all()) {
        if (open.source && open.location != m_shown.location && !open.source->traits().isLive)
            request.others.push_back({open.location, open.title(), open.source});
    }
    m_loading.start(
        {Priority::OnScreen, tr("Reading labels")}, [request](Job& job) { return request.read(job); },
        [this](Result<GalleryContent> content) {
            if (!content) {
                Q_EMIT failed(content.error());
                return;
            }
            m_state = state();
            if (m_grid->samples().hasOnlyPictures() && !m_content.allSplits && !content->allSplits)
                extend(std::move(*content));
            else
                adopt(std::move(*content));
            if (std::exchange(m_isOutgrown, false))
                load();
        });
}

void GalleryView::adopt(GalleryContent content) {
    m_content = std::move(content);
    if (m_content.dataset) {
        const QSignalBlocker blocker(m_bar->size);
        m_bar->size->setValue(qRound(m_state.zoom * suitedSize()));
        m_grid->setThumbnailSize(m_bar->size->value());
    }
    offerLabelChoices();
    fill();
}

void GalleryView::offerLabelChoices() {
    const DatasetPtr& dataset = m_content.dataset;
    QStringList offered;
    for (int place = 0; place < m_bar->labels->count(); ++place)
        offered << m_bar->labels->itemText(place);
    if (offered != m_content.labelNames) {
        m_bar->labels->clear();
        m_bar->labels->addItems(m_content.labelNames);
    }
    m_bar->labels->setCurrentIndex(m_content.labelsInUse);
    m_detail->setNormaliser([dataset, pairs = m_content.pairs](Job& job) {
        return defaultNormalisation(dataset->splits[0], pairs, job).values;
    });
    m_classes->setDataset(dataset);
    m_classes->setVisible(!dataset || !dataset->classes.empty());
}

void GalleryView::extend(GalleryContent content) {
    // A class that has turned up may have given the others new numbers.
    if (const std::optional<int32_t> chosen = m_classes->chosen()) {
        const std::vector<SampleClass>& classes = content.dataset->classes;
        const auto same =
            std::ranges::find(classes, m_content.dataset->classes[*chosen].name, &SampleClass::name);
        if (same != classes.end())
            m_state.choice.onlyClass = same->label;
    }
    if (!m_content.pictureSide && content.pictureSide)
        return adopt(std::move(content));
    const int classesScrolled = m_classes->verticalScrollBar()->value();
    m_content = std::move(content);
    offerLabelChoices();
    fill(true);
    m_classes->doItemsLayout();
    m_classes->verticalScrollBar()->setValue(classesScrolled);
}

int GalleryView::suitedSize() const {
    return m_content.pictureSide ? SampleGrid::sizeFor(*m_content.pictureSide) : SampleGrid::usualSize;
}

void GalleryView::fill(bool hasGrown) {
    SampleChoice& choice = m_state.choice;
    const DatasetPtr& dataset = m_content.dataset;
    SampleModel& model = m_grid->samples();
    std::optional<Error> problem = m_content.labelProblem;
    const auto apply = [&](const auto& step) {
        if (const Result<Done> outcome = dataset ? attempt(step) : Done(); !outcome && !problem)
            problem = outcome.error();
    };
    std::vector<SampleRef> samples;
    apply([&] { applyClass(); });
    apply([&] { samples = namedSamples(); });
    const std::optional<int32_t> chosen = m_classes->chosen();
    SampleList order = allSamples(dataset && choice.only.empty() ? dataset->splits[0].count() : 0);
    if (chosen)
        std::erase_if(order, [&](int64_t sample) { return dataset->splits[0].classOf[sample] != *chosen; });
    if (choice.shuffleSeed)
        shuffleSamples(order, *choice.shuffleSeed);
    for (const int64_t sample : order)
        samples.push_back({0, sample});

    bool keepsRows = false;
    if (hasGrown)
        keepsRows = model.grow(dataset, std::move(samples));
    else if (!choice.only.empty() && m_content.allSplits)
        model.setSamples(m_content.allSplits, std::move(samples), m_content.ownSplit);
    else
        model.setSamples(dataset, std::move(samples));
    if (!keepsRows) {
        model.scales().setLimits(choice.limits);
        if (!chosen)
            m_grid->selectionModel()->setCurrentIndex(model.index(0), QItemSelectionModel::NoUpdate);
        apply([&] { applySelection(); });
        m_grid->setScrolled(m_state.scrolled);
    }
    m_selectedRuns.reset(); // It is no longer all that are selected.
    if (dataset && m_marked)
        markCell({*m_marked, 0, 1, 1});

    const QSignalBlocker blocker(m_bar->shuffle);
    m_bar->shuffle->setChecked(choice.shuffleSeed.has_value());
    m_bar->shuffle->setEnabled(dataset && choice.only.empty());
    m_bar->showAll->setVisible(dataset && (!choice.only.empty() || chosen));
    m_bar->problem->setText(problem ? sentenceOf(*problem) : QString());
    m_bar->problem->setVisible(problem.has_value());
    showDetail();
    summarise();
    if (dataset && !choice.madeFor) {
        choice.madeFor = std::pair(m_shown.array->dtype, m_shown.array->shape);
        Q_EMIT displayChanged();
        if (problem && (choice.labels || choice.onlyClass || !m_content.labelProblem))
            Q_EMIT failed(*problem);
    }
}

void GalleryView::applyClass() {
    std::optional<std::string>& wanted = m_state.choice.onlyClass;
    m_classes->choose(std::nullopt);
    // The class stays chosen while the labels are unreadable, as they may only be half written.
    if (!wanted || m_content.labelProblem)
        return;
    const std::vector<SampleClass>& classes = m_content.dataset->classes;
    auto found = std::ranges::find(classes, *wanted, &SampleClass::label);
    if (found == classes.end())
        found = std::ranges::find(classes, *wanted, &SampleClass::name);
    if (found == classes.end())
        fail(ErrorKind::Usage, "no sample has the class {}", inQuotes(*std::exchange(wanted, std::nullopt)));
    wanted = found->label;
    m_classes->choose(static_cast<int32_t>(found - classes.begin()));
}

std::vector<SampleRef> GalleryView::namedSamples() {
    std::vector<SampleRun> runs = std::exchange(m_state.choice.only, {});
    std::vector<SampleRef> samples =
        samplesOf(runs, m_content.allSplits ? *m_content.allSplits : *m_content.dataset, m_content.ownSplit);
    m_state.choice.only = std::move(runs);
    return samples;
}

void GalleryView::applySelection() {
    const SampleChoice& choice = m_state.choice;
    const SampleModel& model = m_grid->samples();
    const size_t own = model.dataset() == m_content.allSplits ? m_content.ownSplit : 0;
    const std::vector<SampleRef> selected = samplesOf(choice.selected, *model.dataset(), own);
    choice.selectsAll ? m_grid->selectAll() : m_grid->selectSamples(selected);
    if (choice.enlarged)
        m_grid->setCurrentSample(samplesOf({*choice.enlarged}, *model.dataset(), own).front());
}

void GalleryView::showDetail() {
    const SampleModel& model = m_grid->samples();
    const DatasetPtr& dataset = m_content.dataset;
    const auto scale = dataset ? model.scales().of(dataset->splits[0].images) : std::nullopt;
    m_classes->setScale(scale);
    const QModelIndex current = m_grid->currentIndex();
    const std::optional<int32_t> chosen = m_classes->chosen();
    if (const Block* means = m_classes->means(); chosen && means && scale && !current.isValid())
        m_detail->showSample({arrayOf("means", *means), *chosen, *dataset->splits[0].uprightLayout(), *scale},
                             tr("Mean of class %1").arg(shownText(dataset->classes[*chosen].caption())));
    else
        m_detail->showSample(model, current.isValid() ? current : model.index(0));
    Q_EMIT displayChanged();
}

void GalleryView::summarise() {
    const DatasetPtr& dataset = m_content.dataset;
    QStringList parts;
    if (dataset && !m_state.choice.only.empty())
        parts << (!m_state.finding.isEmpty() && m_state.foundIn.lock() == m_shown.source
                      ? m_state.finding
                      : tr("Chosen samples"));
    else if (dataset && dataset->splits[0].known)
        parts << shownText(dataset->splits[0].known->title);
    if (dataset)
        parts << shownText(formatCount(m_grid->samples().rowCount(), "sample")) +
                     (m_shown.source && m_shown.source->traits().isListedLazily ? tr(" so far") : QString());
    if (const int64_t selected = m_grid->selectedCount(); selected > 0)
        parts << tr("%1 selected").arg(shownText(formatCount(selected)));
    m_bar->summary->setText(parts.join(u" · "));
}

void GalleryView::goToTyped() {
    if (!m_content.dataset)
        return;
    const int64_t count = m_content.dataset->splits[0].count();
    bool isNumber = false;
    const int64_t typed = m_bar->goTo->text().remove(u',').toLongLong(&isNumber);
    if (!isNumber || typed < -count || typed >= count) {
        Q_EMIT readout(tr("The index must be from 0 to %1").arg(count - 1));
        return;
    }
    const SampleRef wanted{0, typed < 0 ? typed + count : typed};
    if (!m_state.choice.only.empty() || std::ranges::count(m_grid->samples().samples(), wanted) == 0)
        m_bar->showAll->click();
    m_grid->setCurrentSample(wanted);
    m_grid->selectSamples({wanted});
    m_grid->scrollTo(m_grid->currentIndex(), QAbstractItemView::PositionAtCenter);
    m_grid->setFocus();
}

} // namespace tg::ui
