#include "core/formats/collection/collection.h"
#include "core/formats/pickle/pickle.h"
#include "core/formats/pytorch/archive.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg::pytorch {
namespace {

/// A pickle beside the main one. If it is damaged, it spoils only itself.
Listing listSidePickle(Archive& archive, const std::string& name, const std::vector<std::string>& folders,
                       Job& job) {
    Result<Listing> listing = attempt([&] { return archive.listPickle(name, folders); });
    job.checkCancelled();
    if (!listing)
        return {.problems = {listing.error().within(printable(name))}};
    dropRecipes(*listing);
    return listing->arrays.empty() && listing->problems.empty() ? Listing() : std::move(*listing);
}

/// What TorchScript has besides its module. Freezing moves every weight to the constants.
void addScript(Listing& listing, Archive& archive, Job& job) {
    // The module's code calls them CONSTANTS.c0 and so on.
    append(listing, prefixed(listSidePickle(archive, "constants.pkl", {"constants/"}, job), "CONSTANTS.c"));
    const std::vector<std::string> names = archive.namesLeft();
    // Only old files for mobile have tensors that are the bytecode's own.
    if (std::ranges::any_of(names, [](const std::string& name) { return name.starts_with("bytecode/"); }))
        append(listing, prefixed(listSidePickle(archive, "bytecode.pkl", {"bytecode/", "constants/"}, job),
                                 "bytecode/"));
    for (const std::string& name : names) {
        const bool isDebugging =
            name.find('/') == name.npos && name.find("debug") != name.npos && name.ends_with("pkl");
        // A trace keeps the shapes of its inputs, and empty members in place of their values.
        const bool isTrace = name == "traced_inputs.pkl" ||
                             (name.starts_with("traced_inputs/") && archive.peekAt(name).bytes &&
                              archive.peekAt(name).bytes->sizeBound() == 0);
        if (name.starts_with("code/") || name == "bytecode.pkl" || isDebugging || isTrace)
            archive.passOver(name);
    }
}

/// torch.package keeps code, and pickles of any name that share one folder of storages.
Listing listPackage(Archive& archive, Job& job) {
    Listing listing;
    for (const std::string& name : archive.namesLeft()) {
        if (name.ends_with(".py") || name.ends_with(".debug_pkl") || name == ".data/extern_modules" ||
            name == ".data/python_version") {
            archive.passOver(name);
        } else if (!name.ends_with(".storage")) {
            const ByteSourcePtr bytes = archive.peekAt(name).bytes;
            if (bytes && pickle::isBinaryPickle(bytes->peek(0, 3, job)))
                append(listing, named(listSidePickle(archive, name, {".data/"}, job), name));
        }
    }
    return listing;
}

/// Members where tensors belong, which nothing has named.
void addStrays(Listing& listing, Archive& archive, Job& job) {
    std::vector<std::string> unread;
    for (const std::string& name : archive.namesLeft()) {
        // A file manager may leave hidden files in an unpacked archive.
        const auto isIn = [&](const char* folder) {
            return name.starts_with(folder) && name.find("/.") == name.npos;
        };
        if (!std::ranges::any_of(std::array{"data/", ".data/", "constants/", "bytecode/", "traced_inputs/"},
                                 isIn))
            continue;
        Result<std::optional<Listing>> file = attempt([&] { return archive.listFile(name); });
        job.checkCancelled();
        if (file && *file)
            append(listing, named(std::move(**file), name));
        else
            unread.push_back(name);
    }
    if (unread.empty())
        return;
    const int64_t others = std::ssize(unread) - 1;
    listing.problems.emplace_back(
        ErrorKind::Unsupported,
        fmt::format("no tensor describes the data in {}{}, so it cannot be read", inQuotes(unread.front()),
                    others > 0 ? " and " + formatCount(others, "other member") : ""));
}

} // namespace

Listing listArchive(const Input& input, const std::string& folder, std::vector<std::string>& keys, Job& job) {
    Archive archive(input, folder, keys, job);
    Listing listing;
    if (archive.has("data.pkl")) {
        listing = archive.listPickle("data.pkl", {"data/"});
        if (archive.has("constants.pkl"))
            addScript(listing, archive, job);
    } else if (archive.has(exportMarker) || archive.has(oldExportMarker)) {
        listing = listExported(archive, job);
    } else {
        listing = listPackage(archive, job);
    }
    addStrays(listing, archive, job);
    listing.format = "pytorch";
    keys = archive.namesLeft();
    for (std::string& key : keys)
        key.insert(0, folder);
    return listing;
}

} // namespace tg::pytorch
