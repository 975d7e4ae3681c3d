#include "core/formats/table_shards/joined_table.h"

#include "core/engine/concatenation.h"
#include "core/formats/support/table_listing.h"
#include "core/formats/table_shards/common_type.h"
#include "core/work/job.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

namespace tg::table_shards {
namespace {

using ShardList = std::vector<const Shard*>;

/// Writers give an empty shard whatever columns they like.
ShardList shardsWithRows(const Family& family) {
    ShardList shards;
    for (const Shard& shard : family.shards) {
        if (shard.rows() > 0)
            shards.push_back(&shard);
    }
    const auto first = std::ranges::find_if(family.shards, [](const Shard& shard) { return !!shard.table; });
    if (shards.empty() && first != family.shards.end())
        shards.push_back(&*first);
    return shards;
}

/// The arrays of one name, by the number of their shard.
struct NamedParts {
    std::string name;
    std::vector<std::pair<size_t, ArrayPtr>> parts;
};

/// In the order in which the names first appear.
std::vector<NamedParts> byName(const ShardList& shards,
                               const std::function<std::vector<Table::Column>(const Shard&)>& arraysOf) {
    std::vector<NamedParts> all;
    std::unordered_map<std::string, size_t> places;
    for (size_t number = 0; number < shards.size(); ++number) {
        for (const auto& [name, values] : arraysOf(*shards[number])) {
            const auto [place, isNew] = places.try_emplace(name, all.size());
            if (isNew)
                all.push_back({name});
            all[place->second].parts.emplace_back(number, values);
        }
    }
    return all;
}

std::vector<NamedParts> columnsByName(const ShardList& shards) {
    return byName(shards, [](const Shard& shard) { return shard.table->table()->columns; });
}

std::vector<ArrayPtr> partsOf(const NamedParts& column, const ShardList& shards, Job& job) {
    job.checkCancelled();
    std::vector<ColumnPart> parts;
    for (auto next = column.parts.begin(); const Shard* shard : shards) {
        const bool hasIt = next != column.parts.end() && next->first == parts.size();
        // JSON may leave out a key whose value is null.
        if (!hasIt && shard->source().format() != "jsonl")
            fail(ErrorKind::Damaged, "the shard {} lacks the column {}, which {} has", inQuotes(shard->key()),
                 inQuotes(column.name), inQuotes(shards[column.parts[0].first]->key()));
        parts.push_back({shard->key(), shard->rows(), hasIt ? next++->second : nullptr});
    }
    return inCommonType(parts, job);
}

Array joinedColumn(const NamedParts& column, const ShardList& shards, int64_t rows, Job& job) {
    if (shards.size() == 1) {
        Array only = *column.parts[0].second;
        only.origin.files.insert(only.origin.files.begin(), shards[0]->key());
        return only;
    }
    Result<Array> joined = attempt([&] { return concatenated(column.name, partsOf(column, shards, job)); });
    if (joined)
        return std::move(*joined);
    return {.name = column.name,
            .shape = {rows},
            .layout = Unreadable{joined.error(), column.parts[0].second->typeName()}};
}

std::optional<int64_t> integerIn(const std::string& text) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// As pyarrow reads it: integers if all its values are, and otherwise text.
Array partitionColumn(const std::string& name, const ShardList& shards, Job& job) {
    std::vector<std::optional<std::string>> values;
    for (const Shard* shard : shards) {
        const auto& partitions = shard->name.partitions;
        const auto found = std::ranges::find(partitions, name, [](const auto& one) { return one.first; });
        values.push_back(found != partitions.end() ? found->second : std::nullopt);
    }
    const bool isInteger =
        std::ranges::all_of(values, [](const auto& text) { return !text || integerIn(*text); });
    std::vector<ArrayPtr> parts;
    for (size_t i = 0; i < shards.size(); ++i) {
        job.checkCancelled();
        const std::string text = values[i].value_or("");
        Block fill = Block::ofStrings({1}, std::array{std::string_view(text)});
        if (isInteger) {
            fill = Block::allocate(DType::Int64, {1});
            fill.writable<int64_t>()[0] = integerIn(text).value_or(0);
        }
        Array part = *constantArray(fill, {shards[i]->rows()});
        if (!values[i])
            part.validity = constantArray({DType::Bool, {1}, Bytes::from({'\0'})}, part.shape);
        parts.push_back(std::make_shared<const Array>(std::move(part)));
    }
    Array column = concatenated(name, parts);
    column.header.emplace_back("from", "the names of folders");
    return column;
}

void addPartitions(std::vector<Array>& columns, const ShardList& shards, Job& job) {
    std::unordered_set<std::string> names;
    for (const Array& column : columns)
        names.insert(column.name);
    for (const Shard* shard : shards) {
        for (const auto& [name, value] : shard->name.partitions) {
            if (names.insert(name).second) // polars keeps the column in the files too.
                columns.push_back(partitionColumn(name, shards, job));
        }
    }
}

/// Those that every shard derives, such as pictures from columns of pixels, in their place around the table.
void addDerived(Listing& listing, const ShardList& shards, int64_t rows, Job& job) {
    const auto derivedOf = [&](const Shard& shard) {
        std::vector<Table::Column> arrays;
        for (const ArrayPtr& array : shard.source().derivedArrays(job)) {
            if (!array->shape.empty() && array->shape[0] == shard.rows())
                arrays.push_back({array->name, array});
        }
        return arrays;
    };
    // A matrix has its file's own order of columns.
    const bool areInOneOrder = std::ranges::all_of(shards, [&](const Shard* shard) {
        return std::ranges::equal(shard->columns(), shards[0]->columns(), {}, &Table::Column::name,
                                  &Table::Column::name);
    });
    const Array table = std::exchange(listing.derived, {}).at(0);
    for (const NamedParts& derived : byName(shards, derivedOf)) {
        if (derived.name == shards[0]->table->name) {
            listing.derived.push_back(table);
        } else if (areInOneOrder && derived.parts.size() == shards.size()) {
            Array joined = joinedColumn(derived, shards, rows, job);
            if (joined.problem())
                continue;
            // With a file of its own it would not stand for the whole source.
            joined.origin = {};
            listing.derived.push_back(std::move(joined));
        }
    }
}

/// Says which files were joined, and derives the file of each row.
void tellOfJoin(Listing& listing, const ShardList& shards, Job& job) {
    constexpr size_t mostNamed = 10;
    std::string name = "file";
    for (int copy = 2; std::ranges::count(listing.arrays, name, &Array::name) > 0; ++copy)
        name = fmt::format("file ({})", copy);
    Categories files;
    std::vector<ArrayPtr> parts;
    std::string named;
    for (const Shard* shard : shards) {
        job.checkCancelled();
        if (parts.size() < mostNamed)
            named += (parts.empty() ? "" : ", ") + inQuotes(shard->key());
        Block code = Block::allocate(DType::Int64, {1});
        code.writable<int64_t>()[0] = std::ssize(parts);
        files.emplace(std::ssize(parts), shard->key().substr(folderOf(shard->key()).size()));
        parts.push_back(constantArray(code, {shard->rows()}));
    }
    if (shards.size() > mostNamed)
        named += fmt::format(" and {} more", formatCount(static_cast<int64_t>(shards.size() - mostNamed)));
    Array& codes = listing.derived.emplace_back(concatenated(name, parts));
    codes.categories = std::make_shared<const Categories>(std::move(files));
    codes.header.emplace_back("from", "the names of files");
    listing.warnings.emplace_back(
        ErrorKind::Unsupported,
        fmt::format("{} have the same columns, and are joined into one table; its array {} gives each "
                    "row's file",
                    named, inQuotes(name)));
}

/// Gives the sentence that says which rows are lost, if any are.
std::string reportFaults(Listing& listing, const Family& family, Job& job) {
    std::vector<std::string> lost = family.missing;
    int64_t lostCount = family.missingCount;
    const int64_t all = std::ssize(family.shards) + family.missingCount;
    if (family.missingCount > 0)
        listing.problems.emplace_back(
            ErrorKind::Truncated,
            fmt::format("{} of a table's {} {} missing{} {}", formatCount(family.missingCount),
                        formatCount(all, "shard"), family.missingCount == 1 ? "is" : "are",
                        family.missingCount == 1 ? ":" : ", such as", inQuotes(lost.at(0))));
    for (const Shard& shard : family.shards) {
        if (!shard.table) {
            const Error& fault = shard.file->source.error();
            const bool isForeign = fault.kind() == ErrorKind::Unrecognised;
            listing.problems.push_back(
                fault.withKind(isForeign ? ErrorKind::Damaged : fault.kind()).within(printable(shard.key())));
            lost.push_back(shard.key());
            ++lostCount;
            continue;
        }
        for (const Error& problem : shard.source().problems(job))
            listing.problems.push_back(problem.within(printable(shard.key())));
        for (const Error& warning : shard.source().warnings(job))
            listing.warnings.push_back(warning.within(printable(shard.key())));
    }
    if (lost.empty())
        return {};
    return fmt::format("it lacks the rows of {} of its {}{} {}", formatCount(lostCount),
                       formatCount(all, "shard"), lostCount == 1 ? ":" : ", such as", inQuotes(lost[0]));
}

} // namespace

Listing joinedTable(const Family& family, Job& job) {
    Listing faults;
    const std::string omission = reportFaults(faults, family, job);
    const ShardList shards = shardsWithRows(family);
    if (shards.empty())
        return faults;
    int64_t rows = 0;
    for (const Shard* shard : shards)
        rows = checkedAdd(rows, shard->rows());
    const auto markShort = [&](Array& array) {
        if (omission.empty())
            return;
        array.omission = omission;
        array.header.emplace_back("warning", omission);
        array.origin.recipe = nullptr;
    };
    std::vector<Array> columns;
    for (const NamedParts& named : columnsByName(shards)) {
        Array& column = columns.emplace_back(joinedColumn(named, shards, rows, job));
        const auto classes = family.classes.find(column.name);
        const DTypeKind kind = dtypeKind(column.dtype);
        if (classes != family.classes.end() && !column.categories && !column.pictures() &&
            (kind == DTypeKind::Signed || kind == DTypeKind::Unsigned))
            column.categories = std::make_shared<const Categories>(classes->second);
    }
    addPartitions(columns, shards, job);
    std::ranges::for_each(columns, markShort);
    Listing listing = tableListing(shards[0]->source().format(), rows, std::move(columns));
    addDerived(listing, shards, rows, job);
    listing.warnings = std::move(faults.warnings);
    if (family.isGuessed && shards.size() > 1)
        tellOfJoin(listing, shards, job);
    std::ranges::for_each(listing.derived, markShort);
    if (family.shards.size() == 1)
        listing.attributes = shards[0]->source().attributes();
    else
        listing.attributes.emplace_back("shards", ItemCount{std::ssize(family.shards)});
    listing.problems = std::move(faults.problems);
    return listing;
}

bool haveSameColumns(const Shard& a, const Shard& b) {
    const auto namesOf = [](const Shard& shard) {
        std::vector<std::string_view> names;
        for (const Table::Column& column : shard.columns())
            names.emplace_back(column.name);
        std::ranges::sort(names);
        return names;
    };
    return a.columns().size() == b.columns().size() && namesOf(a) == namesOf(b);
}

std::optional<Error> disagreementIn(const Family& family, Job& job) {
    const ShardList shards = shardsWithRows(family);
    for (const NamedParts& column : columnsByName(shards)) {
        const auto isUnreadable = [](const auto& part) { return part.second->problem() != nullptr; };
        if (std::ranges::any_of(column.parts, isUnreadable))
            continue;
        if (const auto parts = attempt([&] { return partsOf(column, shards, job); }); !parts)
            return parts.error();
    }
    return std::nullopt;
}

} // namespace tg::table_shards
