#include "core/formats/picture_folder/metadata.h"

#include "core/engine/missing_values.h"
#include "core/formats/picture_folder/names.h"
#include "core/formats/support/sample_columns.h"
#include "core/formats/support/table_listing.h"
#include "core/work/job.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_map>

namespace tg::picture_folder {
namespace {

bool isMetadataName(std::string_view name) {
    return name == "metadata.csv" || name == "metadata.jsonl" || name == "metadata.parquet";
}

/// Lower for the likelier name of the column that names the pictures. Nothing for any other.
std::optional<int> rankAsKey(const std::string& name) {
    constexpr auto usual = std::to_array<std::string_view>(
        {"filename", "imagefilename", "filepath", "imagepath", "imgpath", "path", "file", "imagefile",
         "imagename", "imgname", "fname", "image", "img", "imageid", "imgid", "name", "id"});
    std::string words;
    for (const std::string& word : wordsIn(name))
        words += word;
    const auto rank = static_cast<int>(std::ranges::find(usual, words) - usual.begin());
    return rank < std::ssize(usual) || name.ends_with("_file_name") ? std::optional(rank) : std::nullopt;
}

/// Some rows, of which the first is named.
struct Tally {
    int64_t count = 0;
    std::string first;

    void add(const std::string& name) {
        if (count++ == 0)
            first = name;
    }
};

void forEachName(const Array& column, Job& job,
                 const std::function<void(int64_t, const std::string&)>& visit) {
    constexpr int64_t runRows = 64 * KiB;
    for (int64_t first = 0; first < column.shape[0]; first += runRows) {
        job.checkCancelled();
        const Block names =
            readWithValidity(column, {{first, 1, std::min(runRows, column.shape[0] - first)}}, job);
        for (int64_t i = 0; i < names.shape[0]; ++i)
            visit(first + i, names.isMissing(i) ? "" : names.textAt(i));
    }
}

} // namespace

/// Finds a picture by the name that a table gives it.
class Metadata::PictureIndex {
public:
    struct Place {
        std::string_view key;
        uint32_t group = 0;
        uint32_t picture = 0;
    };

    explicit PictureIndex(const Layout& layout) {
        for (uint32_t group = 0; group < layout.groups.size(); ++group) {
            for (uint32_t picture = 0; const std::string_view key : layout.groups[group].pictures)
                m_places.push_back({key, group, picture++});
        }
        std::ranges::sort(m_places, {}, orderOf);
    }

    /// By its path from `folder`, with or without its extension. If it `searches`, by its name alone instead,
    /// anywhere below `folder`. Null unless just one picture fits.
    const Place* find(std::string_view folder, std::string name, bool searches) const {
        std::ranges::replace(name, '\\', '/');
        if (name.find("./") != name.npos || name.find("//") != name.npos)
            name = std::filesystem::path(name).lexically_normal();
        const std::string path = std::string(folder) + name;
        const bool hasExtension = isNamedAsPicture(name);
        const Place* found = nullptr;
        for (const Place& place :
             placesOf(hasExtension ? stemOf(name) : fileNameOf(name), searches ? folder : path)) {
            const std::string_view own = hasExtension ? place.key : withoutExtension(place.key);
            if ((searches ? fileNameOf(own) == name : own == path) && std::exchange(found, &place))
                return nullptr;
        }
        return found;
    }

    struct Matches {
        /// Each picture, with its row.
        std::vector<std::pair<const Place*, int64_t>> found;
        Tally unknown;
    };

    /// Where any name is a path, all are, so that the row of a lost file goes to none of its namesakes.
    Matches match(std::string_view folder, const Array& names, Job& job) const {
        Matches matches;
        for (const bool searches : {false, true}) {
            matches = {};
            forEachName(names, job, [&](int64_t row, const std::string& name) {
                if (const Place* place = find(folder, name, searches))
                    matches.found.emplace_back(place, row);
                else
                    matches.unknown.add(name);
            });
            if (!matches.found.empty())
                break;
        }
        return matches;
    }

private:
    using Order = std::pair<std::string_view, std::string_view>;

    static std::string_view stemOf(std::string_view key) { return withoutExtension(fileNameOf(key)); }
    static Order orderOf(const Place& place) { return {stemOf(place.key), place.key}; }

    /// Those with this stem whose keys begin with `prefix`.
    std::span<const Place> placesOf(std::string_view stem, std::string_view prefix) const {
        const auto found =
            std::ranges::equal_range(m_places, Order(stem, prefix), {}, [&](const Place& place) {
                return Order(stemOf(place.key), place.key.substr(0, prefix.size()));
            });
        return {found.begin(), found.end()};
    }

    std::vector<Place> m_places;
};

Metadata::Metadata(const Input& input, const Layout& layout, std::vector<std::string>& others,
                   Listing& listing, Job& job) {
    std::optional<PictureIndex> index;
    std::erase_if(others, [&](const std::string& key) {
        if (!isMetadataName(fileNameOf(key)) || kindOf(key) == FileKind::Hidden)
            return false;
        if (!index) {
            index.emplace(layout);
            for (const Group& group : layout.groups)
                m_rows.push_back(std::make_shared<std::vector<RowRef>>(group.pictures.size()));
        }
        const auto outcome = attempt([&] { join(input, key, *index, listing, job); });
        if (!outcome)
            listing.warnings.push_back(
                outcome.error().within(printable(key) + " is not joined to the pictures"));
        return static_cast<bool>(outcome);
    });
}

void Metadata::join(const Input& input, const std::string& key, const PictureIndex& index, Listing& listing,
                    Job& job) {
    const StoredFile file = input.store->open(key, job);
    if (!file.bytes)
        fail(ErrorKind::Io, "the file has gone");
    const SourcePtr source = openStoredFile(file, input.store, key, input.depth + 1, job);
    const ArrayPtr whole = wholeTableOf(*source, job);
    Table table = whole ? *whole->table() : Table();
    std::multimap<int, size_t> candidates;
    for (size_t number = 0; const auto& [name, values] : table.columns) {
        if (const auto rank = rankAsKey(name);
            rank && values->shape.size() == 1 && !values->items() && !values->problem())
            candidates.emplace(*rank, number);
        ++number;
    }
    for (const auto& [rank, number] : candidates) {
        const auto [matches, unknown] = index.match(folderOf(key), *table.columns[number].values, job);
        if (matches.empty())
            continue;
        Tally repeated;
        for (const auto& [place, row] : matches) {
            if (RowRef& ref = (*m_rows[place->group])[place->picture]; ref.table < 0)
                ref = {static_cast<int32_t>(m_tables.size()), row};
            else
                repeated.add(std::string(place->key));
        }
        const auto report = [&](const Tally& rows, std::string_view what) {
            const Error problem(ErrorKind::Unsupported,
                                fmt::format("it has {} {}, such as {}; open it by itself to see them",
                                            formatCount(rows.count, "row"), what, inQuotes(rows.first)));
            if (rows.count > 0)
                listing.problems.push_back(problem.within(printable(key)));
        };
        report(unknown, "whose name fits no picture or several");
        report(repeated, "for a picture that has one already");
        for (const Error& problem : source->problems(job))
            listing.problems.push_back(problem.within(printable(key)));
        for (const Error& warning : source->warnings(job))
            listing.warnings.push_back(warning.within(printable(key)));
        if (table.columns[number].name == "file_name") // `paths` says the same.
            table.columns.erase(table.columns.begin() + static_cast<ptrdiff_t>(number));
        m_tables.push_back(std::move(table));
        return;
    }
    fail(ErrorKind::Unsupported, "it has no column, such as 'file_name', that names any of them");
}

std::vector<Array> Metadata::columnsOf(size_t number) const {
    if (m_tables.empty())
        return {};
    std::set<int32_t> used;
    for (const RowRef ref : *m_rows[number])
        used.insert(ref.table);
    used.erase(-1);
    std::vector<std::string> names;
    std::unordered_map<std::string, std::vector<ArrayPtr>> parts;
    for (const int32_t table : used) {
        for (const auto& [name, values] : m_tables[table].columns) {
            const auto [entry, isNew] = parts.try_emplace(name, m_tables.size());
            entry->second[table] = values;
            if (isNew)
                names.push_back(name);
        }
    }
    std::vector<Array> columns;
    for (const std::string& name : names)
        columns.emplace_back(gatheredRows(parts.at(name), m_rows[number])).name = name;
    return columns;
}

} // namespace tg::picture_folder
