#include "core/samples/class_names.h"

#include "core/engine/slicer.h"
#include "core/samples/samples.h"
#include "core/text/text.h"

namespace tg {
namespace {

/// Those of the splits that have the same list of names.
std::vector<SampleClass> classesUnderListOf(const Split& split, const Dataset& dataset) {
    std::vector<SampleClass> classes;
    for (size_t place = 0; place < dataset.classes.size(); ++place) {
        if (std::ranges::any_of(dataset.splits, [&](const Split& other) {
                const bool hasList =
                    &other == &split || (split.classNames && other.classNames == split.classNames);
                return hasList && other.classCounts[place] > 0;
            }))
            classes.push_back(dataset.classes[place]);
    }
    return classes;
}

/// Empty unless the classes have their names from it.
Categories namesInCatalogue(const CatalogueEntry& entry, const std::vector<SampleClass>& classes) {
    Categories names;
    for (int64_t code = entry.firstClass; const auto& name : entry.classes)
        names.emplace(code++, name);
    const auto fits = [&](const SampleClass& each) {
        return each.isMissing || !names.contains(each.target) || names.at(each.target) == each.name;
    };
    return std::ranges::all_of(classes, fits) ? names : Categories();
}

} // namespace

// A list names the codes from 0 on. Labels beyond it show that it is meant otherwise, as when they count
// from 1.
std::optional<Categories> listedNames(const Split& split, const std::vector<SampleClass>& classes, Job& job) {
    constexpr int64_t mostNames = 1'000'000;
    Categories names;
    if (split.classNames && split.classNames->shape[0] <= mostNames) {
        const auto list =
            attempt([&] { return readBox(*split.classNames, wholeBox(split.classNames->shape), job); });
        for (int64_t code = 0; list && code < list->count(); ++code)
            names.emplace(code, list->stringAt(code));
    }
    for (const char* key : {"class_names", "target_names", "label_names", "classes"}) {
        const std::optional<AttributeValue> value = split.labels->attributes.find(key);
        if (!value || !names.empty())
            continue;
        if (const Block* list = value->block(); list && list->dtype == DType::String) {
            for (int64_t code = 0; code < list->count(); ++code)
                names.emplace(code, list->stringAt(code));
        } else if (const Json* json = value->json(); json && json->isArray()) {
            for (const Json& item : json->items())
                names.emplace(std::ssize(names), AttributeValue(item).string().value_or(""));
        }
    }
    const auto isNamed = [&](const SampleClass& each) {
        return each.isMissing || each.target < 0 || (each.isNumber && names.contains(each.target));
    };
    return !names.empty() && std::ranges::all_of(classes, isNamed) ? std::optional(names) : std::nullopt;
}

Categories classNamesOf(const Split& split, const Dataset& dataset, Job& job) {
    if (!split.labels || split.labels->dtype == DType::String)
        return {};
    Categories names;
    if (split.labels->categories)
        names = *split.labels->categories;
    else if (std::optional<Categories> listed = listedNames(split, classesUnderListOf(split, dataset), job))
        names = std::move(*listed);
    else if (split.known)
        names = namesInCatalogue(*split.known, dataset.classes);
    std::erase_if(names, [](const auto& each) { return each.second.empty(); });
    return names;
}

} // namespace tg
