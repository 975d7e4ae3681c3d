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
ArrayPtr withClassNames(const Split& split, const std::vector<SampleClass>& classes) {
    if (split.labels->dtype == DType::String || split.labels->categories)
        return split.labels;
    Array labels = *split.labels;
    if (sampleValues(labels) > 1 && !labels.validity) {
        Block codes = Block::allocate(DType::Int64, {labels.shape[0]});
        std::ranges::transform(split.classOf, codes.writable<int64_t>().begin(),
                               [&](int32_t place) { return classes[place].target; });
        labels = *arrayOf(labels.name, codes);
    }
    Categories names;
    for (const SampleClass& each : classes) {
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

std::string SampleTable::add(std::initializer_list<std::string> names, ArrayPtr values) {
    const auto* free = std::ranges::find_if(names, [&](const std::string& name) { return !find(name); });
    std::string name = free != names.end() ? *free : *std::prev(free);
    while (find(name))
        name += '_';
    columns.push_back({name, std::move(values)});
    return name;
}

void SampleTable::setLabels(const Split& labelled, const std::vector<SampleClass>& classes,
                            const ArrayPtr& stored) {
    const ArrayPtr labels = withClassNames(labelled, classes);
    if (const auto own = std::ranges::find(columns, stored, &Column::values); own != columns.end())
        own->values = labels;
    else
        add({"label", labels->name.substr(groupAround(labels->name).size())}, labels);
    pair->labels = labels;
}

bool lieTogether(const Array& first, const Array& second) {
    const std::string_view one = splitIn(first.name);
    const std::string_view other = splitIn(second.name);
    return !first.shape.empty() && !second.shape.empty() && first.shape[0] == second.shape[0] &&
           second.name.starts_with(groupAround(first.name)) && (other.empty() || one == other);
}

SampleTable sampleTableAround(const Source& source, const SamplePair& pair, Job& job) {
    // A model may have a million tensors, and none is worth waiting for them all.
    constexpr size_t mostArrays = 100'000;
    const Array& anchor = *pair.images;
    SampleTable table{pair.split, anchor.shape[0], {}, SamplePair{pair.split, pair.images}};
    if (anchor.table()) {
        for (const auto& [name, values] : anchor.table()->columns)
            table.columns.push_back({name, values});
        return table;
    }
    const bool isOfRecords = source.traits().hasRowGroups;
    const std::string group = groupAround(anchor.name);
    bool hasAnchor = false;
    const auto offer = [&](const ArrayPtr& array) {
        const bool isAnchor = array->name == anchor.name;
        hasAnchor |= isAnchor;
        if (isAnchor || (lieTogether(anchor, *array) && !array->table() && array != pair.classNames))
            table.columns.push_back({array->name.substr(group.size()), isAnchor ? pair.images : array});
    };
    // The rows of two features belong together only if they come from the same records.
    if (const ArrayPtr records = isOfRecords ? source.find(std::string(wholeTable), job) : nullptr) {
        for (const auto& [name, values] : records->table()->columns) {
            if (records->shape[0] != table.count)
                break;
            const bool isAnchor = anchor.name == values->name || anchor.name == "features/" + name;
            hasAnchor |= isAnchor;
            table.columns.push_back({name, isAnchor ? pair.images : values});
        }
    } else if (!isOfRecords) {
        size_t seen = 0;
        source.forEachArray(job, [&](const ArrayPtr& array) {
            offer(array);
            return ++seen < mostArrays;
        });
    }
    if (!hasAnchor)
        table.columns.insert(table.columns.begin(), {anchor.name.substr(group.size()), pair.images});
    return table;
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
        const bool lacksNames = labels->dtype != DType::String && !labels->categories;
        const std::vector pairs(lacksNames ? 1 : 0, *table.pair);
        if (const Result<Dataset> dataset = attempt([&] { return loadDataset(pairs, job); });
            lacksNames && dataset)
            labels = withClassNames(dataset->splits[0], dataset->classes);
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

bool givesOrder(const Array& column) {
    return column.pictures()
               ? column.pictures()->paths != nullptr
               : !column.items() && hasOneCellEach(column) && dtypeKind(column.dtype) != DTypeKind::Complex;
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
