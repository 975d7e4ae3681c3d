#include "core/samples/export/corrected_classes.h"

#include "core/samples/class_names.h"
#include "core/samples/curation/applying.h"
#include "core/samples/export/chosen_samples.h"

#include <numeric>

namespace tg {
namespace {

/// One numbering for the classes of several splits.
class SharedCodes {
public:
    /// `unnamed` are the codes that some split uses without a name, and that therefore stay as they are.
    explicit SharedCodes(std::set<int64_t> unnamed) : m_unnamed(std::move(unnamed)) {}

    /// Gives those of the split's codes that must change.
    std::map<int64_t, int64_t> add(const Categories& own) {
        std::map<int64_t, int64_t> moves;
        for (const auto& [code, name] : own) {
            if (names.contains(code) && names.at(code) == name)
                continue;
            if (m_codes.contains(name))
                moves[code] = m_codes.at(name);
            else if (!names.emplace(code, name).second)
                names.emplace(moves[code] = freeCode(), name);
        }
        // Only now, as two classes of one split may have one name, like ImageNet's two cranes.
        for (const auto& [code, name] : names)
            m_codes.emplace(name, code);
        return moves;
    }

    Categories names;

private:
    int64_t freeCode() const {
        int64_t code = checkedAdd(names.rbegin()->first, 1);
        while (m_unnamed.contains(code))
            code = checkedAdd(code, 1);
        return code;
    }

    std::set<int64_t> m_unnamed;
    std::map<std::string, int64_t> m_codes;
};

std::set<std::string> otherCorrectedColumns(const ExportedSamples& all, const Edits& edits) {
    std::set<std::string> names;
    for (size_t place = 0; place < all.details.size(); ++place) {
        std::set<std::string> arrays;
        for (const auto& [index, edit] : editsOf(edits, all.dataset.splits[place])) {
            for (const auto& [array, label] : edit.labels)
                arrays.insert(array);
        }
        for (const auto& [name, values] : all.details[place].columns) {
            if (name != all.details[place].labelColumn && arrays.contains(values->name))
                names.insert(name);
        }
    }
    return names;
}

} // namespace

Dataset withSharedCodes(Dataset dataset, Job& job) {
    std::vector<Categories> own;
    std::set<int64_t> unnamed;
    for (const Split& split : dataset.splits) {
        const Categories& names = own.emplace_back(classNamesOf(split, dataset, job));
        for (size_t place = 0; place < split.classCounts.size(); ++place) {
            if (const SampleClass& each = dataset.classes[place];
                each.isNumber && split.classCounts[place] > 0 && !names.contains(each.target))
                unnamed.insert(each.target);
        }
    }
    std::vector<size_t> order(own.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t place) {
        return std::pair(dataset.splits[place].count(), own[place].size());
    });
    SharedCodes shared(std::move(unnamed));
    std::vector<std::map<int64_t, int64_t>> moves(own.size());
    for (const size_t place : order)
        moves[place] = shared.add(own[place]);
    if (std::ranges::all_of(moves, [](const auto& each) { return each.empty(); }))
        return dataset;
    std::vector<SamplePair> pairs(dataset.splits.begin(), dataset.splits.end());
    ExportNotes unused;
    ClassCodes codes(Dataset(), unused, job);
    for (size_t place = 0; place < pairs.size(); ++place) {
        if (own[place].empty())
            continue;
        codes.codes.clear();
        for (const SampleClass& each : dataset.classes)
            codes.codes.push_back(moves[place].contains(each.target) ? moves[place].at(each.target)
                                                                     : each.target);
        pairs[place].labels =
            withCategories(classCodesOf(dataset.splits[place], dataset.classes, codes), shared.names);
    }
    return loadClasses(pairs, job);
}

void correctOtherColumns(ExportedSamples& all, const Edits& edits, Job& job) {
    for (const std::string& name : otherCorrectedColumns(all, edits)) {
        std::vector<SamplePair> pairs;
        std::vector<ArrayPtr*> columns;
        for (size_t place = 0; place < all.details.size(); ++place) {
            ExportedSamples::Details& details = all.details[place];
            const auto column = std::ranges::find(details.columns, name, &SampleTable::Column::name);
            if (column == details.columns.end() || name == details.labelColumn)
                continue;
            pairs.push_back(
                {all.dataset.splits[place].split, all.dataset.splits[place].images, column->values});
            columns.push_back(&column->values);
        }
        const Dataset stored = loadClasses(pairs, job);
        const Dataset corrected = withSharedCodes(relabelled(stored, edits, job).value_or(stored), job);
        ExportNotes unused;
        const ClassCodes codes(corrected, unused, job);
        for (size_t place = 0; place < pairs.size(); ++place)
            *columns[place] = correctedColumn(corrected.splits[place], pairs[place].labels, corrected.classes,
                                              codes, unused, job);
    }
}

} // namespace tg
