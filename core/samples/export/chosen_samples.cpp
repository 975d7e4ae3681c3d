#include "core/samples/export/chosen_samples.h"

#include "core/engine/concatenation.h"
#include "core/engine/slicer.h"
#include "core/work/job.h"

namespace tg {
namespace {

/// Empty if the arrays can follow one another.
std::string obstacleAmong(const std::map<size_t, ArrayPtr>& arrays) {
    for (const auto& [split, array] : arrays) {
        if (std::string obstacle = obstacleToConcatenating(*arrays.begin()->second, *array);
            !obstacle.empty())
            return obstacle;
    }
    return {};
}

} // namespace

ChosenSamples::ChosenSamples(const ExportedSamples& all, std::optional<size_t> onlySplit,
                             const ClassCodes& codes, ExportNotes& notes, Job& job)
    : m_all(all), m_codes(codes), m_notes(notes), m_job(job) {
    std::set<size_t> splits;
    for (const SampleRef& sample : all.samples) {
        if (sample.split != onlySplit.value_or(sample.split))
            continue;
        m_samples.push_back(sample);
        splits.insert(sample.split);
    }
    m_splits.assign(splits.begin(), splits.end());
}

ChosenSamples::BySplit ChosenSamples::bySplit(const std::function<ArrayPtr(size_t)>& arrayOfSplit) const {
    BySplit arrays;
    for (const size_t split : m_splits) {
        if (ArrayPtr array = arrayOfSplit(split))
            arrays.emplace(split, std::move(array));
    }
    return arrays;
}

ArrayPtr ChosenSamples::gathered(const BySplit& arrays) {
    if (arrays.empty())
        return nullptr;
    std::vector<size_t> splits;
    std::vector<ArrayPtr> parts;
    std::vector<int64_t> firstRows(m_all.dataset.splits.size(), noSample);
    for (int64_t row = 0; const auto& [split, array] : arrays) {
        splits.push_back(split);
        parts.push_back(array);
        firstRows[split] = std::exchange(row, row + array->shape[0]);
    }
    if (!m_rows.contains(splits)) {
        SampleList list(m_samples.size());
        std::ranges::transform(m_samples, list.begin(), [&](const SampleRef& sample) {
            return firstRows[sample.split] == noSample ? noSample : firstRows[sample.split] + sample.index;
        });
        m_rows.emplace(splits, SharedSamples(std::move(list)));
    }
    const ArrayPtr whole =
        parts.size() == 1 ? parts[0] : std::make_shared<const Array>(concatenated(parts[0]->name, parts));
    Array chosen = *gatheredSamples(whole, m_rows.at(splits), m_job.runtime());
    chosen.header = whole->header; // Parquet's writer tells decimals and dictionaries by it.
    // The whole keeps only what its parts have in common, and their dictionaries may differ in length.
    const auto isDictionary = [](const ArrayPtr& part) {
        return part->header.find("dictionary entries").has_value();
    };
    if (chosen.categories && !isDictionary(whole) && std::ranges::any_of(parts, isDictionary))
        chosen.header.emplace_back("dictionary entries", ItemCount{std::ssize(*chosen.categories)});
    return std::make_shared<const Array>(std::move(chosen));
}

ArrayPtr ChosenSamples::images() {
    const BySplit arrays = bySplit([&](size_t split) { return m_all.dataset.splits[split].images; });
    if (const std::string obstacle = obstacleAmong(arrays); !obstacle.empty())
        fail(ErrorKind::Unsupported,
             "the splits have different kinds of images, {}; export one split, or class folders", obstacle);
    return gathered(arrays);
}

ArrayPtr ChosenSamples::paths() {
    return gathered(bySplit([&](size_t split) {
        const PictureFiles* files = m_all.dataset.splits[split].images->pictures();
        return files ? files->paths : nullptr;
    }));
}

ArrayPtr ChosenSamples::storedLabelsOf(size_t split) const {
    const ArrayPtr labels = labelsAsStored(m_all.dataset.splits[split], m_all.details[split].storedLabels,
                                           m_all.dataset.classes, m_codes, m_notes, m_job);
    return labels ? withCategories(labels, {}) : nullptr;
}

ArrayPtr ChosenSamples::labels() {
    const BySplit arrays = bySplit([&](size_t split) { return storedLabelsOf(split); });
    const std::string obstacle = obstacleAmong(arrays);
    if (obstacle.empty())
        return gathered(arrays);
    m_notes.add(fmt::format("The labels are written as int64, since the splits differ: {}.", obstacle));
    return classCodes();
}

ArrayPtr ChosenSamples::classCodes() {
    return gathered(bySplit([&](size_t place) {
        const Split& split = m_all.dataset.splits[place];
        return split.labels ? classCodesOf(split, m_all.dataset.classes, m_codes) : nullptr;
    }));
}

ArrayPtr ChosenSamples::classNames() const {
    const Dataset& dataset = m_all.dataset;
    std::vector<std::string> names;
    for (const int64_t code : m_codes.codes)
        names.push_back(m_codes.names.contains(code) ? m_codes.names.at(code) : std::to_string(code));
    SampleList places(m_samples.size());
    std::ranges::transform(m_samples, places.begin(), [&](const SampleRef& sample) {
        const Split& split = dataset.splits[sample.split];
        return split.labels && !dataset.classes[split.classOf[sample.index]].isMissing
                   ? int64_t{split.classOf[sample.index]}
                   : noSample;
    });
    return names.empty() ? nullptr
                         : gatheredSamples(arrayOfStrings(names), std::move(places), m_job.runtime());
}

ArrayPtr ChosenSamples::indices() const {
    Block indices = Block::allocate(DType::Int64, {std::ssize(m_samples)});
    std::ranges::transform(m_samples, indices.writable<int64_t>().begin(), &SampleRef::index);
    return arrayOf("indices", indices);
}

ArrayPtr ChosenSamples::splitNames() const {
    std::vector<std::string> names;
    std::ranges::transform(m_all.dataset.splits, std::back_inserter(names), &Split::split);
    SampleList places(m_samples.size());
    std::ranges::transform(m_samples, places.begin(), &SampleRef::split);
    return gatheredSamples(arrayOfStrings(names), std::move(places), m_job.runtime());
}

std::vector<ChosenSamples::Column> ChosenSamples::columnsOfSplit(size_t place) const {
    const Split& split = m_all.dataset.splits[place];
    const ExportedSamples::Details& details = m_all.details[place];
    std::vector<Column> columns;
    for (const auto& [name, values] : details.columns) {
        const bool isLabels = split.labels && name == details.labelColumn;
        if (m_all.hasImages && (isLabels || values == split.images))
            continue;
        if (values->problem() || values->table()) {
            m_notes.addColumn("Left out, as they cannot be read", name);
        } else if (isLabels && split.labels != details.storedLabels) {
            columns.push_back({name, correctedColumn(split, details.storedLabels, m_all.dataset.classes,
                                                     m_codes, m_notes, m_job)});
        } else {
            columns.push_back({name, values});
        }
    }
    return columns;
}

std::vector<ChosenSamples::Column> ChosenSamples::columns() {
    std::vector<std::string> names;
    std::map<std::string, BySplit> byName;
    for (const size_t split : m_splits) {
        for (const auto& [name, values] : columnsOfSplit(split)) {
            if (!byName.contains(name))
                names.push_back(name);
            byName[name][split] = values;
        }
    }
    std::vector<Column> columns;
    for (const std::string& name : names) {
        m_job.checkCancelled();
        BySplit& arrays = byName.at(name);
        const auto areLabels = [&](const auto& each) {
            return m_all.dataset.splits[each.first].labels && m_all.details[each.first].labelColumn == name;
        };
        if (!obstacleAmong(arrays).empty() && std::ranges::all_of(arrays, areLabels)) {
            for (auto& [split, labels] : arrays) {
                Array codes = *classCodesOf(m_all.dataset.splits[split], m_all.dataset.classes, m_codes);
                codes.header = labels->header;
                labels = withCategories(std::make_shared<const Array>(std::move(codes)), m_codes.names);
            }
        }
        if (obstacleAmong(arrays).empty()) {
            columns.push_back({name, gathered(arrays)});
            continue;
        }
        m_notes.addColumn("Written once for each split, as their types differ", name);
        for (const auto& own : arrays)
            columns.push_back({m_all.dataset.splits[own.first].split + "/" + name, gathered({own})});
    }
    return columns;
}

ArrayPtr arrayOfStrings(const std::vector<std::string>& strings) {
    return arrayOf("names", Block::ofStrings({std::ssize(strings)},
                                             std::vector<std::string_view>(strings.begin(), strings.end())));
}

ArrayPtr withCategories(const ArrayPtr& array, const Categories& names) {
    Array named = *array;
    named.categories = names.empty() ? nullptr : std::make_shared<const Categories>(names);
    return std::make_shared<const Array>(std::move(named));
}

int64_t countMissing(const Array& array, Job& job) {
    if (!array.validity)
        return 0;
    const Array& marks = *array.validity;
    const AxisCuts runs = std::holds_alternative<Chunked>(marks.layout)
                              ? std::get<Chunked>(marks.layout).grid[0]
                              : AxisCuts::every(samplesWithin(MiB, marks), marks.shape[0]);
    int64_t missing = 0;
    for (int64_t run = 0; run < runs.parts(); ++run) {
        const Block block =
            readBox(marks, sampleBox(marks.shape, runs.begin(run), runs.end(run) - runs.begin(run)), job);
        missing += std::ranges::count(block.values<uint8_t>(), 0);
    }
    return missing;
}

} // namespace tg
