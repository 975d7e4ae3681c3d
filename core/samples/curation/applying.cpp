#include "core/samples/curation/applying.h"

#include "core/array/convert.h"
#include "core/samples/class_names.h"
#include "core/samples/predictions/predictions.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <QByteArray>

namespace tg {
namespace {

Label labelOf(const SampleClass& each) {
    return each.isMissing ? Label(std::monostate()) : each.isNumber ? Label(each.target) : Label(each.label);
}

/// The name of the labels that a user gives to samples which had none. A source may have its own "label".
constexpr const char* madeLabels = "(edits)/label";

bool hasNumbers(const Split& split) {
    return split.labels && split.labels->dtype != DType::String;
}

/// What the corrections stand for among a source's classes.
class ClassBook {
public:
    /// `others` are any more splits of the source.
    ClassBook(const Dataset& dataset, const std::vector<Dataset>& others, const Edits& edits, Job& job) {
        learn(dataset, edits, job);
        for (const Dataset& other : others)
            learn(other, edits, job);
        for (const auto& [code, name] : m_names) {
            if (!name.empty())
                m_codes.emplace(name, code);
        }
        // Those of every split count, so that a class has one code in all.
        std::set<std::string> labels;
        for (const auto& [array, split] : edits) {
            const auto inUse = m_labelsInUse.find(array);
            for (const auto& [index, edit] : split) {
                for (const auto& [corrected, label] : edit.labels) {
                    if (inUse == m_labelsInUse.end() || inUse->second.contains(corrected))
                        labels.insert(label);
                }
            }
        }
        bool areCodes = true;
        for (const std::string& label : labels) {
            if (const std::optional<int64_t> code = codeIn(label))
                m_names.try_emplace(m_codes[label] = *code);
            else
                areCodes = false;
        }
        m_givesNumbers = m_hasNumbers || (!m_hasWords && areCodes);
        int64_t next = m_names.empty() || m_names.rbegin()->first == INT64_MAX ? 0 : m_names.rbegin()->first;
        for (const std::string& label : labels) {
            if (m_codes.contains(label))
                continue;
            for (next = std::max<int64_t>(next, 0); m_names.contains(next);)
                next = next < INT64_MAX ? next + 1 : 0;
            m_names[m_codes[label] = next] = label;
        }
    }

    Label labelFor(const std::string& given, const Split& split) const {
        if (split.labels ? !hasNumbers(split) : !m_givesNumbers)
            return m_hasNumbers && codeIn(given) ? Label(*codeIn(given)) : Label(given);
        const std::map<std::string, int64_t>& own = m_ownCodes.at(split.images->name);
        return !codeIn(given) && own.contains(given) ? own.at(given) : m_codes.at(given);
    }

    /// Its own, and then those on which the other splits agree.
    Categories namesFor(const Split& split) const {
        Categories names = m_ownNames.at(split.images->name);
        const std::map<std::string, int64_t>& own = m_ownCodes.at(split.images->name);
        for (const auto& [code, name] : m_names) {
            if (!name.empty() && !own.contains(name))
                names.emplace(code, name);
        }
        return names;
    }

private:
    void learn(const Dataset& dataset, const Edits& edits, Job& job) {
        for (const Split& split : dataset.splits) {
            m_labelsInUse[edits.homeOf(split.images->name)].insert(labelsNameOf(split));
            m_hasNumbers |= hasNumbers(split);
            m_hasWords |= split.labels && !hasNumbers(split);
            std::map<std::string, int64_t>& codes = m_ownCodes[split.images->name];
            Categories& own = m_ownNames[split.images->name];
            // A split may come twice, and at first with the names of only those classes that occur.
            own.merge(classNamesOf(split, dataset, job));
            for (const auto& [code, name] : own) {
                codes.emplace(name, code);
                std::string& known = m_names[code];
                if (!known.empty() && known != name)
                    m_disputed.insert(code);
                known = m_disputed.contains(code) ? "" : name;
            }
            // Each column of one-hot rows is a class.
            if (hasNumbers(split) && sampleValues(*split.labels) > 1 && !hasQmnistForm(*split.labels))
                m_names.try_emplace(sampleValues(*split.labels) - 1);
        }
        for (const SampleClass& each : dataset.classes) {
            if (each.isNumber && !each.isMissing)
                m_names.try_emplace(each.target);
        }
    }

    /// Every code that is taken. Its name is empty if it has none, or several.
    Categories m_names;
    std::set<int64_t> m_disputed;
    std::map<std::string, int64_t> m_codes;
    /// These three are by the arrays of the splits.
    std::map<std::string, Categories> m_ownNames;
    std::map<std::string, std::map<std::string, int64_t>> m_ownCodes;
    std::map<std::string, std::set<std::string>> m_labelsInUse;
    bool m_hasNumbers = false;
    bool m_hasWords = false;
    /// To samples that had no labels.
    bool m_givesNumbers = false;
};

std::map<int64_t, Label> correctionsOf(const Split& split, const Edits& edits, const ClassBook& book) {
    std::map<int64_t, Label> corrections;
    for (const auto& [index, edit] : editsOf(edits, split)) {
        if (const std::string* label = correctionIn(edit, split); label && index < split.count())
            corrections.emplace_hint(corrections.end(), index, book.labelFor(*label, split));
    }
    return corrections;
}

SampleClass classNamedIn(const Categories& names, const Label& label) {
    SampleClass made = classOf(label, 0);
    if (made.isNumber && names.contains(made.target))
        made.name = printable(names.at(made.target));
    return made;
}

ArrayPtr labelsAsArray(const Split& split, const std::vector<SampleClass>& classes, Categories names) {
    const Shape shape{split.count()};
    const bool areWords =
        std::ranges::any_of(split.classOf, [&](int32_t place) { return !classes[place].isNumber; });
    Block present = Block::allocate(DType::Bool, shape);
    Block numbers = Block::allocate(DType::Int64, shape);
    std::vector<std::string_view> words;
    for (size_t i = 0; i < split.classOf.size(); ++i) {
        const SampleClass& own = classes[split.classOf[i]];
        present.writable<uint8_t>()[i] = own.isMissing ? 0 : 1;
        numbers.writable<int64_t>()[i] = own.target;
        if (areWords)
            words.emplace_back(own.label);
    }
    Array labels = *arrayOf(split.labels ? split.labels->name : madeLabels,
                            areWords ? Block::ofStrings(shape, words) : numbers);
    if (std::ranges::count(present.values<uint8_t>(), 0) > 0)
        labels.validity = arrayOf(labels.name, present);
    if (!areWords && !names.empty())
        labels.categories = std::make_shared<const Categories>(std::move(names));
    return std::make_shared<const Array>(std::move(labels));
}

/// The scores may have a column for a class that was neither a label nor a prediction.
int32_t columnFor(const SampleClass& added, const Predictions& predictions) {
    for (size_t place = 0; place < predictions.columnOf.size(); ++place) {
        const int32_t column = predictions.columnOf[place];
        if (column != Predictions::none && column != predictions.classes[place].target)
            return Predictions::none;
    }
    return added.isNumber && added.target >= 0 && added.target < predictions.scores->classes()
               ? static_cast<int32_t>(added.target)
               : Predictions::none;
}

} // namespace

std::optional<int64_t> codeIn(const std::string& label) {
    const int64_t number = QByteArray::fromStdString(label).toLongLong();
    return label == std::to_string(number) ? std::optional(number) : std::nullopt;
}

const SplitEdits& editsOf(const Edits& edits, const SamplePair& split) {
    static const SplitEdits none;
    const auto own = edits.find(edits.homeOf(split.images->name));
    return own != edits.end() ? own->second : none;
}

std::string labelsNameOf(const SamplePair& split) {
    return split.labels && split.labels->name != madeLabels ? split.labels->name : "";
}

const std::string* correctionIn(const SampleEdit& edit, const SamplePair& split) {
    const auto own = edit.labels.empty() ? edit.labels.end() : edit.labels.find(labelsNameOf(split));
    return own != edit.labels.end() ? &own->second : nullptr;
}

std::vector<Dataset> classesOfEach(const std::vector<SamplePair>& pairs, Job& job) {
    std::vector<Dataset> all;
    for (const SamplePair& pair : pairs) {
        if (Result<Dataset> loaded = attempt([&] { return loadClasses({pair}, job); }))
            all.push_back(std::move(*loaded));
        job.checkCancelled();
    }
    return all;
}

std::optional<Dataset> relabelled(const Dataset& dataset, const Edits& edits, Job& job,
                                  const SourceClasses& sourceClasses) {
    bool isCorrected = false;
    bool needsOthers = false;
    for (const Split& split : dataset.splits) {
        for (const auto& [index, edit] : editsOf(edits, split)) {
            const std::string* label = correctionIn(edit, split);
            isCorrected |= label != nullptr;
            needsOthers = needsOthers || (label && (!split.labels || (hasNumbers(split) && !codeIn(*label))));
        }
    }
    if (!isCorrected)
        return std::nullopt;
    const ClassBook book(dataset, needsOthers && sourceClasses ? sourceClasses() : std::vector<Dataset>(),
                         edits, job);
    std::vector<std::map<int64_t, Label>> corrections;
    std::map<Label, SampleClass> classes;
    for (const SampleClass& each : dataset.classes)
        classes.emplace(labelOf(each), each);
    for (const Split& split : dataset.splits) {
        const Categories names = book.namesFor(split);
        for (const auto& [index, label] : corrections.emplace_back(correctionsOf(split, edits, book))) {
            if (!classes.contains(label))
                classes.emplace(label, classNamedIn(names, label));
            if (!split.labels)
                classes.emplace(std::monostate(), classOf(std::monostate(), 0));
        }
    }
    Dataset edited{dataset.splits};
    std::map<Label, int32_t> places;
    for (auto& [label, each] : classes) {
        places[label] = static_cast<int32_t>(edited.classes.size());
        each.target = each.isNumber ? each.target : places[label];
        edited.classes.push_back(each);
    }
    std::vector<int32_t> moved;
    for (const SampleClass& each : dataset.classes)
        moved.push_back(places.at(labelOf(each)));
    for (size_t place = 0; place < edited.splits.size(); ++place) {
        Split& split = edited.splits[place];
        for (int32_t& own : split.classOf)
            own = moved[own];
        if (!split.labels && !corrections[place].empty())
            split.classOf.assign(split.count(), places.at(std::monostate()));
        for (const auto& [index, label] : corrections[place])
            split.classOf[index] = places.at(label);
        split.classCounts.assign(edited.classes.size(), 0);
        for (const int32_t own : split.classOf)
            ++split.classCounts[own];
        if (!corrections[place].empty())
            split.labels = labelsAsArray(split, edited.classes, book.namesFor(split));
    }
    return edited;
}

void correctLabels(Predictions& predictions, const Split& corrected, const std::vector<SampleClass>& classes,
                   const SplitEdits& edits) {
    // The predictions know a class by its name if the two sides number theirs differently.
    std::map<std::string, int32_t> places;
    for (int32_t place = 0; const SampleClass& each : predictions.classes)
        places.emplace(each.label, place++);
    const bool areNumbers = std::ranges::all_of(predictions.classes, &SampleClass::isNumber);
    for (const auto& [index, edit] : edits) {
        if (!correctionIn(edit, corrected) || index >= std::ssize(predictions.truth) ||
            classes[corrected.classOf[index]].isMissing)
            continue;
        SampleClass own = classes[corrected.classOf[index]];
        if (!areNumbers)
            own = classOf(own.name, std::ssize(predictions.classes));
        const auto [place, isNew] =
            places.try_emplace(own.label, static_cast<int32_t>(predictions.classes.size()));
        predictions.truth[index] = place->second;
        if (!isNew)
            continue;
        predictions.classes.push_back(own);
        if (predictions.scores)
            predictions.columnOf.push_back(columnFor(own, predictions));
    }
}

ArrayPtr exclusionColumn(const SplitEdits& edits, int64_t count) {
    Block marks = Block::allocate(DType::Bool, {count});
    std::ranges::fill(marks.writable<uint8_t>(), 0);
    for (const auto& [index, edit] : edits) {
        if (index < count)
            marks.writable<uint8_t>()[index] = edit.isExcluded ? 1 : 0;
    }
    return arrayOf("excluded", marks);
}

ArrayPtr tagColumn(const SplitEdits& edits, int64_t count) {
    std::map<int64_t, std::string> joined;
    for (const auto& [index, edit] : edits) {
        if (index < count && !edit.tags.empty())
            joined[index] = fmt::to_string(fmt::join(edit.tags, ","));
    }
    Array tags{.name = "tags", .dtype = DType::String, .shape = {count}};
    const AxisCuts cuts = AxisCuts::every(65'536, count);
    tags.layout = Chunked{{cuts},
                          [cuts, texts = std::make_shared<const decltype(joined)>(std::move(joined))](
                              const Index& position, Job&) -> Chunk {
                              const int64_t first = cuts.begin(position[0]);
                              const int64_t rows = cuts.end(position[0]) - first;
                              return EncodedChunk{rows * 24, [first, rows, texts](Job&) {
                                                      std::vector<std::string_view> cells(rows);
                                                      for (auto each = texts->lower_bound(first);
                                                           each != texts->lower_bound(first + rows); ++each)
                                                          cells[each->first - first] = each->second;
                                                      return Block::ofStrings({rows}, cells);
                                                  }};
                          }};
    return std::make_shared<const Array>(std::move(tags));
}

} // namespace tg
