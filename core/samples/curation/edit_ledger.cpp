#include "core/samples/curation/edit_ledger.h"

#include "core/samples/curation/applying.h"
#include "core/source/growing_source.h"
#include "core/work/job.h"

namespace tg {
namespace {

const SampleEdit& editAt(const Edits& edits, const std::string& array, int64_t index) {
    static const SampleEdit none;
    const auto split = edits.find(array);
    if (split == edits.end())
        return none;
    const auto own = split->second.find(index);
    return own != split->second.end() ? own->second : none;
}

EditStep stepBetween(const Edits& before, const Edits& after, const std::string& title = {}) {
    const SampleEdit none;
    EditStep step(title);
    for (const auto& [array, edits] : before) {
        for (const auto& [index, edit] : edits)
            step.note(array, index, edit, editAt(after, array, index));
    }
    for (const auto& [array, edits] : after) {
        for (const auto& [index, edit] : edits) {
            if (editAt(before, array, index) == none)
                step.note(array, index, none, edit);
        }
    }
    return step;
}

bool isAmong(const SavedSet& set, const std::vector<SavedSet>& sets) {
    return std::ranges::find(sets, set) != sets.end();
}

void requireFinalIndices(const Source& source, const ArrayPtr& array, Job& job) {
    if (source.traits().isLive)
        fail(ErrorKind::Usage, "the samples of a store that may change at any time cannot be edited");
    if (source.traits().isListedLazily || wholeArray(source, array, job) != array)
        fail(ErrorKind::Usage, "samples cannot be edited until all their files have been listed");
    // Records are only ever added to while they are indexed.
    const ArrayPtr stored = source.traits().hasRowGroups ? nullptr : source.find(array->name, job);
    if (stored && (stored->shape.empty() || stored->shape[0] != array->shape[0]))
        fail(ErrorKind::Usage, "samples cannot be edited under a shape that changes their number");
}

} // namespace

void EditLedger::PrintOrder::carryOut(Job& job) {
    for (const auto& [array, wanted] : indices)
        taken[array] = source->printsOf(array, wanted, job);
}

EditLedger::EditLedger(Location location) : m_location(std::move(location)), m_store(m_location) {}

EditLedger::State EditLedger::state() const {
    return {.source = m_source ? m_source->source() : nullptr,
            .edits = m_edits,
            .path = m_store.path(),
            .hasFile = m_text.has_value(),
            .movedFrom = m_movedFrom,
            .unplaced = countOf(m_unplaced),
            .whyUnplaced = m_whyUnplaced,
            .fileProblem = m_fileProblem,
            .undoTitle = m_history.toUndo() ? m_history.toUndo()->title : "",
            .redoTitle = m_history.toRedo() ? m_history.toRedo()->title : "",
            .isUnsaved = m_isUnsaved,
            .mayLackPrints = m_mayLackPrints};
}

void EditLedger::adopt(PlacedEdits placed) {
    placed.edits.homes = m_source->homes();
    m_edits = std::make_shared<const Edits>(std::move(placed.edits));
    for (auto& [array, set] : placed.prints) {
        set.prints.merge(m_prints[array].prints);
        m_prints[array] = std::move(set);
    }
    m_unplaced = std::move(placed.unplaced);
    m_whyUnplaced = placed.problem;
    m_isUnsaved |= placed.hasNewPrints;
}

void EditLedger::attach(const SourcePtr& source, Job& job) {
    // If the former reading can no longer give them, the files' times decide.
    PrintOrder order = lackingPrints();
    attempt([&] { order.carryOut(job); });
    takePrints(std::move(order));

    // On a copy, so that a failure leaves edits that can be saved, and none that are only half checked.
    EditLedger next(m_location);
    next.m_store = m_store;
    next.m_source = std::make_shared<const EditedSource>(m_location, source);
    next.m_text = m_text;
    next.m_formerFile = m_formerFile;
    next.m_isUnsaved = m_isUnsaved;
    next.adopt(next.m_source->place(savedSets(job), job));
    next.refresh(job);
    if (!m_source && !next.m_text && !next.m_fileProblem)
        next.followMove(job);
    *this = std::move(next);
}

void EditLedger::followMove(Job& job) {
    const std::optional<EditStore::LeftBehind> former = m_store.leftBehind();
    if (!former)
        return;
    PlacedEdits placed = m_source->place(former->file.sets, job);
    // A file whose edits were all discarded follows too, or it would be a rival at the next move.
    if (placed.edits.empty() && !former->file.sets.empty())
        return;
    if (!placed.edits.empty() && !former->path.starts_with(m_store.path()))
        m_movedFrom = former->file.source;
    adopt(std::move(placed));
    m_formerFile = former->path;
    m_isUnsaved = true;
}

void EditLedger::refresh(Job& job) {
    if (!m_source)
        return;
    Result<std::optional<std::string>> text = attempt([&] { return m_store.read(); });
    const Result<Done> merged = !text ? text.error() : attempt([&] {
        if (*text && *text != m_text)
            mergeFile(**text, job);
    });
    if (!merged && merged.error().kind() == ErrorKind::Changed)
        throw merged.error();
    m_fileProblem = merged ? std::nullopt : std::optional(merged.error().within(printable(m_store.path())));
    if (!merged)
        return;
    if (!*text && (!m_edits->empty() || !m_unplaced.empty()) && !m_store.isRetired())
        m_isUnsaved = true;
    m_text = std::move(*text);
}

void EditLedger::mergeFile(const std::string& text, Job& job) {
    PlacedEdits theirs = m_source->place(parseEditFile(text).sets, job);
    if (m_isUnsaved) {
        const PlacedEdits base = m_text ? m_source->place(parseEditFile(*m_text).sets, job) : PlacedEdits();
        stepBetween(base.edits, *m_edits).apply(theirs.edits, false);
        std::erase_if(theirs.unplaced, [&](const SavedSet& set) {
            return isAmong(set, base.unplaced) && !isAmong(set, m_unplaced);
        });
        for (const SavedSet& set : m_unplaced) {
            if (!isAmong(set, base.unplaced) && !isAmong(set, theirs.unplaced))
                theirs.unplaced.push_back(set);
        }
    }
    adopt(std::move(theirs));
}

std::vector<SavedSet> EditLedger::savedSets(Job& job) const {
    std::vector<SavedSet> sets;
    if (!m_source)
        return sets;
    std::map<std::string, std::shared_ptr<const Categories>> classes;
    const auto classNamesIn = [&](const SampleEdit& edit) {
        std::map<std::string, std::string> found;
        for (const auto& [array, label] : edit.labels) {
            if (!classes.contains(array))
                classes[array] = m_source->classesOf(array, job);
            const Categories* names = classes[array].get();
            const std::optional<int64_t> code = names ? codeIn(label) : std::nullopt;
            if (code && names->contains(*code) && !names->at(*code).empty())
                found[array] = names->at(*code);
        }
        return found;
    };
    for (const auto& [array, edits] : *m_edits) {
        const SetPrints& known = m_prints.at(array);
        std::map<SampleEdit, std::vector<SavedSample>, EditOrder> groups;
        for (const auto& [index, edit] : edits) {
            const auto print = known.prints.find(index);
            groups[edit].push_back(
                {index, print != known.prints.end() ? std::optional(print->second) : std::nullopt});
        }
        sets.push_back(SavedSet{array, known.count, known.columns, m_source->openedAt()});
        for (auto& [edit, samples] : groups)
            sets.back().groups.push_back(SavedGroup{edit, classNamesIn(edit), std::move(samples)});
    }
    sets.insert(sets.end(), m_unplaced.begin(), m_unplaced.end());
    return sets;
}

void EditLedger::save(Job& job) {
    while (m_isUnsaved) {
        job.checkCancelled();
        refresh(job);
        requireFile();
        std::string text = textOf(m_store.fileOf(savedSets(job)));
        if (within(printable(m_store.path()), [&] { return m_store.replace(m_text, text); })) {
            m_text = std::move(text);
            m_isUnsaved = false;
            if (!m_formerFile.empty())
                EditStore::retire(std::exchange(m_formerFile, {}));
        }
    }
}

void EditLedger::requireFile() const {
    if (m_fileProblem)
        throw *m_fileProblem;
    if (!m_source)
        fail(ErrorKind::Usage, "the saved edits have not been checked; reload the source");
}

void EditLedger::edit(const std::string& title, const SourcePtr& source, const std::vector<ArrayPtr>& splits,
                      std::vector<SampleRef> samples, const Change& change, Job& job) {
    requireFile();
    if (source != m_source->source())
        fail(ErrorKind::Changed, "the source has been read again since those samples were chosen");
    if (!std::ranges::is_sorted(samples))
        std::ranges::sort(samples);
    samples.erase(std::ranges::unique(samples).begin(), samples.end());
    EditStep step(title);
    std::string home;
    for (std::optional<size_t> split; const SampleRef& sample : samples) {
        const ArrayPtr& array = splits.at(sample.split);
        if (std::exchange(split, sample.split) != sample.split) {
            requireFinalIndices(*source, array, job);
            home = m_source->homeOf(array->name, job);
            m_prints[home].count = std::max(m_prints[home].count, array->shape[0]);
        }
        if (sample.index < 0 || sample.index >= array->shape[0])
            fail(ErrorKind::Usage, "{} has no sample {}", array->place(), sample.index);
        const SampleEdit& before = editAt(*m_edits, home, sample.index);
        SampleEdit after = before;
        change(sample, after);
        step.note(home, sample.index, before, after);
    }
    commit(std::move(step));
}

void EditLedger::discard(const std::string& title, bool onlyUnplaced) {
    requireFile();
    EditStep step = onlyUnplaced ? EditStep(title) : stepBetween(*m_edits, {}, title);
    step.discarded = m_unplaced;
    commit(std::move(step));
}

void EditLedger::commit(EditStep step) {
    if (step.size() == 0)
        return;
    apply(step, false);
    m_history.add(std::move(step));
}

void EditLedger::apply(const EditStep& step, bool isBackward) {
    auto edits = std::make_shared<Edits>(*m_edits);
    step.apply(*edits, isBackward);
    edits->homes = m_source->homes();
    std::erase_if(m_unplaced, [&](const SavedSet& set) { return isAmong(set, step.discarded); });
    if (isBackward)
        m_unplaced.insert(m_unplaced.end(), step.discarded.begin(), step.discarded.end());
    m_edits = std::move(edits);
    m_isUnsaved = m_mayLackPrints = true;
}

std::optional<EditedSample> EditLedger::travel(bool isBackward) {
    requireFile();
    const EditStep* step = isBackward ? m_history.toUndo() : m_history.toRedo();
    if (!step)
        return std::nullopt;
    apply(*step, isBackward);
    m_history.move(isBackward);
    return step->onlySample();
}

EditLedger::PrintOrder EditLedger::lackingPrints() {
    PrintOrder order{m_source};
    m_mayLackPrints = false;
    if (!m_source)
        return order;
    for (const auto& [array, edits] : *m_edits) {
        const SetPrints& known = m_prints.at(array);
        for (const auto& [index, edit] : edits) {
            if (!known.prints.contains(index))
                order.indices[array].push_back(index);
        }
    }
    return order;
}

void EditLedger::takePrints(PrintOrder order) {
    if (order.source != m_source)
        return;
    for (auto& [array, set] : order.taken) {
        SetPrints& known = m_prints[array];
        known.count = set.count;
        known.columns = set.columns;
        known.prints.merge(set.prints);
        m_isUnsaved = true;
    }
}

} // namespace tg
