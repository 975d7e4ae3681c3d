#include "core/formats/collection/file_listing.h"

#include "core/formats/collection/collection.h"
#include "core/formats/collection/kept_listing.h"
#include "core/formats/collection/member_names.h"
#include "core/formats/collection/other_files.h"
#include "core/formats/collection/packed_files.h"
#include "core/formats/nifti/nifti.h"
#include "core/formats/onnx/onnx.h"
#include "core/formats/sifting.h"
#include "core/formats/support/table_listing.h"
#include "core/formats/table_shards/shard_name.h"
#include "core/formats/table_shards/table_shards.h"
#include "core/io/stores/tar_walker.h"
#include "core/io/stores/unwrap.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QHashFunctions>

#include <algorithm>
#include <set>

namespace tg {
namespace {

using table_shards::Company;
using table_shards::TableFile;

/// What has become of one file.
struct OpenedFile {
    std::string key;
    /// What it adds by itself, unless it is a table that opened.
    Listing listing;
    /// Set if it is a table, or is named as one.
    std::optional<Result<SourcePtr>> table;
    /// It is a table in text, which has to be parsed whole and so waits until the others are known.
    bool isWaiting = false;
    /// A guess at the length of that text.
    int64_t textBytes = 0;
    /// It is such a table, and may be a log. So its faults are not the folder's.
    bool mayBeLog = false;
    /// Kept while its neighbours are opened, since closing an HDF5 file ends the helper that they would
    /// share.
    SourcePtr source;
    /// The keys of the files that hold its values, if it is an ONNX model.
    std::vector<std::string> dataFiles;
};

bool isOneTable(const Source& source, Job& job) {
    const ArrayPtr table = wholeTableOf(source, job);
    return table && source.allArrays(job).size() == table->table()->columns.size();
}

bool looksLikeArchive(std::string_view head) {
    return looksLikeZip(head) || looksLikeTar(head);
}

/// Notes and settings often parse as a table of one row or column.
bool isMeantAsTable(const std::string& key, std::string_view head) {
    return table_shards::isNamedAsTable(key) || isTableOfNumbers(key, head);
}

/// Null if the file is not to be opened now, or at all.
SourcePtr openIfWanted(const Input& file, OpenedFile& opened, Job& job) {
    const std::string& key = file.key;
    const bool hasWaited = std::exchange(opened.isWaiting, false);
    const auto isWanted = [&](const Format* format, const std::string& head, bool isPacked) {
        const FileRole role = format ? roleOf(*format) : FileRole::Picture;
        if (role == FileRole::Arrays || (role == FileRole::Text && hasWaited))
            return true;
        if (role == FileRole::Text && isMeantAsTable(key, head) && !isNamedAsData(key)) {
            constexpr int64_t usualRatio = 8;
            opened.isWaiting = true;
            opened.textBytes =
                std::min(file.file.bytes->sizeBound(), 1024 * GiB) * (isPacked ? usualRatio : 1);
            opened.mayBeLog = !isTableOfNumbers(key, head);
        } else {
            opened.listing = role == FileRole::Picture && format && !isNamedAsData(key)
                                 ? passOver(key)
                                 : foreignFile(key, head);
        }
        return false;
    };
    const bool isJsonShard =
        table_shards::isNamedAsTable(key) && table_shards::ShardName::parse(key).extension == ".json";
    // If its start is damaged, opening it has the words for that.
    const auto start =
        attempt([&] { return hasWaited || isJsonShard ? std::nullopt : packedStartOf(file, job); });
    if (start && *start && (*start)->isOtherTar) {
        opened.listing = unread(key, "it is a compressed tar that does not begin with arrays, so it was not "
                                     "unpacked; open it by itself");
        return nullptr;
    }
    if (start && *start && !isWanted((*start)->format, (*start)->head, true))
        return nullptr;
    const auto sieve = [&](const Format& format, const Input& input) {
        return isWanted(&format, input.head, input.file.bytes != file.file.bytes);
    };
    // Spark and Hugging Face call their JSON Lines ".json", which the reader takes for settings.
    if (isJsonShard && table_shards::ShardName::parse(key).isShard)
        return openStoredFileIf(sieve, file.file, nullptr, "shard.jsonl", file.depth, job);
    // As the file that the user named, it is judged by its content.
    if (isJsonShard && !looksLikeArchive(unwrappedStart(file.file.bytes, KiB, job)))
        return openStoredFileIf(sieve, file.file, nullptr, key, 0, job);
    return openStoredFileIf(sieve, file.file, file.store, key, file.depth, job);
}

void readFile(const Input& file, OpenedFile& opened, Job& job) {
    const std::string& key = file.key;
    const Result<SourcePtr> source = attempt([&] { return openIfWanted(file, opened, job); });
    if (source && *source && isOneTable(**source, job) && !isHiddenKey(key)) {
        opened.table = source;
    } else if (source && *source) {
        opened.listing = seenFromOutside(listingOf(**source, job), key);
        opened.source = *source;
        opened.dataFiles = onnxDataFilesOf(**source);
    } else if (!source) {
        // A member that NumPy would list is listed, with its fault.
        if (source.error().kind() != ErrorKind::Unrecognised || (isNpyName(key) && !isHiddenKey(key)))
            throw source.error();
        opened.listing = foreignFile(key, unwrappedStart(file.file.bytes, KiB, job));
    }
    if ((source && (*source || opened.isWaiting)) || isHiddenKey(key) || !table_shards::isNamedAsTable(key))
        return;
    // Spark writes an empty file of text for a partition without rows.
    const table_shards::ShardName name = table_shards::ShardName::parse(key);
    const bool isEmptyText =
        opened.listing.problems.empty() && unwrappedStart(file.file.bytes, 1, job).empty();
    if (!isEmptyText || name.total > 0)
        opened.table =
            source ? Error(ErrorKind::Damaged, "it is named as a table, but is none") : source.error();
}

void openFileNow(const Input& input, OpenedFile& opened, Job& job) {
    const std::string& key = opened.key;
    const bool isOnDisk = input.store->kind() == StoreKind::Folder;
    if (isOnDisk && isHiddenKey(key)) {
        opened.listing = hiddenFile(input.store->whole(), key, job);
        return;
    }
    Input file{.store = input.store, .key = key, .depth = input.depth + 1};
    const Result<Done> read = capture([&] {
        file.file = input.store->open(key, job);
        if (file.file.bytes && !isNiftiImageFile(*input.store, key, job))
            readFile(file, opened, job);
    });
    job.checkCancelled();
    if (read)
        return;
    const Error& fault = read.error();
    opened.isWaiting = false;
    if (table_shards::isNamedAsTable(key) && !isHiddenKey(key))
        opened.table = fault;
    const bool isLink =
        isOnDisk ? fault.isDamage() : input.store->kind() == StoreKind::Tar && !fault.isDamage();
    if (!file.file.bytes && isNamedAsNote(key))
        opened.listing = passOver(key);
    // Neither a folder nor a broken link need stand for an array, and neither is damage.
    else if (key.ends_with('/') || (!file.file.bytes && isLink))
        opened.listing = {.problems = {fault.withKind(ErrorKind::Unsupported).within(printable(key))}};
    else
        opened.listing = {.arrays = {{.name = loneArrayName(key),
                                      .layout = Unreadable{fault, "unknown"},
                                      .origin = {.files = {key}}}}};
}

bool prepareFileToKeep(OpenedFile& file) {
    if (file.table && !*file.table && !isLasting(file.table->error()))
        return false;
    return (file.table || !file.listing.format.empty() || file.listing.passedOver.empty()) &&
           prepareToKeep(file.listing);
}

void openFileOf(const Input& input, OpenedFile& opened, Job& job) {
    // A glance at a note costs less than keeping it.
    if (!input.kept || isHiddenKey(opened.key) ||
        (!opened.isWaiting && isNamedAsNote(opened.key) && !table_shards::isNamedAsTable(opened.key)))
        return openFileNow(input, opened, job);
    SourcePtr source;
    const auto open = [&](const Input& traced) {
        OpenedFile file = opened;
        openFileNow(traced, file, job);
        source = std::exchange(file.source, nullptr);
        return file;
    };
    opened = keptOr<OpenedFile>(input, {opened.isWaiting ? "text" : "file", opened.key}, job, open,
                                prepareFileToKeep);
    opened.source = std::move(source);
}

/// Leaves out the files that are only passed over, of which there may be millions, and counts them.
std::vector<OpenedFile> openAll(const Input& input, const std::vector<std::string>& keys, Workload workload,
                                FileKinds& passedOver, Job& job) {
    constexpr size_t batchSize = 512;
    const std::vector<std::string> listed = table_shards::byproductsAmong(keys);
    const std::set<std::string_view> byproducts(listed.begin(), listed.end());
    std::vector<OpenedFile> files;
    for (size_t first = 0; first < keys.size(); first += batchSize) {
        std::vector<OpenedFile> batch(std::min(batchSize, keys.size() - first));
        const auto openOne = [&](int64_t i) {
            batch[i].key = keys[first + i];
            if (byproducts.contains(batch[i].key))
                batch[i].listing = passOver(batch[i].key);
            else
                openFileOf(input, batch[i], job);
        };
        job.forEach(std::ssize(batch), openOne, workload);
        for (OpenedFile& file : batch) {
            file.source = nullptr;
            const Listing& its = file.listing;
            if (file.table || file.isWaiting || its.passedOver.empty() || !its.format.empty()) {
                files.push_back(std::move(file));
                continue;
            }
            for (const auto& [kind, count] : its.passedOver)
                passedOver[kind] += count;
        }
    }
    return files;
}

/// A model's external data is part of it. A sound file of some format may hold more, and so stays.
void dropDataFiles(std::vector<OpenedFile>& files) {
    std::set<std::string> keys;
    for (const OpenedFile& file : files)
        keys.insert(file.dataFiles.begin(), file.dataFiles.end());
    std::erase_if(files, [&](const OpenedFile& file) {
        const bool isSound = !file.listing.format.empty() && file.listing.problems.empty();
        return keys.contains(file.key) && !isSound && !file.table && file.dataFiles.empty();
    });
}

Company companyOf(const std::vector<OpenedFile>& files) {
    Company company = Company::None;
    for (const OpenedFile& file : files) {
        if (file.table || file.listing.arrays.empty())
            continue;
        // A fitted model often lies beside the tables that it was fitted to, as does an archive of them.
        const std::string& format = file.listing.format;
        constexpr auto others =
            std::to_array<std::string_view>({"pickle", "joblib", "csv", "tsv", "jsonl", "parquet", "arrow"});
        if (std::ranges::find(others, format) == others.end())
            return Company::Tensors;
        company = Company::OtherArrays;
    }
    return company;
}

Listing passOverWithWarning(const std::string& key, const Error& reason) {
    Listing listing = passOver(key);
    listing.warnings.push_back(reason.within(printable(key) + " is passed over"));
    return listing;
}

/// Nobody who wants a tensor should wait for a log. Files with like names share their fate, as they may be
/// the shards of one table.
void passOverLogs(std::vector<OpenedFile>& files) {
    constexpr int64_t mostOfOneTable = 32 * MiB;
    std::map<std::pair<std::string, std::string>, std::vector<OpenedFile*>> tables;
    for (OpenedFile& file : files) {
        if (file.isWaiting && file.mayBeLog) {
            const table_shards::ShardName name = table_shards::ShardName::parse(file.key);
            tables[{name.folder, name.base}].push_back(&file);
        }
    }
    int64_t left = 4 * mostOfOneTable;
    for (const auto& [name, shards] : tables) {
        int64_t bytes = 0;
        for (const OpenedFile* file : shards)
            bytes += std::min(file->textBytes, GiB);
        const bool isLog = isNamedAsLog(name.first + name.second);
        if (!isLog && bytes <= std::min(left, mostOfOneTable)) {
            left -= bytes;
            continue;
        }
        for (OpenedFile* file : shards) {
            file->isWaiting = false;
            file->listing = isLog || file != shards[0]
                                ? passOver(file->key)
                                : passOverWithWarning(
                                      file->key, {ErrorKind::OverLimit,
                                                  "it is much text to parse for a "
                                                  "table that lies beside other arrays; open it by itself"});
        }
    }
}

/// The logs of several runs are numbered too, and lie in folders such as "rate=0.1".
bool mayBeJoined(const OpenedFile& file, Company company) {
    if (!file.table || !file.mayBeLog || company != Company::Tensors)
        return file.table.has_value();
    const table_shards::ShardName name = table_shards::ShardName::parse(file.key);
    return name.total > 0 || (name.isNumbered && name.base == "part");
}

/// For a table that is no shard of another.
Listing listedApart(OpenedFile& file, Company company, Job& job) {
    const Result<SourcePtr>& source = *file.table;
    Result<Listing> listing = attempt([&] {
        return source ? seenFromOutside(listingOf(**source, job), file.key) : std::move(file.listing);
    });
    if (!listing)
        return {.problems = {listing.error().within(printable(file.key))}};
    if (!file.mayBeLog || company != Company::Tensors)
        return std::move(*listing);
    if (const auto faulty = std::ranges::find_if(listing->arrays, &Array::problem);
        faulty != listing->arrays.end())
        return passOverWithWarning(file.key, *faulty->problem());
    if (const std::vector<Error> problems = source ? (*source)->problems(job) : std::vector<Error>();
        !problems.empty())
        return passOverWithWarning(file.key, problems[0]);
    return std::move(*listing);
}

/// What tables add to a listing. It holds them, so that their addresses stand for no others while it is kept.
struct ListedTables {
    Listing listing;
    std::vector<TableFile> tables;
};

ListedTables keptTables(const Input& input, KeptSources::Part part, const std::vector<TableFile>& tables,
                        Job& job, const std::function<Listing(const Store&, std::vector<TableFile>&)>& list) {
    const auto make = [&](const Input& traced) {
        ListedTables made{.tables = tables};
        made.listing = list(traced.store->whole(), made.tables);
        return made;
    };
    if (!input.kept || tables.empty())
        return make(input);
    for (const TableFile& table : tables)
        part.inputs += table.source ? fmt::format(" {}", fmt::ptr(table.source->get()))
                                    : table.key + table.source.error().message();
    return keptOr<ListedTables>(input, part, job, make,
                                [](ListedTables& made) { return prepareToKeep(made.listing); });
}

} // namespace

Listing listFiles(const Input& input, const std::vector<std::string>& keys, bool isBesideTensors, Job& job) {
    const auto first =
        attempt([&] { return keys.empty() ? nullptr : input.store->open(keys[0], job).bytes; });
    const bool isRemote = input.store->isRemote() || (first && *first && (*first)->hints().remote);
    const Workload workload = isRemote ? Workload::Waiting : Workload::Decoding;
    Listing others;
    std::vector<OpenedFile> files = openAll(input, keys, workload, others.passedOver, job);
    dropDataFiles(files);
    const Company company = isBesideTensors ? Company::Tensors : companyOf(files);
    if (company == Company::Tensors)
        passOverLogs(files);
    std::vector<OpenedFile*> waiting;
    for (OpenedFile& file : files) {
        if (file.isWaiting)
            waiting.push_back(&file);
    }
    // A large file is parsed on all threads, which it cannot be inside a task.
    const auto small =
        std::ranges::partition(waiting, [](const OpenedFile* file) { return file->textBytes > 8 * MiB; });
    for (OpenedFile* file : std::ranges::subrange(waiting.begin(), small.begin()))
        openFileOf(input, *file, job);
    job.forEach(
        std::ssize(small), [&](int64_t i) { openFileOf(input, *small[i], job); }, workload);

    std::vector<TableFile> tables;
    for (const OpenedFile& file : files) {
        if (mayBeJoined(file, company))
            tables.push_back({file.key, *file.table});
    }
    const std::string setting = std::to_string(static_cast<int>(company));
    const size_t ofKeys = input.kept && !tables.empty() ? qHashRange(keys.begin(), keys.end()) : 0;
    auto [listing, joined] = keptTables(input, {"joined", "", fmt::format("{} {}", setting, ofKeys)}, tables,
                                        job, [&](const Store& store, std::vector<TableFile>& shards) {
                                            return table_shards::join(store, keys, shards, company, job);
                                        });
    auto table = joined.begin();
    for (OpenedFile& file : files) {
        const auto listApart = [&](const Store&, std::vector<TableFile>&) {
            return listedApart(file, company, job);
        };
        if (!file.table)
            append(listing, std::move(file.listing));
        else if (!mayBeJoined(file, company) || !table++->isTaken)
            append(listing, keptTables(input, {"table", file.key, setting},
                                       {TableFile{file.key, *file.table}}, job, listApart)
                                .listing);
    }
    append(listing, std::move(others));
    return std::move(listing);
}

} // namespace tg
