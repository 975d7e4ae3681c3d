#include "core/samples/curation/applying.h"

#include "core/array/convert.h"

#include <QByteArray>

namespace tg {
namespace {

Label labelOf(const SampleClass& each) {
    return each.isMissing ? Label(std::monostate()) : each.isNumber ? Label(each.target) : Label(each.label);
}

/// The corrections that bear on the split's labels.
std::map<int64_t, Label> correctionsOf(const Split& split, const Edits& edits) {
    std::map<int64_t, Label> corrections;
    const bool areNumbers = split.labels && split.labels->dtype != DType::String;
    for (const auto& [index, edit] : editsOf(edits, split)) {
        if (!edit.relabel || index >= split.count() ||
            edit.relabel->array != (split.labels ? split.labels->name : ""))
            continue;
        const std::string& text = edit.relabel->label;
        const int64_t number = QByteArray::fromStdString(text).toLongLong();
        corrections[index] = areNumbers && text == std::to_string(number) ? Label(number) : Label(text);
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
    Array labels = *arrayOf(split.labels ? split.labels->name : "label",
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

} // namespace

const SplitEdits& editsOf(const Edits& edits, const SamplePair& split) {
    static const SplitEdits none;
    const auto own = edits.find(split.images->name);
    return own != edits.end() ? own->second : none;
}

std::optional<Dataset> relabelled(const Dataset& dataset, const Edits& edits) {
    std::vector<std::map<int64_t, Label>> corrections;
    std::map<Label, SampleClass> classes;
    for (const SampleClass& each : dataset.classes)
        classes.emplace(labelOf(each), each);
    for (const Split& split : dataset.splits) {
        for (const auto& [index, label] : corrections.emplace_back(correctionsOf(split, edits))) {
            classes.emplace(label, classOf(label, 0));
            if (!split.labels)
                classes.emplace(std::monostate(), classOf(std::monostate(), 0));
        }
    }
    if (std::ranges::all_of(corrections, [](const auto& each) { return each.empty(); }))
        return std::nullopt;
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
