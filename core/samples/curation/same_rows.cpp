#include "core/samples/curation/same_rows.h"

#include "core/formats/support/splits.h"
#include "core/formats/support/table_listing.h"
#include "core/samples/export/table_splits.h"
#include "core/samples/table/sample_table.h"

namespace tg {
namespace {

/// With its last slash, or empty.
std::string groupHolding(const std::string& name) {
    return name.substr(0, name.rfind('/') + 1);
}

std::string withoutLastSlash(const std::string& group) {
    return group.substr(0, group.rfind('/'));
}

bool isGroupOfSplit(const std::string& group) {
    const std::string name = withoutLastSlash(group);
    return !splitNamedBy(name.substr(groupHolding(name).size())).empty();
}

/// As `lieTogether`, but an array of no split does not go with one of some split, as it may with several.
bool describes(const Array& inner, const Array& outer) {
    const auto flattened = [](const Array& array) {
        Array flat{.name = array.name, .shape = array.shape};
        std::ranges::replace(flat.name, '/', '_');
        return flat;
    };
    return lieTogether(outer, inner) && lieTogether(flattened(inner), flattened(outer));
}

/// Whether the images of two pairs are columns of one split, as `x_query` and `x_gallery` are not.
bool areColumnsOfOneSplit(const Source& source, const Array& first, const Array& second, Job& job) {
    if (source.traits().hasRowGroups)
        return !first.shape.empty() && !second.shape.empty() && first.shape[0] == second.shape[0];
    return describes(first, second) && describes(second, first) &&
           ((first.pictures() && second.pictures()) || isGroupOfSplit(groupHolding(first.name)) ||
            wholeTableOf(source, job));
}

/// A table with its columns, or an array that is in none.
struct RowHolder {
    ArrayPtr array;
    std::vector<std::string> names;
};

std::vector<RowHolder> holdersOfRows(const Source& source, int64_t count, Job& job) {
    constexpr size_t mostArrays = 100'000;
    std::vector<ArrayPtr> arrays;
    size_t seen = 0;
    source.forEachArray(job, [&](const ArrayPtr& array) {
        if (!array->shape.empty() && array->shape[0] == count)
            arrays.push_back(array);
        return ++seen < mostArrays;
    });
    std::map<std::string, ArrayPtr> groups;
    std::map<std::string, RowHolder> byName;
    for (const ArrayPtr& array : arrays) {
        ArrayPtr outermost = array;
        std::vector<std::string> names{array->name};
        for (std::string group = groupHolding(array->name); !group.empty();) {
            const auto [known, isNew] = groups.try_emplace(withoutLastSlash(group));
            if (isNew)
                known->second = source.find(known->first, job);
            if (const ArrayPtr& table = known->second; table && table->table() && table->shape[0] == count)
                names.push_back((outermost = table)->name);
            group = groupHolding(known->first);
        }
        RowHolder& holder = byName.try_emplace(outermost->name, RowHolder{outermost}).first->second;
        holder.names.insert(holder.names.end(), names.begin(), names.end());
    }
    std::vector<RowHolder> holders;
    for (auto& [name, holder] : byName)
        holders.push_back(std::move(holder));
    return holders;
}

/// In a source that is one table, or one of records.
std::vector<std::string> namesInTable(const Source& source, const Array& table, Job& job) {
    std::vector<std::string> names{table.name};
    const auto add = [&](const ArrayPtr& array) {
        if (array && !array->shape.empty() && array->shape[0] == table.shape[0])
            names.push_back(array->name);
    };
    for (const auto& [label, values] : table.table()->columns) {
        add(values);
        if (source.traits().hasRowGroups)
            add(source.find("features/" + label, job));
    }
    std::ranges::for_each(source.derivedArrays(job), add);
    return names;
}

/// For an array that is in no pair, such as an embedding: its namesakes in the splits beside its own.
std::vector<SamplePair> namesakesOf(const Source& source, const SamplePair& own, Job& job) {
    constexpr int64_t mostChildren = 10'000;
    const std::string group = groupHolding(own.images->name);
    if (!isGroupOfSplit(group))
        return {own};
    std::vector<SamplePair> pairs;
    const std::string parent = withoutLastSlash(groupHolding(withoutLastSlash(group)));
    for (const Entry& entry : source.children(parent, 0, mostChildren, job).entries) {
        const auto namesakeOf = [&](const ArrayPtr& array) {
            return array && array->name.starts_with(group)
                       ? source.find(entry.name + "/" + array->name.substr(group.size()), job)
                       : nullptr;
        };
        if (entry.name + "/" == group) {
            pairs.push_back(own);
            pairs.back().split = entry.name;
        } else if (const ArrayPtr images =
                       isGroupOfSplit(entry.name + "/") ? namesakeOf(own.images) : nullptr;
                   images && !images->shape.empty()) {
            pairs.push_back({entry.name, images, namesakeOf(own.labels)});
        }
    }
    return pairs.size() > 1 && std::ranges::count(pairs, own.images, &SamplePair::images) > 0
               ? pairs
               : std::vector{own};
}

/// What an array is called but for its split: "depth" for both "train/depth" and "test_depth".
std::string columnNameOf(const Array& array) {
    const std::string name = array.name.substr(groupHolding(array.name).size());
    std::string rest;
    for (size_t first = 0, end = 0; first < name.size(); first = end + 1) {
        end = std::min(name.find_first_of("-_. ", first), name.size());
        if (const std::string word = name.substr(first, end - first); splitNamedBy(word).empty())
            rest += word + " ";
    }
    return rest;
}

/// Masks are decoded otherwise than pictures, and all the splits must be alike.
ArrayPtr decodedLike(const ArrayPtr& pictures, const Array& model) {
    if (!pictures->pictures() || !model.pictures() || !model.pictures()->areMasks)
        return pictures;
    Array masks = *pictures;
    PictureFiles files = *masks.pictures();
    files.areMasks = true;
    std::get<Items>(masks.layout).pictures = std::make_shared<const PictureFiles>(std::move(files));
    return std::make_shared<const Array>(std::move(masks));
}

} // namespace

std::vector<std::string> arraysOfSameRows(const SourcePtr& source, const Location& location,
                                          const std::string& name, Job& job) {
    const bool isOfRecords = source->traits().hasRowGroups;
    if (const ArrayPtr table =
            isOfRecords ? source->find(std::string(wholeTable), job) : wholeTableOf(*source, job)) {
        const std::vector<std::string> names = namesInTable(*source, *table, job);
        return std::ranges::count(names, name) > 0 ? names : std::vector{name};
    }
    const ArrayPtr array = isOfRecords ? nullptr : source->find(name, job);
    if (!array || array->shape.empty())
        return {name};
    std::vector<RowHolder> holders = holdersOfRows(*source, array->shape[0], job);
    const auto holdsIt = [&](const RowHolder& holder) { return std::ranges::count(holder.names, name) > 0; };
    const auto found = std::ranges::find_if(holders, holdsIt);
    if (found == holders.end())
        return {name};
    const RowHolder own = *found;
    // The samples of an outer group, such as AnnData's X, have the arrays of inner ones for columns.
    ArrayPtr outer = own.array;
    for (const RowHolder& holder : holders) {
        if ((holder.array->shape.size() > 1 || holder.array->pictures()) &&
            groupHolding(holder.array->name).size() < groupHolding(outer->name).size() &&
            describes(*own.array, *holder.array))
            outer = holder.array;
    }
    std::erase_if(holders, [&](const RowHolder& holder) { return !describes(*holder.array, *outer); });
    std::vector<std::string> names;
    for (const RowHolder& holder : holders)
        names.insert(names.end(), holder.names.begin(), holder.names.end());
    // Two tables, or two splits, may be of one length by chance.
    if (std::ranges::count_if(holders,
                              [](const RowHolder& holder) { return holder.array->table() != nullptr; }) > 1)
        return own.names;
    ArrayPtr images;
    for (const SamplePair& pair :
         holders.size() > 1 ? findPairs(source, location, job) : std::vector<SamplePair>()) {
        if (std::ranges::count(names, pair.images->name) == 0)
            continue;
        if (images && !areColumnsOfOneSplit(*source, *images, *pair.images, job))
            return own.names;
        images = pair.images;
    }
    return names;
}

std::vector<SamplePair> splitsLike(const Source& source, const std::vector<SamplePair>& pairs,
                                   const SamplePair& own, Job& job) {
    if (own.images->table())
        return tablesOfSplits(source, own, job);
    if (pairs.size() < 2)
        return namesakesOf(source, own, job);
    const auto isOwn = [&](const SamplePair& pair) { return pair.images->name == own.images->name; };
    std::vector<std::vector<SamplePair>> splits;
    for (const SamplePair& pair : pairs) {
        const auto same = std::ranges::find_if(splits, [&](const std::vector<SamplePair>& split) {
            return areColumnsOfOneSplit(source, *split.front().images, *pair.images, job);
        });
        std::vector<SamplePair>& split = same != splits.end() ? *same : splits.emplace_back();
        // The main one has the split's name, and the others those of their arrays or longer ones.
        split.insert(
            !split.empty() && pair.split != pair.images->name &&
                    (split[0].split == split[0].images->name || pair.split.size() < split[0].split.size())
                ? split.begin()
                : split.end(),
            pair);
    }
    const bool isMain = !(own.images->pictures() && own.images->pictures()->areMasks) &&
                        std::ranges::any_of(splits, [&](const auto& split) { return isOwn(split.front()); });
    const auto isLike = [column = columnNameOf(*own.images)](const ArrayPtr& array) {
        return array && columnNameOf(*array) == column;
    };
    std::vector<SamplePair> chosen;
    for (const std::vector<SamplePair>& split : splits) {
        SamplePair pair = split.front();
        if (std::ranges::any_of(split, isOwn))
            pair = own;
        else if (const auto like = std::ranges::find_if(split, isLike, &SamplePair::images);
                 like != split.end())
            pair = *like;
        else if (!isMain)
            pair.images =
                isLike(pair.masks)
                    ? pair.masks
                    : source.find(groupHolding(pair.images->name) +
                                      own.images->name.substr(groupHolding(own.images->name).size()),
                                  job);
        if (!pair.images || (isOwn(pair) && std::ranges::none_of(split, isOwn)))
            continue;
        pair.split = split.front().split;
        pair.images = isOwn(pair) ? pair.images : decodedLike(pair.images, *own.images);
        chosen.push_back(std::move(pair));
    }
    return chosen;
}

} // namespace tg
