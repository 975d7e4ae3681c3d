#include "core/samples/curation/applying.h"

#include "core/array/convert.h"
#include "core/samples/predictions/predictions.h"

#include <QByteArray>

namespace tg {
namespace {

Label labelOf(const SampleClass& each) {
    return each.isMissing ? Label(std::monostate()) : each.isNumber ? Label(each.target) : Label(each.label);
}

/// What labels that are numbers are called: by their source, and by the user who has added classes.
class ClassCodes {
public:
    ClassCodes(const Dataset& dataset, const Edits& edits) {
        for (const Split& split : dataset.splits) {
            if (split.labels && split.labels->categories)
                m_names.insert(split.labels->categories->begin(), split.labels->categories->end());
        }
        for (const SampleClass& each : dataset.classes) {
            if (each.isNumber && !each.isMissing)
                m_names.emplace(each.target, each.name);
        }
        // Those of every split count, so that a class has one code in all.
        std::set<std::string> labels;
        for (const auto& [array, split] : edits) {
            for (const auto& [index, edit] : split) {
                if (edit.relabel)
                    labels.insert(edit.relabel->label);
            }
        }
        for (const std::string& label : labels) {
            if (const std::optional<int64_t> code = codeIn(label))
                m_names.emplace(m_codes[label] = *code, label);
        }
        for (const auto& [code, name] : m_names)
            m_codes.emplace(name, code);
        int64_t next = m_names.empty() || m_names.rbegin()->first == INT64_MAX ? 0 : m_names.rbegin()->first;
        for (const std::string& label : labels) {
            if (m_codes.contains(label))
                continue;
            while (m_names.contains(next))
                next = next < INT64_MAX ? next + 1 : 0;
            m_names[m_codes[label] = next] = label;
        }
    }

    int64_t codeOf(const std::string& label) const { return m_codes.at(label); }

    SampleClass classFor(const Label& label) const {
        SampleClass made = classOf(label, 0);
        if (made.isNumber && !m_names.at(made.target).empty())
            made.name = printable(m_names.at(made.target));
        return made;
    }

private:
    Categories m_names;
    std::map<std::string, int64_t> m_codes;
};

bool bearsOn(const SampleEdit& edit, const Split& split) {
    return edit.relabel && (split.labels ? edit.relabel->array == split.labels->name
                                         : edit.relabel->array.empty() || edit.relabel->array == madeLabels);
}

std::map<int64_t, Label> correctionsOf(const Split& split, const Edits& edits, const ClassCodes& codes) {
    std::map<int64_t, Label> corrections;
    const bool areNumbers = split.labels && split.labels->dtype != DType::String;
    for (const auto& [index, edit] : editsOf(edits, split)) {
        if (bearsOn(edit, split) && index < split.count())
            corrections.emplace_hint(corrections.end(), index,
                                     areNumbers ? Label(codes.codeOf(edit.relabel->label))
                                                : Label(edit.relabel->label));
    }
    return corrections;
}

ArrayPtr labelsAsArray(const Split& split, const std::vector<SampleClass>& classes) {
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
    Categories names = split.labels && split.labels->categories ? *split.labels->categories : Categories();
    for (const SampleClass& each : classes) {
        if (each.name != each.label)
            names[each.target] = each.name;
    }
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
    const auto own = edits.find(split.images->name);
    return own != edits.end() ? own->second : none;
}

std::optional<Dataset> relabelled(const Dataset& dataset, const Edits& edits) {
    const auto isCorrected = [&](const Split& split) {
        return std::ranges::any_of(editsOf(edits, split),
                                   [&](const auto& each) { return bearsOn(each.second, split); });
    };
    if (std::ranges::none_of(dataset.splits, isCorrected))
        return std::nullopt;
    const ClassCodes codes(dataset, edits);
    std::vector<std::map<int64_t, Label>> corrections;
    std::map<Label, SampleClass> classes;
    for (const SampleClass& each : dataset.classes)
        classes.emplace(labelOf(each), each);
    for (const Split& split : dataset.splits) {
        for (const auto& [index, label] : corrections.emplace_back(correctionsOf(split, edits, codes))) {
            if (!classes.contains(label))
                classes.emplace(label, codes.classFor(label));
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
            split.labels = labelsAsArray(split, edited.classes);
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
        if (!edit.relabel || index >= std::ssize(predictions.truth) ||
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
