#include "core/samples/export/class_codes.h"

#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/engine/missing_values.h"
#include "core/engine/strided_copy.h"
#include "core/samples/class_names.h"
#include "core/samples/samples.h"

namespace tg {
namespace {

/// One value for each sample, which is missing where the sample has no label.
ArrayPtr withUnlabelledMissing(const Block& values, const Split& split,
                               const std::vector<SampleClass>& classes) {
    Block present = Block::allocate(DType::Bool, values.shape);
    std::ranges::transform(split.classOf, present.writable<uint8_t>().begin(),
                           [&](int32_t place) { return classes[place].isMissing ? 0 : 1; });
    Array labels = *arrayOf(split.labels->name, values);
    if (std::ranges::count(present.values<uint8_t>(), 0) > 0)
        labels.validity = arrayOf(labels.name, present);
    return std::make_shared<const Array>(std::move(labels));
}

Block codeBlock(const Split& split, const ClassCodes& codes) {
    Block block = Block::allocate(DType::Int64, {split.count()});
    std::ranges::transform(split.classOf, block.writable<int64_t>().begin(),
                           [&](int32_t place) { return codes.codes[place]; });
    return block;
}

/// Nothing unless `dtype` holds each of them.
std::optional<Block> codesAs(DType dtype, const Block& codes) {
    Block result = Block::allocate(dtype, codes.shape);
    const bool fits = visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_arithmetic_v<T>) {
            T* next = result.writable<T>().data();
            return std::ranges::all_of(codes.values<int64_t>(), [&](int64_t code) {
                *next = static_cast<T>(code);
                return static_cast<long double>(*next++) == static_cast<long double>(code) &&
                       (dtype != DType::Bool || code <= 1);
            });
        }
        return false;
    });
    return fits ? std::optional(result) : std::nullopt;
}

/// Moves the one of each one-hot row. Of QMNIST's rows, it replaces the first value.
ArrayPtr correctedRows(const ArrayPtr& stored, const Block& codes, bool isOneHot) {
    const auto compute = [=](const Box& box, Job& job) {
        Block rows = readBox(*stored, box, job);
        rows.data = copyOf(rows.data);
        const int64_t size = dtypeSize(rows.dtype);
        std::vector<double> values(box[1].count);
        for (int64_t i = 0; i < box[0].count; ++i) {
            const int64_t code = codes.values<int64_t>()[box[0].at(i)];
            if (!isOneHot) {
                rows.writable<int32_t>()[i * box[1].count] = static_cast<int32_t>(code);
                continue;
            }
            uint8_t* row = rows.data.writable().data() + i * box[1].count * size;
            toDoubles(rows.dtype, row, values);
            if (const int64_t hot = std::ranges::max_element(values) - values.begin(); hot != code)
                std::swap_ranges(row + hot * size, row + (hot + 1) * size, row + code * size);
        }
        return rows;
    };
    return std::make_shared<const Array>(Array{
        .name = stored->name,
        .dtype = stored->dtype,
        .shape = stored->shape,
        .layout = computedLayout(sampleGrid(stored->shape, samplesWithin(MiB, *stored)),
                                 {{{stored, wholeBox(stored->shape)}}, dtypeSize(stored->dtype), compute})});
}

} // namespace

bool holdsQmnistRows(const Array& labels, Job& job) {
    if (!hasQmnistForm(labels) || labels.shape[0] == 0)
        return false;
    const Block first = readWithValidity(labels, sampleBox(labels.shape, 0, 1), job);
    const auto values = first.values<int32_t>();
    return std::ranges::count(values, 1) != 1 || std::ranges::count(values, 0) != std::ssize(values) - 1;
}

ClassCodes::ClassCodes(const Dataset& dataset, ExportNotes& notes, Job& job) {
    bool agree = true;
    for (const Split& split : dataset.splits) {
        for (const auto& [code, name] : classNamesOf(split, dataset, job))
            agree = names.try_emplace(code, name).first->second == name && agree;
    }
    if (!agree) {
        names.clear();
        notes.add("The splits give one class number different names, so those are left out.");
    }
    int64_t highest = names.empty() ? -1 : names.rbegin()->first;
    for (const SampleClass& each : dataset.classes) {
        if (!each.isNumber || each.isMissing)
            continue;
        areWords = false;
        highest = std::max(highest, each.target);
        if (agree && each.name != each.label)
            names.try_emplace(each.target, each.name);
    }
    // One split may spell out the classes that another numbers.
    std::map<std::string, int64_t> byName;
    for (const auto& [code, name] : names)
        byName.emplace(name, code);
    for (const SampleClass& each : dataset.classes) {
        if (!each.isNumber && !byName.contains(each.label))
            names[byName[each.label] = highest = checkedAdd(highest, 1)] = each.label;
        codes.push_back(each.isMissing ? 0 : each.isNumber ? each.target : byName.at(each.label));
    }
}

std::optional<std::vector<std::string>> listOfNames(const Categories& names, int64_t highest) {
    constexpr int64_t mostGaps = 100'000;
    highest = names.empty() ? highest : std::max(highest, names.rbegin()->first);
    if (highest < 0 || highest - std::ssize(names) >= mostGaps ||
        (!names.empty() && names.begin()->first < 0))
        return std::nullopt;
    std::vector<std::string> list;
    for (int64_t code = 0; code <= highest; ++code)
        list.push_back(names.contains(code) ? names.at(code) : std::to_string(code));
    return list;
}

ArrayPtr classCodesOf(const Split& split, const std::vector<SampleClass>& classes, const ClassCodes& codes) {
    return withUnlabelledMissing(codeBlock(split, codes), split, classes);
}

ArrayPtr labelsAsStored(const Split& split, const ArrayPtr& stored, const std::vector<SampleClass>& classes,
                        const ClassCodes& codes, ExportNotes& notes, Job& job) {
    if (split.labels == stored)
        return stored;
    const Shape shape = stored && sampleValues(*stored) == 1 ? stored->shape : Shape{split.count()};
    if (stored ? stored->dtype == DType::String : codes.areWords) {
        std::vector<std::string_view> words;
        for (const int32_t place : split.classOf)
            words.push_back(classes[place].isMissing ? std::string_view() : classes[place].label);
        return withUnlabelledMissing(Block::ofStrings(shape, words), split, classes);
    }
    Block numbers = codeBlock(split, codes);
    numbers.shape = shape;
    if (!stored)
        return withUnlabelledMissing(numbers, split, classes);
    if (const std::optional<Block> narrow =
            sampleValues(*stored) == 1 ? codesAs(stored->dtype, numbers) : std::nullopt)
        return withUnlabelledMissing(*narrow, split, classes);
    if (sampleValues(*stored) > 1 && !stored->validity) {
        const auto [low, high] = std::ranges::minmax(numbers.values<int64_t>());
        const bool isOneHot = !holdsQmnistRows(*stored, job);
        if (low >= 0 && high < (isOneHot ? sampleValues(*stored) : INT32_MAX))
            return correctedRows(stored, numbers, isOneHot);
    }
    notes.add(fmt::format("The corrected labels are written as int64, since they do not fit in {} {}.",
                          stored->typeName(), formatShape(stored->shape)));
    return withUnlabelledMissing(numbers, split, classes);
}

ArrayPtr correctedColumn(const Split& split, const ArrayPtr& stored, const std::vector<SampleClass>& classes,
                         const ClassCodes& codes, ExportNotes& notes, Job& job) {
    if (split.labels == stored)
        return stored;
    Array labels = *labelsAsStored(split, stored, classes, codes, notes, job);
    if (stored)
        labels.header = stored->header;
    if (dtypeKind(labels.dtype) <= DTypeKind::Unsigned && sampleValues(labels) == 1 && !codes.names.empty())
        labels.categories = std::make_shared<const Categories>(codes.names);
    return std::make_shared<const Array>(std::move(labels));
}

} // namespace tg
