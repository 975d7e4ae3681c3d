#include "ui/state/samples/sample_content.h"

#include "core/engine/region.h"
#include "core/samples/coverage.h"
#include "core/samples/curation/applying.h"
#include "core/samples/curation/same_rows.h"
#include "core/samples/predictions/score_columns.h"
#include "core/samples/sample_picture.h"
#include "core/samples/samples.h"
#include "core/samples/table/roles.h"
#include "core/samples/tokens/token_names.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

using Column = SampleTable::Column;

/// A guess is not worth a download, or a cost that needs consent.
bool mayReadUnasked(const Array& column, const Location& location) {
    return location.scheme().empty() && !isRemote(column) && column.readWarning.empty();
}

class ContentReader {
public:
    ContentReader(const ContentRequest& request, Job& job)
        : m_request(request), m_anchor(request.pairs.shown), m_job(job),
          m_hasImages(request.wantsImages || plainlyHoldsImages(*m_anchor.array)) {}

    SampleContent read() {
        m_content.anchor = m_anchor;
        if (const ArrayPtr images = m_hasImages ? nullptr : imagesBeside())
            return {.anchor = {m_anchor.location, m_anchor.source, images}};
        findPair();
        m_content.table = sampleTableAround(*m_anchor.source, m_pair, m_job);
        if (const ArrayPtr tokens = tokenNames(*m_anchor.array, m_anchor.location, m_job);
            tokens && !m_content.table.find("token"))
            m_content.table.columns.insert(m_content.table.columns.begin(), {"token", tokens});
        m_ownColumns = m_content.table.columns.size();
        for (const JoinChoice& choice : m_request.joins)
            join(choice);
        findLabels();
        readLabels();
        offerLabels();
        m_content.storedColumns = m_content.table.columns.size();
        if (m_pair.images->pictures())
            m_content.pictureSide =
                m_request.pictureSide ? m_request.pictureSide : typicalPictureSide(*m_pair.images, m_job);
        const ArrayPtr stored = m_anchor.source->find(m_anchor.array->name, m_job);
        m_content.isEditable =
            !stored || (!stored->shape.empty() && stored->shape[0] == m_content.table.count);
        return std::move(m_content);
    }

private:
    ArrayPtr imagesBeside() const {
        for (const SamplePair& pair : findPairs(m_anchor.source, m_anchor.location, m_job)) {
            if (plainlyHoldsImages(*pair.images) && lieTogether(*pair.images, *m_anchor.array) &&
                !m_anchor.source->traits().hasRowGroups)
                return pair.images;
        }
        return nullptr;
    }

    void findPair() {
        const Array& anchor = *m_anchor.array;
        m_pair = {splitOfRows(anchor), m_anchor.array};
        m_content.pairs = {m_pair};
        if (anchor.table())
            return;
        PairRequest::Found found = m_request.pairs.find(m_job);
        if (found.pairs[found.current].images->name != anchor.name)
            return;
        m_pair = found.pairs[found.current];
        m_content.pairs = std::move(found.pairs);
    }

    const ContentRequest::OtherSource* otherAt(const Location& location) const {
        const auto other =
            std::ranges::find(m_request.others, location, &ContentRequest::OtherSource::location);
        return other != m_request.others.end() ? &*other : nullptr;
    }

    void join(const JoinChoice& choice) {
        const ContentRequest::OtherSource& other = *otherAt(choice.location);
        const auto add = [&] {
            return joinColumns(m_content.table, *other.source, choice.location, choice.key, m_job);
        };
        // So that "label" goes on meaning the samples' own.
        m_content.table.pair->labels = m_pair.labels;
        const auto keysOf = [](const SampleTable& table) {
            std::vector<std::string> names;
            for (const Column& column : table.columns) {
                if (mayBeKeys(*column.values))
                    names.push_back(column.name);
            }
            return names;
        };
        std::vector<std::string> ourKeys = keysOf(m_content.table);
        if (!m_content.table.find("index"))
            ourKeys.insert(ourKeys.begin(), "index");
        const auto findTheirs = [&] {
            return keysOf(joinableColumns(m_content.table, **other.source, choice.location, m_job));
        };
        const Result<std::vector<std::string>> theirKeys =
            other.source ? attempt(findTheirs) : other.source.error();
        m_content.joins.push_back({choice, other.title, other.source ? attempt(add) : other.source.error(),
                                   ourKeys, theirKeys ? *theirKeys : std::vector<std::string>()});
        m_job.checkCancelled();
    }

    /// Each column with the source that it is from.
    std::vector<std::pair<LabelChoice, ArrayPtr>> columnsBySource() const {
        std::vector<std::pair<LabelChoice, ArrayPtr>> all;
        for (const Column& column : std::span(m_content.table.columns).first(m_ownColumns))
            all.emplace_back(LabelChoice{{}, column.values->name}, column.values);
        for (const SampleContent::Join& each : m_content.joins) {
            for (const std::string& name : each.report ? each.report->added : std::vector<std::string>()) {
                const ArrayPtr& values = m_content.table.find(name)->values;
                all.emplace_back(LabelChoice{each.choice.location, values->name}, values);
            }
        }
        return all;
    }

    /// The rows of a joined source may go by key, so its labels are those of the table, and never its own.
    void findLabels() {
        const auto columns = columnsBySource();
        m_inUse =
            m_request.labels.value_or(m_pair.labels ? LabelChoice{{}, m_pair.labels->name} : LabelChoice());
        if (const Column* guess =
                !m_request.labels && !m_pair.labels ? guessLabels(m_content.table) : nullptr) {
            const LabelChoice& choice = std::ranges::find(columns, guess->values, [](const auto& each) {
                                            return each.second;
                                        })->first;
            m_isGuess = mayReadUnasked(*guess->values,
                                       choice.location.isEmpty() ? m_anchor.location : choice.location);
            m_inUse = m_isGuess ? choice : m_inUse;
        }
        const auto own = std::ranges::find(columns, m_inUse, [](const auto& each) { return each.first; });
        const bool isJoined =
            std::ranges::count(m_request.joins, m_inUse.location, &JoinChoice::location) > 0;
        if (own != columns.end())
            m_pair.labels = m_storedLabels = own->second;
        else if (m_inUse.array && (isJoined || !m_pair.labels))
            m_pair.labels = labelsOf(
                isJoined ? ChosenLabels{Error(ErrorKind::Usage, "it is not among the columns"), m_inUse.array}
                         : m_request.pairs.labels.at(keyOf(*m_anchor.array)),
                m_job);
    }

    /// Labels that cannot be used do not hide the samples.
    void readLabels() {
        constexpr size_t mostGuessedClasses = 2000;
        std::vector<SamplePair> pairs{m_pair};
        for (SamplePair& pair : m_content.pairs) {
            if (pair.images == m_pair.images)
                pair = m_pair;
            else if (m_request.needsAllSplits)
                pairs.push_back(pair);
        }
        std::vector<LeftOut> faults;
        Result<Dataset> dataset = m_hasImages ? loadUsable(pairs, faults, m_job)
                                              : attempt([&] { return loadClasses({m_pair}, m_job); });
        m_job.checkCancelled();
        if (dataset && dataset->splits.front().images != m_pair.images)
            throw faults.front().placed();
        if (!dataset || (m_pair.labels && !dataset->splits.front().labels))
            m_content.labelProblem = dataset ? faults.front().reason : dataset.error();
        if (m_isGuess && (m_content.labelProblem || dataset->classes.size() > mostGuessedClasses)) {
            m_content.labelProblem.reset();
            m_isGuess = false;
            m_inUse = {};
            m_pair.labels = nullptr;
            return readLabels();
        }
        m_content.dataset = std::make_shared<const Dataset>(
            dataset ? std::move(*dataset) : loadClasses({{m_pair.split, m_pair.images}}, m_job));
        m_content.table.pair->labels = nullptr;
        if (m_content.own().labels)
            m_content.table.setLabels(m_content.own(), m_content.dataset->classes, m_storedLabels);
    }

    void offerLabels() {
        const auto offer = [&](const LabelChoice& choice) {
            const ContentRequest::OtherSource* other = otherAt(choice.location);
            if (std::ranges::count(m_content.labelChoices, choice) > 0)
                return;
            m_content.labelChoices.push_back(choice);
            m_content.labelNames << (!choice.array ? QObject::tr("None")
                                     : other       ? other->title + ": " + shownText(*choice.array)
                                                   : shownText(*choice.array));
        };
        const auto offerAllOf = [&](const Location& location, const Source& source) {
            // Another source's fault is told where that source is shown.
            const auto candidates = attempt([&] { return labelCandidates(source, *m_pair.images, m_job); });
            for (const ArrayPtr& array : candidates ? *candidates : std::vector<ArrayPtr>())
                offer({location, array->name});
        };
        offer({});
        if (!m_anchor.array->table())
            offerAllOf({}, *m_anchor.source);
        constexpr size_t mostOffered = 2000;
        for (const auto& [choice, values] : columnsBySource()) {
            if (values != m_pair.images && mayBeLabels(*values) &&
                m_content.labelChoices.size() < mostOffered)
                offer(choice);
        }
        for (const ContentRequest::OtherSource& other : m_request.others) {
            if (other.source &&
                std::ranges::count(m_request.joins, other.location, &JoinChoice::location) == 0)
                offerAllOf(other.location, **other.source);
        }
        offer(m_inUse);
        m_content.labelsInUse = static_cast<int>(std::ranges::find(m_content.labelChoices, m_inUse) -
                                                 m_content.labelChoices.begin());
    }

    const ContentRequest& m_request;
    const ArrayRef& m_anchor;
    Job& m_job;
    bool m_hasImages;
    SampleContent m_content;
    SamplePair m_pair;
    size_t m_ownColumns = 0;
    LabelChoice m_inUse;
    bool m_isGuess = false;
    /// The column that holds the labels, if one does.
    ArrayPtr m_storedLabels;
};

bool haveSameCorrections(const Edits& first, const Edits& second) {
    const auto correctionsIn = [](const Edits& edits) {
        std::vector<std::tuple<std::string_view, int64_t, std::string_view, std::string_view>> all;
        for (const auto& [name, split] : edits) {
            for (const auto& [index, edit] : split) {
                for (const auto& [array, label] : edit.labels)
                    all.emplace_back(name, index, array, label);
            }
        }
        return all;
    };
    return correctionsIn(first) == correctionsIn(second);
}

void addPredictions(SampleContent& content, const SampleContent& stored,
                    const std::optional<std::string>& chosen, Job& job) {
    SampleTable& table = content.table;
    // Only the stored labels tell what the columns of scores stand for.
    const SampleContent& labelled = stored.table.pair->labels ? stored : content;
    const ArrayPtr labels = labelled.table.pair->labels;
    const auto classes = std::ranges::count(labelled.dataset->classes, false, &SampleClass::isMissing);
    const Column* guess = labels && !chosen ? guessPredictions(table, classes) : nullptr;
    const bool isJoined = guess && std::ranges::any_of(content.joins, [&](const SampleContent::Join& join) {
                              return join.report && std::ranges::count(join.report->added, guess->name) > 0;
                          });
    if (guess && (isJoined || mayReadUnasked(*guess->values, content.anchor.location)))
        content.predictionColumn = guess->name;
    if (labels && !chosen && (!guess || sampleValues(*guess->values) == 1) &&
        content.anchor.location.scheme().empty()) {
        if (const std::optional<Column> family = scoreFamilyFor(table, labelled.dataset->classes, job))
            content.predictionColumn = family->name;
    }
    content.predictionColumn = chosen.value_or(content.predictionColumn);
    if (content.predictionColumn.empty())
        return;
    const Result<Done> added = attempt([&] {
        const Column column = predictionsNamed(table, content.predictionColumn);
        if (!labels)
            fail(ErrorKind::Usage, "predictions need labels to be compared with");
        content.predictionColumn = column.name;
        auto predictions = std::make_shared<Predictions>(
            loadPredictions(labels, column.values, job, content.own().classNames));
        if (labels != table.pair->labels)
            correctLabels(*predictions, content.own(), content.dataset->classes,
                          editsOf(*content.edits, content.own()));
        content.model =
            std::make_shared<const ModelColumns>(addModelColumns(table, column.name, *predictions, job));
        content.predictions = std::move(predictions);
    });
    job.checkCancelled();
    if (!added)
        content.predictionProblem = added.error();
}

} // namespace

bool plainlyHoldsImages(const Array& array) {
    return holdsImages(array) && (array.shape.size() != 2 || isNamedAsImages(array));
}

const SampleEdit* SampleContent::editOf(const SampleRef& sample) const {
    const SplitEdits& own = editsOf(*edits, dataset->splits[sample.split]);
    const auto edit = own.find(sample.index);
    return edit != own.end() ? &edit->second : nullptr;
}

const SampleTable::Column* SampleContent::embeddingFor(const MapChoice& choice) const {
    return choice.embedding     ? table.find(*choice.embedding)
           : embeddings.empty() ? nullptr
                                : table.find(embeddings.front());
}

std::vector<SampleTable::Column> SampleContent::listedColumns() const {
    const SplitEdits& made = editsOf(*edits, own());
    const bool hasExclusions =
        std::ranges::any_of(made, [](const auto& each) { return each.second.isExcluded; });
    const bool hasTags =
        std::ranges::any_of(made, [](const auto& each) { return !each.second.tags.empty(); });
    std::vector<Column> listed = table.columns;
    std::erase_if(listed, [&](const Column& column) {
        return (column.name == excludedColumn && !hasExclusions) || (column.name == tagsColumn && !hasTags);
    });
    return listed;
}

SampleContent ContentRequest::read(Job& job) const {
    return ContentReader(*this, job).read();
}

SampleContent withEditsAndPredictions(const SampleContent& stored, const EditsPtr& edits,
                                      const std::optional<std::string>& predictions,
                                      const SampleContent* earlier, Job& job) {
    const EditsPtr used = edits && stored.isEditable ? edits : stored.edits;
    const bool reuses = earlier && haveSameCorrections(*earlier->edits, *used);
    SampleContent content = reuses ? *earlier : stored;
    SampleTable& table = content.table;
    content.edits = used;
    if (reuses) {
        table.columns.resize(table.columns.size() - 2);
    } else {
        content.sourceClasses = earlier ? earlier->sourceClasses : nullptr;
        const auto sourceClasses = [&] {
            if (!content.sourceClasses)
                content.sourceClasses = std::make_shared<const std::vector<Dataset>>(
                    classesOfEach(splitsLike(*stored.anchor.source, stored.pairs, stored.own(), job), job));
            return *content.sourceClasses;
        };
        if (std::optional<Dataset> corrected = relabelled(*stored.dataset, *used, job, sourceClasses)) {
            content.dataset = std::make_shared<const Dataset>(std::move(*corrected));
            if (content.own().labels != stored.own().labels)
                table.setLabels(content.own(), content.dataset->classes, ArrayPtr(table.pair->labels));
        }
        const auto labels = std::ranges::find(table.columns, table.pair->labels, &Column::values);
        content.labelColumn = labels != table.columns.end() ? labels->name : "";
        content.embeddings = embeddingsOf(table);
        addPredictions(content, stored, predictions, job);
    }
    const SplitEdits& own = editsOf(*used, content.own());
    content.excludedColumn = table.add({"excluded"}, exclusionColumn(own, table.count));
    content.tagsColumn = table.add({"tags"}, tagColumn(own, table.count));
    return content;
}

} // namespace tg::ui
