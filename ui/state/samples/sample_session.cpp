#include "ui/state/samples/sample_session.h"

#include "core/analysis/neighbours/vectors.h"
#include "core/engine/pictures.h"
#include "ui/state/samples/sample_runs.h"

namespace tg::ui {
namespace {

void dropSamples(SampleChoice& choice) {
    choice.rows.only = choice.selected = {};
    choice.finding = nullptr;
    choice.selectsAll = false;
    choice.enlarged.reset();
}

bool namesSamples(const SampleChoice& choice) {
    return !choice.rows.only.empty() || !choice.selected.empty() || choice.enlarged;
}

ArrayPtr pathsOf(const ArrayRef& anchor) {
    return anchor.array && anchor.array->pictures() ? anchor.array->pictures()->paths : nullptr;
}

bool needsAllSplits(const SampleChoice& choice) {
    return std::ranges::any_of(choice.rows.only.all(),
                               [](const SampleRun& run) { return !run.split.empty(); });
}

bool drawsOn(const SampleChoice& choice, const Location& location) {
    return (choice.labels && choice.labels->location == location) ||
           std::ranges::count(choice.joins, location, &JoinChoice::location) > 0;
}

/// Those that it draws on, besides that of the samples.
std::vector<Location> sourcesOf(const SampleChoice& choice) {
    std::vector<Location> needed;
    std::ranges::transform(choice.joins, std::back_inserter(needed), &JoinChoice::location);
    if (choice.labels && !choice.labels->location.isEmpty())
        needed.push_back(choice.labels->location);
    return needed;
}

/// What needed its columns goes with a source.
void forgetSource(SampleChoice& choice, const Location& location) {
    if (choice.labels && choice.labels->location == location) {
        choice.labels.reset();
        choice.rows.classes.clear();
    }
    if (std::erase_if(choice.joins, [&](const JoinChoice& join) { return join.location == location; }) == 0)
        return;
    choice.predictions.reset();
    choice.captions.reset();
    choice.map = {};
    choice.rows = {
        .only = choice.rows.only, .classes = choice.rows.classes, .hidesExcluded = choice.rows.hidesExcluded};
}

/// By their labels in `now`. A class that turns up while a folder is listed may give the others new numbers.
std::vector<std::string> followClasses(std::vector<std::string> chosen, const Dataset* before,
                                       const Dataset& now) {
    for (std::string& each : chosen) {
        const std::vector<SampleClass>& known = (before ? *before : now).classes;
        auto own = std::ranges::find(known, each, &SampleClass::label);
        own = own != known.end() ? own : std::ranges::find(known, each, &SampleClass::name);
        if (own == known.end())
            continue;
        const auto same = before ? std::ranges::find(now.classes, own->name, &SampleClass::name) : own;
        each = same != now.classes.end() ? same->label : each;
    }
    return chosen;
}

/// One sample in the Image view. The array keeps its shape, unless its images are flattened.
ShowAs imageAt(const Array& images, const ImageLayout& layout, int64_t index) {
    const Shape shape =
        images.shape.size() > 2 ? images.shape : Shape{images.shape[0], layout.height, layout.width};
    ShowAs flags{.array = images.name, .slice = QString::number(index), .view = "image", .shape = shape};
    flags.axes.resize(shape.size());
    std::vector<std::tuple<AxisRole, int64_t, int64_t>> unplaced{
        {AxisRole::Rows, layout.height, layout.rowStride},
        {AxisRole::Columns, layout.width, layout.columnStride}};
    if (layout.channels > 1)
        unplaced.emplace_back(AxisRole::Channels, layout.channels, layout.channelStride);
    int64_t stride = layout.values();
    for (size_t axis = 1; axis < shape.size(); ++axis) {
        stride /= shape[axis];
        const auto own = std::ranges::find_if(unplaced, [&](const auto& each) {
            return std::get<1>(each) == shape[axis] && (shape[axis] == 1 || std::get<2>(each) == stride);
        });
        *flags.slice += own != unplaced.end() ? ", :" : ", 0";
        if (own != unplaced.end()) {
            flags.axes[axis].role = std::get<0>(*own);
            unplaced.erase(own);
        }
    }
    return flags;
}

} // namespace

SampleSession::SampleSession(JobRunner& jobs, OpenSources& sources, Navigator& navigator)
    : m_sources(sources), m_navigator(navigator), m_loading(jobs) {
    connect(&sources, &OpenSources::settled, this, &SampleSession::sourceSettled);
    connect(&sources, &OpenSources::closed, this, &SampleSession::sourceClosed);
}

bool SampleSession::accepts(const ArrayRef& shown) {
    const Array& array = *shown.array;
    // The rows of one picture are not samples.
    return !shown.items && !array.shape.empty() && array.shape[0] <= mostSamples &&
           (array.table() ? array.shape.size() == 2 : holdsImages(array) || Vectors::suits(array));
}

bool SampleSession::isDataset(const ArrayRef& shown) {
    const Array& array = *shown.array;
    return accepts(shown) &&
           (array.table() || array.pictures() || (holdsImages(array) && isNamedAsImages(array)));
}

const SampleTable::Column* SampleSession::columnFor(const ArrayRef& shown) const {
    if (!m_content || !shown.array)
        return nullptr;
    std::set<std::string> ours;
    std::set<std::string> joined;
    for (const SampleContent::Join& join : m_content->joins) {
        if (join.report)
            (join.choice.location == shown.location ? ours : joined)
                .insert(join.report->added.begin(), join.report->added.end());
    }
    for (const SampleTable::Column& column : m_content->table.columns) {
        const bool isFromThere =
            shown.source == m_anchor.source ? !joined.contains(column.name) : ours.contains(column.name);
        if (isFromThere && keyOf(*column.values) == keyOf(*shown.array))
            return &column;
    }
    return nullptr;
}

ArrayRef SampleSession::anchorFor(const ArrayRef& shown) const {
    if (plainlyHoldsImages(*shown.array))
        return shown;
    if (const Table* table = shown.array->table();
        table && shown.source && !shown.source->traits().hasRowGroups) {
        for (const Table::Column& column : table->columns) {
            if (column.values->pictures() && !column.values->pictures()->areMasks)
                return {shown.location, shown.source, column.values};
        }
    }
    return shown.array == m_shown.array || columnFor(shown) ? m_anchor : shown;
}

bool SampleSession::hasImages() const {
    return m_anchor.array && (m_wantsImages || plainlyHoldsImages(*m_anchor.array));
}

std::optional<Error> SampleSession::problem() const {
    if (!m_content)
        return std::nullopt;
    for (const SampleContent::Join& join : m_content->joins) {
        if (!join.report)
            return join.report.error().within(join.title.toStdString());
    }
    for (const auto* each : {&m_content->labelProblem, &m_rows->problem, &m_content->predictionProblem}) {
        if (*each)
            return *each;
    }
    std::vector<std::string> named = m_choice.captions.value_or(std::vector<std::string>());
    for (const auto& name : {m_choice.map.embedding, m_choice.map.colourBy}) {
        if (name && !name->empty())
            named.push_back(*name);
    }
    for (const std::string& name : isBusy() ? std::vector<std::string>() : named) {
        if (const auto column = attempt([&] { m_content->table.require(name); }); !column)
            return column.error();
    }
    return m_selectionProblem;
}

const Finding* SampleSession::finding() const {
    const Finding* found = m_choice.finding.get();
    return found && !m_choice.rows.only.empty() && found->foundIn.lock() == m_anchor.source ? found : nullptr;
}

std::optional<SampleRef> SampleSession::subject() const {
    if (!m_isActive || m_rows->samples.empty())
        return std::nullopt;
    return m_current.value_or(m_selected.empty() ? m_rows->samples.front() : m_selected.front());
}

std::vector<SampleRef> SampleSession::targets() const {
    return m_selected.empty() && m_current ? std::vector{*m_current} : m_selected;
}

void SampleSession::follow(const ViewUpdate& update) {
    const ViewState& state = m_navigator.state();
    const bool wasActive =
        std::exchange(m_isActive, state.isDrawable() && state.view()->traits().isOfSamples);
    if (!wasActive && !opened())
        m_left.reset();
    if (!m_isActive) {
        m_loading.cancel();
        m_awaitsSource = false;
        if (wasActive)
            Q_EMIT activeChanged();
        return;
    }
    const ArrayRef shown = state.reshapedArray();
    const bool isGallery = state.view()->traits().id == u"gallery";
    const bool isSame = wasActive && shown.array == m_shown.array;
    const ArrayRef anchor = isGallery && !isSame && holdsImages(*shown.array) ? shown : anchorFor(shown);
    const bool hasMoved = anchor.array != m_anchor.array;
    m_shown = shown;
    if (hasMoved)
        moveTo(anchor);
    const bool findsImages = isGallery && !hasImages() && holdsImages(*anchor.array);
    m_wantsImages |= findsImages;
    if (const SampleTable::Column* column =
            !isSame && anchor.array != shown.array ? columnFor(shown) : nullptr)
        m_choice.map.embedding = column->name;
    if (update.samples)
        takeChoice(*update.samples, update.restoresSamples);
    if (update.readsAgain || findsImages)
        outdate(Stale::Stored);
    if (!m_loading.isRunning() || update.samples || update.readsAgain || findsImages ||
        (hasMoved && !m_isOutgrown))
        load();
    record();
    Q_EMIT activeChanged();
    Q_EMIT choiceChanged();
}

void SampleSession::moveTo(const ArrayRef& anchor) {
    const bool hasGrown = anchor.array && anchor.grewFrom(m_anchor);
    const bool isAlike = anchor.continues(m_anchor) && keyOf(*anchor.array) == keyOf(*m_anchor.array);
    // A reading under way is left to finish: were each growth to cancel it, none might.
    m_isOutgrown = hasGrown && m_loading.isRunning();
    const ArrayPtr earlier = m_earlierPaths ? m_earlierPaths : pathsOf(m_anchor);
    const bool followsPaths = isAlike && !hasGrown && pathsOf(anchor) && namesSamples(m_choice);
    keep();
    m_earlierPaths = followsPaths || (hasGrown && m_earlierPaths) ? earlier : nullptr;
    m_anchor = anchor;
    m_wantsImages = m_wantsImages && isAlike;
    m_choice = anchor.array ? keptFor(anchor) : SampleChoice();
    m_stale = anchor.array ? Stale::Stored : Stale::Nothing;
    if (hasGrown)
        return;
    m_loading.cancel();
    m_stored = m_content = nullptr;
    m_rows = std::make_shared<const SampleRows>();
    m_isNewOrder = !isAlike;
    announceContent();
}

void SampleSession::keep() {
    if (m_anchor.array && m_sources.find(m_anchor.location))
        m_kept[m_anchor.location][keyOf(*m_anchor.array)] = {m_choice, m_anchor.source};
}

/// What was last set for the array, in this shape or in another that has the same samples.
SampleChoice SampleSession::keptFor(const ArrayRef& anchor) {
    const Array& array = *anchor.array;
    std::map<ImagesKey, Kept>& kept = m_kept[anchor.location];
    auto own = std::ranges::find_if(kept, [&](const auto& each) {
        const auto& madeFor = each.second.choice.madeFor;
        return std::get<0>(each.first) == array.name && each.first != keyOf(array) && madeFor &&
               madeFor->second[0] == array.shape[0] && each.second.shownIn.lock() == anchor.source;
    });
    own = own != kept.end() ? own : kept.find(keyOf(array));
    const bool isReloaded = own != kept.end() && own->second.shownIn.lock() != anchor.source;
    SampleChoice choice = own != kept.end() ? std::move(kept.extract(own).mapped().choice) : SampleChoice();
    if (auto expected = m_expected[anchor.location].extract(array.name)) {
        choice = std::move(expected.mapped());
        for (const Location& location : sourcesOf(choice)) {
            if (!m_sources.find(location))
                forgetSource(choice, location);
        }
    }
    // Samples keep their indices while more are appended. A file may be added anywhere.
    const int64_t count = choice.madeFor ? choice.madeFor->second[0] : array.shape[0];
    if (!m_earlierPaths &&
        (count > array.shape[0] || (count < array.shape[0] && isReloaded && pathsOf(anchor))))
        dropSamples(choice);
    choice.madeFor = std::pair(array.dtype, array.shape);
    return choice;
}

void SampleSession::takeChoice(SampleChoice choice, bool isFromHistory) {
    const Array& array = *m_anchor.array;
    if (const auto& madeFor = choice.madeFor) {
        if (keyOf({array.name, madeFor->first, madeFor->second}) != keyOf(array))
            return;
        if (madeFor->second[0] > array.shape[0])
            dropSamples(choice);
        choice.madeFor = std::pair(array.dtype, array.shape);
    }
    // Back returns to a filter, and does not undo a join.
    if (isFromHistory && choice.joins != m_choice.joins) {
        for (const JoinChoice& join : std::vector(choice.joins)) {
            if (std::ranges::count(m_choice.joins, join.location, &JoinChoice::location) == 0)
                forgetSource(choice, join.location);
        }
        choice.joins = m_choice.joins;
    }
    if (choice.labels && choice.labels->location == m_anchor.location)
        choice.labels->location = {};
    for (const Location& location : sourcesOf(choice)) {
        if (!m_sources.find(location))
            choice.madeFor ? forgetSource(choice, location) : m_sources.open(location);
    }
    setChoice(std::move(choice));
    outdate(Stale::Rows);
}

void SampleSession::setChoice(SampleChoice choice) {
    if (choice.labels != m_choice.labels || choice.joins != m_choice.joins ||
        needsAllSplits(choice) != needsAllSplits(m_choice))
        outdate(Stale::Stored);
    if (choice.predictions != m_choice.predictions)
        outdate(Stale::Predictions);
    if (choice.rows != m_choice.rows) {
        outdate(Stale::Rows);
        m_isNewOrder = true;
    }
    m_choice = std::move(choice);
}

void SampleSession::change(const std::function<void(SampleChoice&)>& edit) {
    if (!m_anchor.array)
        return;
    SampleChoice choice = m_choice;
    edit(choice);
    if (choice == m_choice)
        return;
    const bool hasOtherRows = choice.rows != m_choice.rows;
    const bool needsReading = hasOtherRows || choice.labels != m_choice.labels ||
                              choice.joins != m_choice.joins || choice.predictions != m_choice.predictions;
    if (hasOtherRows) {
        choice.enlarged.reset();
        // "All" must not come to mean samples that the user has never seen.
        choice.selectsAll = false;
    }
    if (choice.rows.only != m_choice.rows.only && choice.finding == m_choice.finding)
        choice.finding = nullptr;
    setChoice(std::move(choice));
    if (needsReading)
        load();
    record();
    Q_EMIT choiceChanged();
}

void SampleSession::select(std::vector<SampleRef> samples, const std::optional<SampleRef>& current) {
    if (!m_content)
        return;
    m_selectionProblem.reset();
    selectShown(std::move(samples), current ? std::vector{*current} : std::vector<SampleRef>());
    record();
    Q_EMIT selectionChanged();
}

void SampleSession::goTo(const SampleRef& current) {
    const bool isShown = m_content && (current.split == 0 ? m_rows->isShown[current.index]
                                                          : std::ranges::count(m_rows->samples, current) > 0);
    if (!isShown || std::exchange(m_current, current) == current)
        return;
    m_choice.enlarged = runsOf({current}, *m_content->dataset).all().front();
    record();
    Q_EMIT selectionChanged();
}

void SampleSession::applySelection() {
    m_selected.clear();
    m_current.reset();
    m_selectionProblem.reset();
    if (!m_content)
        return;
    const auto samplesIn = [&](std::span<const SampleRun> runs) {
        Result<std::vector<SampleRef>> samples =
            attempt([&] { return samplesOf(runs, *m_content->dataset); });
        // Otherwise they are of a split that is no longer on show.
        if (!samples && !m_choice.madeFor)
            m_selectionProblem = samples.error();
        return samples ? std::move(*samples) : std::vector<SampleRef>();
    };
    std::vector<SampleRef> samples =
        m_choice.selectsAll ? m_rows->samples : samplesIn(m_choice.selected.all());
    selectShown(std::move(samples),
                m_choice.enlarged ? samplesIn({&*m_choice.enlarged, 1}) : std::vector<SampleRef>());
}

void SampleSession::selectShown(std::vector<SampleRef> samples, std::vector<SampleRef> current) {
    const Dataset& dataset = *m_content->dataset;
    std::set<SampleRef> elsewhere;
    if (dataset.splits.size() > 1)
        std::ranges::copy_if(m_rows->samples, std::inserter(elsewhere, elsewhere.end()), &SampleRef::split);
    const auto isHidden = [&](const SampleRef& each) {
        return each.split == 0 ? each.index >= std::ssize(m_rows->isShown) || !m_rows->isShown[each.index]
                               : !elsewhere.contains(each);
    };
    std::erase_if(samples, isHidden);
    if (!std::ranges::is_sorted(samples))
        std::ranges::sort(samples);
    samples.erase(std::ranges::unique(samples).begin(), samples.end());
    m_selected = std::move(samples);
    m_choice.selectsAll = m_selected.size() > 1 && m_selected.size() == m_rows->samples.size();
    m_choice.selected = m_choice.selectsAll ? SampleRuns() : runsOf(m_selected, dataset);

    std::erase_if(current, isHidden);
    m_current = current.empty() ? std::nullopt : std::optional(current.front());
    m_choice.enlarged = m_current ? std::optional(runsOf({*m_current}, dataset).all().front()) : std::nullopt;
}

void SampleSession::showAll() {
    change([](SampleChoice& choice) { choice.rows = choice.rows.unfiltered(); });
}

void SampleSession::browse(const std::function<void(SampleChoice&)>& edit) {
    if (!m_anchor.array)
        return;
    SampleChoice choice = m_choice;
    choice.selected = {};
    choice.selectsAll = false;
    choice.enlarged.reset();
    edit(choice);
    if (choice.rows.only != m_choice.rows.only && choice.finding == m_choice.finding)
        choice.finding = nullptr;
    browse(m_anchor, std::move(choice));
}

void SampleSession::browse(const ArrayRef& anchor, SampleChoice choice) {
    const bool showsImages = anchor.array == m_anchor.array ? hasImages() : holdsImages(*anchor.array);
    const ArrayRef& shown = m_navigator.state().shown();
    ShowAs intent{.array = anchor.array->name,
                  .view = showsImages ? "gallery" : "samples",
                  .shape = anchor.array->shape,
                  .samples = std::move(choice)};
    if (shown.array && shown.source == anchor.source && shown.array->name == anchor.array->name)
        m_navigator.showArray(ArrayRef(shown), intent);
    else
        m_navigator.showSource(anchor.location, intent);
}

void SampleSession::showFinding(const Dataset& dataset, const std::vector<SampleRef>& samples,
                                Finding finding) {
    if (!m_anchor.array || samples.empty())
        return;
    // The split on show has its columns at hand.
    const auto isOwn = [&](const SampleRef& each) {
        return dataset.splits[each.split].images->name == m_anchor.array->name;
    };
    const auto own = std::ranges::find_if(samples, isOwn);
    const size_t split = (own != samples.end() ? *own : samples.front()).split;
    const ArrayRef anchor = own != samples.end()
                                ? m_anchor
                                : ArrayRef{m_anchor.location, m_anchor.source, dataset.splits[split].images};
    const auto kept = m_kept[anchor.location].find(keyOf(*anchor.array));
    SampleChoice choice = own != samples.end()                    ? m_choice
                          : kept != m_kept[anchor.location].end() ? kept->second.choice
                                                                  : SampleChoice();
    dropSamples(choice);
    choice.rows = {.only = runsOf(samples, dataset, split)};
    finding.foundIn = anchor.source;
    choice.finding = std::make_shared<const Finding>(std::move(finding));
    choice.madeFor = std::pair(anchor.array->dtype, anchor.array->shape);
    browse(anchor, std::move(choice));
}

void SampleSession::join(const ArrayRef& images, const JoinChoice& wanted) {
    const bool isOwn = images.continues(m_anchor);
    const auto kept = m_kept[images.location].find(keyOf(*images.array));
    SampleChoice choice = isOwn                                   ? m_choice
                          : kept != m_kept[images.location].end() ? kept->second.choice
                                                                  : SampleChoice();
    if (const auto same = std::ranges::find(choice.joins, wanted.location, &JoinChoice::location);
        same != choice.joins.end())
        *same = wanted;
    else
        choice.joins.push_back(wanted);
    choice.madeFor = std::pair(images.array->dtype, images.array->shape);
    if (isOwn && m_isActive)
        change([&](SampleChoice& own) { own = choice; });
    else
        browse(isOwn ? m_anchor : images, std::move(choice));
}

void SampleSession::leave(const Location& joined) {
    change([&](SampleChoice& choice) { forgetSource(choice, joined); });
}

void SampleSession::openImage(const SampleRef& sample) {
    if (!m_content || !hasImages())
        return;
    if (m_isActive)
        m_left = m_navigator.state().saved();
    const Split& split = m_content->dataset->splits[sample.split];
    if (split.images->pictures())
        m_navigator.showSource(m_anchor.location,
                               ShowAs{.array = ItemName{split.images->name, sample.index}.text()});
    else if (const std::optional<ImageLayout> layout = split.uprightLayout(); layout && layout->values() > 0)
        m_navigator.showSource(m_anchor.location, imageAt(*split.images, *layout, sample.index));
}

std::optional<SampleRef> SampleSession::opened() const {
    const ViewState& state = m_navigator.state();
    const ArrayRef& shown = state.shown();
    if (!m_left || m_isActive || !m_content || !shown.array || shown.source != m_anchor.source)
        return std::nullopt;
    for (SampleRef sample; const Split& split : m_content->dataset->splits) {
        const ArrayPtr whole = shown.items ? shown.items : state.reshapedArray().array;
        if (whole->name == split.images->name && !whole->shape.empty() &&
            whole->shape[0] == split.images->shape[0]) {
            const Range rows = shown.items         ? Range::only(shown.item)
                               : state.usesSlice() ? state.slicing().slice().box[0]
                                                   : Range::all(0);
            sample.index = rows.start;
            return rows.count == 1 ? std::optional(sample) : std::nullopt;
        }
        ++sample.split;
    }
    return std::nullopt;
}

void SampleSession::stepTo(const SampleRef& sample) {
    const ViewState& state = m_navigator.state();
    const std::optional<SampleRef> from = opened();
    const bool isNear = from && from->split == sample.split;
    if (const ArrayPtr& items = state.shown().items; isNear && items)
        m_navigator.showSource(m_anchor.location, StepToItem{ItemName{items->name, sample.index}.text()});
    else if (isNear && state.slicing().sliderRange(0) == Range::all(state.reshapedArray().array->shape[0]))
        m_navigator.adjust(SetPosition{0, sample.index});
    else
        openImage(sample);
}

void SampleSession::closeImage() {
    const std::optional<SampleRef> sample = opened();
    if (!sample)
        return;
    SavedView left = *m_left;
    SampleChoice& choice = left.samples.emplace(m_choice);
    if (std::ranges::count(m_rows->samples, *sample) > 0) {
        // A single selected sample would stay behind, and be what the next command acts on.
        const SampleRuns runs = runsOf({*sample}, *m_content->dataset);
        choice.enlarged = runs.all().front();
        if (m_selected.size() == 1)
            choice.selected = runs;
    }
    m_navigator.showSource(left.location, Restore{left});
}

std::map<std::string, SampleChoice> SampleSession::choicesIn(const Location& location) const {
    const auto expected = m_expected.find(location);
    auto choices = expected != m_expected.end() ? expected->second : std::map<std::string, SampleChoice>();
    if (const auto kept = m_kept.find(location); kept != m_kept.end()) {
        for (const auto& [key, each] : kept->second)
            choices[std::get<0>(key)] = each.choice;
    }
    if (m_anchor.array && m_anchor.location == location)
        choices[m_anchor.array->name] = m_choice;
    return choices;
}

void SampleSession::expect(const Location& location, const std::string& anchor, SampleChoice choice) {
    m_expected[location][anchor] = std::move(choice);
}

EditsPtr SampleSession::editsOf(const Location& location) const {
    const auto own = m_edits.find(location);
    return own != m_edits.end() ? own->second : nullptr;
}

void SampleSession::setEdits(const Location& location, const EditsPtr& edits) {
    const EditsPtr before = std::exchange(m_edits[location], edits);
    const auto isNone = [](const EditsPtr& each) { return !each || each->empty(); };
    if (location != m_anchor.location || (isNone(before) && isNone(edits)))
        return;
    outdate(Stale::Edits);
    load();
}

void SampleSession::record() {
    if (m_isActive)
        m_navigator.adjust(RecordSamples{m_choice});
}

PairRequest SampleSession::pairRequest(const ArrayRef& shown) const {
    PairRequest request{shown};
    const auto note = [&](const ImagesKey& key, const SampleChoice& choice) {
        request.labels.erase(key);
        if (!choice.labels)
            return;
        const OpenSource* open = m_sources.find(choice.labels->location);
        Result<SourcePtr> source = open ? open->source : shown.source;
        if (open && !open->source)
            source = open->error.value_or(Error(ErrorKind::Usage, "its source has not opened yet"));
        // Their rows may go by key, which only the samples' own table follows.
        if (std::ranges::count(choice.joins, choice.labels->location, &JoinChoice::location) > 0)
            source = Error(ErrorKind::Usage, "it is joined to samples that are not on show");
        request.labels.emplace(key, ChosenLabels{source, choice.labels->array});
    };
    if (const auto kept = m_kept.find(shown.location); kept != m_kept.end()) {
        for (const auto& [key, each] : kept->second)
            note(key, each.choice);
    }
    if (m_anchor.array && m_anchor.location == shown.location)
        note(keyOf(*m_anchor.array), m_choice);
    return request;
}

PairRequest SampleSession::requestFor(const ArrayRef& shown) const {
    PairRequest request = pairRequest(shown);
    const ArrayPtr labels = m_stored && m_stored->anchor.source == shown.source && m_stale != Stale::Stored
                                ? m_stored->own().labels
                                : nullptr;
    if (labels && !m_stored->joins.empty() && labels->shape[0] == m_anchor.array->shape[0])
        request.labels.insert_or_assign(keyOf(*m_anchor.array),
                                        ChosenLabels{shown.source, labels->name, labels});
    return request;
}

std::optional<Limits> SampleSession::limitsFor(const Location& location, const Array& images) const {
    // They hold for the other splits of that dtype too, which are drawn beside the first.
    if (m_anchor.array && m_anchor.location == location && m_isActive)
        return m_anchor.array->dtype == images.dtype ? m_choice.limits : std::nullopt;
    if (m_anchor.array && m_anchor.location == location && keyOf(*m_anchor.array) == keyOf(images))
        return m_choice.limits;
    const auto kept = m_kept.find(location);
    return kept != m_kept.end() && kept->second.contains(keyOf(images))
               ? kept->second.at(keyOf(images)).choice.limits
               : std::nullopt;
}

std::optional<ContentRequest> SampleSession::contentRequest() const {
    ContentRequest request{.pairs = pairRequest(m_anchor),
                           .labels = m_choice.labels,
                           .joins = m_choice.joins,
                           .needsAllSplits = needsAllSplits(m_choice),
                           .wantsImages = m_wantsImages,
                           .pictureSide = m_stored ? m_stored->pictureSide : std::nullopt};
    for (const OpenSource& open : m_sources.all()) {
        const bool isNeeded = drawsOn(m_choice, open.location);
        if (isNeeded && open.isOpening())
            return std::nullopt;
        if (isNeeded || (open.source && open.location != m_anchor.location && !open.source->traits().isLive))
            request.others.push_back(
                {open.location, open.title(),
                 open.source ? Result<SourcePtr>(open.source)
                             : open.error.value_or(Error(ErrorKind::Usage, "it has not opened"))});
    }
    return request;
}

void SampleSession::load() {
    if (!m_isActive || m_stale == Stale::Nothing)
        return;
    const std::optional<ContentRequest> request = m_stale == Stale::Stored ? contentRequest() : std::nullopt;
    m_isOutgrown = false;
    m_awaitsSource = m_stale == Stale::Stored && !request;
    if (m_awaitsSource)
        return m_loading.cancel();
    const auto work = [request, stale = m_stale, before = Loaded{m_stored, m_content}, choice = m_choice,
                       paths = m_earlierPaths, edits = editsOf(m_anchor.location)](Job& job) {
        Loaded now = before;
        if (request)
            now.stored = std::make_shared<const SampleContent>(request->read(job));
        if (!now.stored->dataset)
            return now;
        if (stale <= Stale::Edits)
            now.content = std::make_shared<const SampleContent>(
                withEditsAndPredictions(*now.stored, edits, choice.predictions,
                                        stale == Stale::Edits ? before.content.get() : nullptr, job));
        const bool hasGrown = before.content && before.content->anchor.array != now.content->anchor.array;
        if (paths) {
            now.moved = choice;
            if (!attempt([&] { followPaths(*now.moved, *paths, *pathsOf(now.content->anchor), job); }))
                dropSamples(*now.moved);
        }
        RowChoice rows = (now.moved ? *now.moved : choice).rows;
        rows.classes = now.classes = followClasses(
            rows.classes, hasGrown ? before.content->dataset.get() : nullptr, *now.content->dataset);
        now.rows = std::make_shared<const SampleRows>(rowsOf(*now.content, rows, job));
        return now;
    };
    m_loading.start(
        {Priority::OnScreen, m_stale < Stale::Edits ? tr("Reading labels") : tr("Choosing samples")}, work,
        [this](const Result<Loaded>& loaded) { adopt(loaded); });
}

void SampleSession::adopt(const Result<Loaded>& loaded) {
    if (!loaded)
        return m_navigator.adjust(RecordFailure{loaded.error()});
    if (!loaded->stored->dataset) {
        SampleChoice asked = m_choice;
        const ArrayRef described = std::exchange(m_anchor, {});
        moveTo(loaded->stored->anchor);
        if (!asked.madeFor)
            takeChoice(std::move(asked), false);
        if (!described.array->table() && !m_choice.map.embedding)
            m_choice.map.embedding = described.array->name;
        load();
        record();
        Q_EMIT activeChanged();
        Q_EMIT choiceChanged();
        return;
    }
    const bool hasOtherContent = m_content != loaded->content;
    // Whoever has just edited a sample out of sight goes on from there.
    if (m_current && m_current->split == 0 && !m_isNewOrder && !loaded->rows->isShown[m_current->index]) {
        const std::vector<SampleRef>& before = m_rows->samples;
        const auto next =
            std::find_if(std::ranges::find(before, *m_current), before.end(), [&](const SampleRef& each) {
                return each.split == 0 && loaded->rows->isShown[each.index];
            });
        m_choice.enlarged =
            next != before.end() ? std::optional(SampleRun{.first = next->index}) : std::nullopt;
    }
    if (loaded->moved) {
        m_choice.rows.only = loaded->moved->rows.only;
        m_choice.selected = loaded->moved->selected;
        m_choice.enlarged = loaded->moved->enlarged;
        m_earlierPaths = nullptr;
    }
    m_stored = loaded->stored;
    m_content = loaded->content;
    m_rows = loaded->rows;
    m_choice.rows.classes = loaded->classes;
    m_stale = m_isOutgrown ? Stale::Stored : Stale::Nothing;
    announceContent(hasOtherContent);
    // What flags ask for is an error unless it fits, but labels that were only guessed are not.
    const bool isFromFlags =
        !std::exchange(m_choice.madeFor, std::pair(m_anchor.array->dtype, m_anchor.array->shape));
    const std::optional<Error> fault = isFromFlags ? problem() : std::nullopt;
    record();
    Q_EMIT choiceChanged();
    if (fault && (fault != m_content->labelProblem || m_choice.labels || m_rows->problem))
        m_navigator.adjust(RecordFailure{*fault});
    if (m_isOutgrown)
        load();
}

void SampleSession::announceContent(bool hasChanged) {
    applySelection();
    if (hasChanged)
        Q_EMIT contentChanged();
    Q_EMIT rowsChanged(m_content ? std::exchange(m_isNewOrder, false) : m_isNewOrder);
    Q_EMIT selectionChanged();
}

void SampleSession::sourceSettled(const Location& location) {
    if (!m_anchor.array)
        return;
    if (location == m_anchor.location) {
        // If the anchor is on show, the navigator brings it up to date.
        if (!m_isActive)
            letGo();
        else if (m_shown.location != location)
            m_navigator.showSource(location,
                                   ShowArray{m_anchor.array->name, m_navigator.state().view()->traits().id});
    } else if (drawsOn(m_choice, location) || !m_content || !m_content->own().labels || !m_isActive) {
        // A source that opens later may hold the labels.
        outdate(Stale::Stored);
        load();
    }
}

void SampleSession::letGo() {
    m_shown = {};
    moveTo({});
    Q_EMIT activeChanged();
}

void SampleSession::sourceClosed(const Location& location) {
    m_kept.erase(location);
    m_expected.erase(location);
    m_edits.erase(location);
    for (auto& [at, sets] : m_kept) {
        for (auto& [key, kept] : sets)
            forgetSource(kept.choice, location);
    }
    if (location == m_shown.location)
        m_shown = {};
    if (location == m_anchor.location) {
        letGo();
        // What is on show may be a column of that set, and is now a set of its own.
        if (m_isActive)
            follow({.scope = ViewUpdate::Scope::Array});
        return;
    }
    const bool isInUse = drawsOn(m_choice, location);
    if (!isInUse &&
        !(m_content && std::ranges::count(m_content->labelChoices, location, &LabelChoice::location) > 0))
        return;
    leave(location);
    outdate(Stale::Stored);
    // The content holds that source's arrays, and so keeps its files open.
    if (isInUse) {
        m_stored = m_content = nullptr;
        m_rows = std::make_shared<const SampleRows>();
        announceContent();
    }
    load();
}

} // namespace tg::ui
