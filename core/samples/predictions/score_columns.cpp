#include "core/samples/predictions/score_columns.h"

#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/samples/map/numeric_columns.h"
#include "core/samples/samples.h"

#include <QRegularExpression>

namespace tg {
namespace {

/// Each with only the end of its name.
using FamilyMembers = std::vector<SampleTable::Column>;

ArrayPtr sideBySide(const std::string& name, int64_t rows, const FamilyMembers& members) {
    Array all{.name = name, .dtype = DType::Float64, .shape = {rows, std::ssize(members)}};
    Computation stacking{.workingBytesPerValue = 16};
    std::vector<std::string_view> ends;
    for (const auto& [end, values] : members) {
        ends.emplace_back(end);
        stacking.inputs.push_back({values, wholeBox(values->shape)});
    }
    stacking.compute = [members](const Box& box, Job& job) {
        Block block = Block::allocate(DType::Float64, shapeOf(box));
        for (int64_t column = 0; column < box[1].count; ++column) {
            const std::vector<double> numbers =
                numbersOf(*members[box[1].at(column)].values, box[0].start, box[0].count, job);
            for (int64_t row = 0; row < box[0].count; ++row)
                block.writable<double>()[row * box[1].count + column] = numbers[row];
        }
        return block;
    };
    all.layout = computedLayout(sampleGrid(all.shape, samplesWithin(4 * MiB, all)), std::move(stacking));
    all.axes = {Axis(), Axis{.coordinates = arrayOf("classes", Block::ofStrings({std::ssize(ends)}, ends))}};
    return std::make_shared<const Array>(std::move(all));
}

} // namespace

std::vector<SampleTable::Column> scoreFamilies(const SampleTable& table) {
    static const QRegularExpression stem(
        QStringLiteral(R"((^|[-_./ ])(logits?|probs?|probas?|probability|scores?|preds?|p)([-_./ ]|(?=\d)))"),
        QRegularExpression::CaseInsensitiveOption);
    std::map<std::string, FamilyMembers> byStem;
    for (const auto& [name, values] : table.columns) {
        if (dtypeKind(values->dtype) != DTypeKind::Float || values->shape.size() != 1 || values->items())
            continue;
        const QString whole = QString::fromStdString(name);
        if (const auto length = stem.match(whole).capturedEnd(); length > 0 && length < whole.size())
            byStem[whole.first(length).toStdString() + '*'].push_back(
                {whole.sliced(length).toStdString(), values});
    }
    std::vector<SampleTable::Column> families;
    for (auto& [name, members] : byStem) {
        std::ranges::sort(members, naturallyBefore, &SampleTable::Column::name);
        if (members.size() > 1 && !table.find(name))
            families.push_back({name, sideBySide(name, table.count, members)});
    }
    return families;
}

std::optional<SampleTable::Column> scoreFamilyFor(const SampleTable& table,
                                                  const std::vector<SampleClass>& classes, Job& job) {
    for (const SampleTable::Column& family : scoreFamilies(table)) {
        const std::vector<std::string> ends = namesOfScores(*family.values, job);
        const auto hasColumn = [&](const SampleClass& each) {
            return each.isMissing ||
                   std::ranges::count(ends, each.label) + std::ranges::count(ends, each.name) > 0;
        };
        const auto present = std::ranges::count(classes, false, &SampleClass::isMissing);
        const bool isNumbered =
            std::ssize(ends) == present && ends.front() == "0" && ends.back() == std::to_string(present - 1);
        if (isNumbered || std::ranges::all_of(classes, hasColumn))
            return family;
    }
    return std::nullopt;
}

SampleTable::Column predictionsNamed(const SampleTable& table, const std::string& name) {
    for (const SampleTable::Column& family : name.ends_with('*') ? scoreFamilies(table) : FamilyMembers()) {
        if (family.name == name)
            return family;
    }
    return table.require(name);
}

std::vector<std::string> namesOfScores(const Array& scores, Job& job) {
    const ArrayPtr names = scores.axes.size() == 2 ? scores.axes[1].coordinates : nullptr;
    std::vector<std::string> texts;
    if (!names || names->dtype != DType::String || !names->isRegular())
        return texts;
    const Block block = readBox(*names, wholeBox(names->shape), job);
    for (int64_t column = 0; column < block.count(); ++column)
        texts.emplace_back(block.stringAt(column));
    return texts;
}

} // namespace tg
