#include "core/samples/table/sample_table.h"

#include "core/formats/mnist/mnist.h"
#include "core/formats/support/splits.h"
#include "core/formats/support/table_listing.h"
#include "core/samples/dataset.h"
#include "core/samples/samples.h"

#include <QRegularExpression>
#include <fmt/format.h>

#include <set>

namespace tg {
namespace {

/// A source of records lists each record's arrays, and has its columns in a table.
std::vector<ArrayPtr> arraysWithRows(const Source& source, Job& job) {
    std::vector<ArrayPtr> arrays;
    if (const ArrayPtr table =
            source.traits().hasRowGroups ? source.find(std::string(wholeTable), job) : nullptr) {
        for (const auto& [label, values] : table->table()->columns) {
            Array column = *values;
            column.name = label;
            arrays.push_back(std::make_shared<const Array>(std::move(column)));
        }
        return arrays;
    }
    arrays = source.allArrays(job);
    std::erase_if(arrays, [](const ArrayPtr& array) { return array->shape.empty(); });
    return arrays;
}

/// The split that a word of its name tells of, as in "train/label" and "x_test". Empty if none does.
std::string_view splitIn(const std::string& name) {
    static const QRegularExpression joints(QStringLiteral("[-_./ ]"));
    for (const QString& word : QString::fromStdString(name).split(joints)) {
        if (const std::string_view split = splitNamedBy(word.toStdString()); !split.empty())
            return split;
    }
    return {};
}

std::string groupAround(const std::string& name) {
    return name.substr(0, name.rfind('/') + 1);
}

struct Candidate {
    std::string split;
    std::string group; ///< Empty, or with its last slash.
    std::optional<SamplePair> pair;
};

std::vector<Candidate> splitsOf(const SourcePtr& source, const Location& location,
                                const std::vector<ArrayPtr>& arrays, Job& job) {
    std::vector<Candidate> splits;
    for (const SamplePair& pair : findPairs(source, location, job)) {
        const std::string group = source->traits().hasRowGroups ? "" : groupAround(pair.images->name);
        // A second column of pictures in a table makes no second set of samples.
        if (!pair.images->shape.empty() &&
            !(pair.images->pictures() && std::ranges::count(splits, group, &Candidate::group) > 0))
            splits.push_back({pair.split, group, pair});
    }
    if (wholeTableOf(*source, job) || source->traits().hasRowGroups)
        return splits.empty() ? std::vector<Candidate>(1) : splits;
    std::set<std::string> seen;
    for (const ArrayPtr& array : arrays) {
        // The outermost table around it, or the group that is named as a split.
        for (size_t slash = array->name.find('/'); slash != std::string::npos;
             slash = array->name.find('/', slash + 1)) {
            const std::string name = array->name.substr(0, slash);
            if (std::ranges::count(splits, name + "/", &Candidate::group) > 0)
                break;
            if (!seen.insert(name).second)
                continue;
            const ArrayPtr table = source->find(name, job);
            if ((table && table->table()) || !splitNamedBy(name.substr(groupAround(name).size())).empty()) {
                splits.push_back({name, name + "/"});
                break;
            }
        }
    }
    return splits.empty() ? std::vector<Candidate>(1) : splits;
}

const Candidate& chosenSplit(const std::vector<Candidate>& splits, const std::optional<std::string>& wanted) {
    std::vector<std::string> names;
    for (const Candidate& each : splits) {
        if (wanted ? each.split == *wanted : splits.size() == 1)
            return each;
        if (!each.split.empty())
            names.push_back(inQuotes(each.split));
    }
    fail(ErrorKind::Usage, "{}; the source has {}",
         wanted ? "there is no split " + inQuotes(*wanted) : "choose a split with --split",
         names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

int64_t commonestLength(const std::vector<ArrayPtr>& arrays) {
    std::map<int64_t, int64_t> counts;
    for (const ArrayPtr& array : arrays)
        ++counts[array->shape[0]];
    if (counts.empty())
        fail(ErrorKind::Usage, "the source has no array with a row for each sample");
    return std::ranges::max_element(counts, {},
                                    [](const auto& each) { return std::pair(each.second, each.first); })
        ->first;
}

/// Labels get the names that the catalogue or the user's file has for them, and one-hot rows their numbers.
ArrayPtr withClassNames(const SamplePair& pair, Job& job) {
    if (pair.labels->dtype == DType::String || pair.labels->categories)
        return pair.labels;
    const Result<Dataset> dataset = attempt([&] { return loadDataset({pair}, job); });
    if (!dataset)
        return pair.labels;
    Array labels = *pair.labels;
    if (sampleValues(labels) > 1 && !labels.validity) {
        Block codes = Block::allocate(DType::Int64, {labels.shape[0]});
        std::ranges::transform(dataset->splits[0].classOf, codes.writable<int64_t>().begin(),
                               [&](int32_t place) { return dataset->classes[place].target; });
        labels = *arrayOf(labels.name, codes);
    }
    Categories names;
    for (const SampleClass& each : dataset->classes) {
        if (each.name != each.label)
            names[each.target] = each.name;
    }
    if (!names.empty())
        labels.categories = std::make_shared<const Categories>(std::move(names));
    return std::make_shared<const Array>(std::move(labels));
}

} // namespace

const SampleTable::Column* SampleTable::find(std::string_view name) const {
    if (const auto own = std::ranges::find(columns, name, &Column::name); own != columns.end())
        return &*own;
    const auto ofArray = [&](std::string_view array) {
        const auto isIt = [&](const Column& column) { return column.values->name == array; };
        return std::ranges::count_if(columns, isIt) == 1 ? &*std::ranges::find_if(columns, isIt) : nullptr;
    };
    if (const Column* column = ofArray(name))
        return column;
    const ArrayPtr role = !pair             ? nullptr
                          : name == "label" ? pair->labels
                          : name == "image" ? pair->images
                                            : nullptr;
    const auto own = std::ranges::find(columns, role, &Column::values);
    if (own != columns.end())
        return &*own;
    return name == "label" ? find("labels") : nullptr;
}

const SampleTable::Column& SampleTable::require(std::string_view name) const {
    if (const Column* column = find(name))
        return *column;
    constexpr size_t most = 12;
    std::vector<std::string> names;
    for (const Column& column : std::span(columns).first(std::min(most, columns.size())))
        names.push_back(inQuotes(column.name));
    fail(ErrorKind::Usage, "there is no column {}; there are {}{}", inQuotes(name), fmt::join(names, ", "),
         columns.size() > most ? " and more" : "");
}

SampleTable sampleTableOf(const SourcePtr& opened, const Location& location,
                          const std::optional<std::string>& split, Job& job) {
    const SourcePtr source = withPartner(location, opened, job);
    std::vector<ArrayPtr> arrays = arraysWithRows(*source, job);
    const std::vector<Candidate> splits = splitsOf(source, location, arrays, job);
    const Candidate& chosen = chosenSplit(splits, split);
    std::erase_if(arrays, [&](const ArrayPtr& array) {
        if (!chosen.group.empty() || splits.size() == 1)
            return !array->name.starts_with(chosen.group);
        // Splits that lie side by side, as "x_train" and "x_test" do.
        const std::string_view own = splitIn(array->name);
        return !own.empty() && own != splitIn(chosen.split);
    });
    SampleTable table{chosen.split, chosen.pair ? chosen.pair->images->shape[0] : 0, {}, chosen.pair};
    if (!table.pair || source->traits().hasRowGroups) {
        table.count = commonestLength(arrays);
        table.pair.reset();
    }
    for (const ArrayPtr& array : arrays) {
        if (array->shape[0] == table.count && !(table.pair && array == table.pair->classNames))
            table.columns.push_back({array->name.substr(chosen.group.size()), array});
    }
    if (!table.pair)
        return table;
    const auto adopt = [&](const ArrayPtr& array) {
        const auto own =
            std::ranges::find(table.columns, array->name, [](const auto& each) { return each.values->name; });
        if (own != table.columns.end())
            own->values = array;
        else
            table.columns.push_back({array->name.substr(groupAround(array->name).size()), array});
    };
    adopt(table.pair->images);
    if (ArrayPtr& labels = table.pair->labels) {
        if (const std::optional<Error> mismatch = countMismatch(*table.pair->images, *labels))
            throw *mismatch;
        labels = withClassNames(*table.pair, job);
        adopt(labels);
    }
    return table;
}

ArrayPtr comparableValues(const SampleTable::Column& column) {
    const Array& values = *column.values;
    if (const Error* problem = values.problem())
        throw problem->within(values.place());
    if (values.pictures() && values.pictures()->paths)
        return values.pictures()->paths;
    if (values.items())
        fail(ErrorKind::Usage, "the column {} holds {}, which cannot be compared", inQuotes(column.name),
             values.pictures() ? "pictures" : "lists of several lengths");
    return column.values;
}

bool hasOneCellEach(const Array& column) {
    return !column.problem() && sampleValues(column) == 1;
}

ArrayPtr tableOfSamples(const SampleTable& table, const std::vector<int64_t>& indices,
                        const Runtime& runtime) {
    std::vector<Array> columns;
    for (const auto& [name, values] : table.columns) {
        columns.push_back(values->problem() ? *values : *gatheredSamples(values, indices, runtime));
        columns.back().name = name;
    }
    Array gathered = tableOfColumns(std::string(wholeTable), std::ssize(indices), columns, 0);
    gathered.isDerived = true;
    return std::make_shared<const Array>(std::move(gathered));
}

} // namespace tg
