#include "core/formats/zarr/zarr.h"

#include "core/formats/collection/collection.h"
#include "core/formats/support/foreign.h"
#include "core/formats/support/late_problems.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/zarr/describe.h"
#include "core/formats/zarr/kept_arrays.h"
#include "core/formats/zarr/variables.h"
#include "core/formats/zarr/walk.h"
#include "core/io/cloud/listed_folder.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

using namespace zarr;

constexpr auto metadataNames =
    std::to_array<std::string_view>({"zarr.json", ".zarray", ".zgroup", ".zmetadata", ".zattrs"});

std::string pathBetween(const std::string& outer, const std::string& folder) {
    return folder == outer ? "" : folder.substr(outer.size(), folder.size() - outer.size() - 1);
}

/// Names the nodes from `base` on. `opened` is the folder that the user named, which may lie around that.
Listing listNodes(const std::vector<Node>& nodes, const std::string& base, const std::string& opened,
                  const StoreContext& context, Job& job, KeptSources* kept = nullptr) {
    KeptArrays arrays(kept, context);
    Listing listing{.format = "zarr"};
    Variables variables;
    const Node* outermost = nullptr;
    for (const Node& node : nodes) {
        if (!outermost || !node.folder.starts_with(outermost->folder))
            outermost = &node;
        const std::string path = pathBetween(base, node.folder);
        if (node.isGroup) {
            (path.empty() ? listing.attributes : listing.groupAttributes[path]) = node.attributes;
            continue;
        }
        // To zarr-python a folder inside another is a store, whereas a zip is one as a whole.
        const std::string& store = context.store->kind() == StoreKind::Zip ? opened : outermost->folder;
        Origin origin{.key = pathBetween(store, node.folder)};
        if (store != opened)
            origin.files = {pathBetween(opened, store)};
        append(listing, arrays.list(node, path.empty() ? std::string(unnamedArray) : path, origin, job));
        variables.addLast(node, listing);
    }
    variables.decode(listing, job);
    if (context.store->kind() == StoreKind::Tar) { // zarr-python opens none.
        for (Array& array : listing.arrays)
            array.origin.recipe = nullptr;
    }
    return listing;
}

struct ArrayFolder {
    std::string key;
    /// Whether its chunks are named otherwise than those of a version 2 array in the same folder.
    bool hasOwnChunkKeys = false;
};

ArrayFolder arrayFolderOf(const Node& array) {
    const auto encoding = array.version == 3 ? array.metadata.find("chunk_key_encoding") : std::nullopt;
    return {array.folder,
            encoding && (encoding->isString() ? encoding->text() : encoding->textAt("name")) != "v2"};
}

void requireOnlyChunks(const Input& input, const ArrayFolder& folder, Job& job) {
    if (folder.hasOwnChunkKeys && input.store->open(folder.key + ".zarray", job).bytes)
        fail(ErrorKind::Unsupported, "{} describes another array, which is not read; open it by itself",
             inQuotes(folder.key + ".zarray"));
    for (const std::string& key : straysIn(*input.store, folder.key, job)) {
        const bool isFolder = key.ends_with('/');
        const Listing file =
            isFolder ? Listing{}
                     : listCollection({.store = subsetOf(input.store, {key}), .depth = input.depth}, job);
        if (isFolder || !file.arrays.empty() || !file.problems.empty())
            fail(ErrorKind::Unsupported,
                 "{} lies among an array's chunks, and is not read; open it by itself", inQuotes(key));
    }
}

std::vector<Error> unreadAmongChunks(const Input& input, const std::vector<ArrayFolder>& folders, Job& job) {
    std::vector<Error> found;
    for (const ArrayFolder& folder : folders) {
        const auto outcome = attempt([&] { requireOnlyChunks(input, folder, job); });
        job.checkCancelled();
        if (!outcome)
            found.push_back(outcome.error());
    }
    return found;
}

SourcePtr openContents(const Input& input, const std::string& folder, Contents contents, Job& job) {
    if (contents.nodes.empty()) // The folder itself could not be read, or has changed.
        throw contents.problems.empty() ? Error(ErrorKind::Unrecognised, describeForeignFile(input.head))
                                        : contents.problems.front();
    const Node& first = contents.nodes.front();
    // Zipping a store often brings its own folder along.
    const bool isEnclosed = input.store->isArchive() &&
                            contents.nodes.back().folder.starts_with(first.folder) &&
                            std::ranges::all_of(contents.otherFiles, [&](const std::string& key) {
                                return key.starts_with(first.folder) || key.starts_with('.');
                            });
    const bool isStore = first.folder == folder || isEnclosed;
    if (isStore && first.problem)
        throw *first.problem;
    const ByteSourcePtr sample =
        first.problem
            ? nullptr
            : input.store->open(first.consolidatedKey.empty() ? first.key : first.consolidatedKey, job).bytes;
    const std::string base = isStore ? first.folder : folder;
    Listing listing =
        listNodes(contents.nodes, base, folder,
                  StoreContext(input.store, input.store->isRemote() || (sample && sample->hints().remote)),
                  job, input.kept);
    listing.problems = std::move(contents.problems);
    if (!isStore)
        listing.format = storeKindName(input.store->kind());
    if (!contents.otherFiles.empty() && folder.empty()) {
        const SourcePtr others = openInput(
            {.store = subsetOf(input.store, contents.otherFiles), .depth = input.depth, .kept = input.kept},
            job);
        if (!isStore)
            listing.format = others->format();
        append(listing, listingOf(*others, job));
    }
    std::vector<ArrayFolder> arrayFolders;
    for (const Node& node : contents.nodes) {
        if (!node.isGroup && !node.problem)
            arrayFolders.push_back(arrayFolderOf(node));
    }
    return withLateProblems(listedSource(std::move(listing)),
                            std::bind_front(unreadAmongChunks, input, std::move(arrayFolders)));
}

/// `root` is the node in `folder`, if there is one.
SourcePtr openFolder(const Input& input, const std::string& folder, std::optional<Node> root, Job& job) {
    const Store& store = *input.store;
    // Consolidated metadata may be out of date, so it serves only where nothing else does.
    // It does for a large store in a bucket too, where each array would take several round trips.
    const bool isSlow = root && root->isGroup && !cloud::listsQuickly(store, folder, cloud::Depth::Tree, job);
    Contents consolidated;
    if (!root || isSlow || (!store.canList() && root->isGroup))
        consolidated = consolidatedContents(store, folder, root ? &*root : nullptr, job);
    if (store.canList() && (!isSlow || consolidated.nodes.empty()))
        return openContents(input, folder,
                            contentsOf(store, folder, std::move(root), std::move(consolidated), job), job);
    if (!consolidated.nodes.empty()) {
        Listing listing = listNodes(consolidated.nodes, folder, folder, StoreContext(input.store, true), job);
        listing.problems = std::move(consolidated.problems);
        return listedSource(std::move(listing));
    }
    if (!root)
        fail(ErrorKind::Unrecognised, "the server has no Zarr metadata there");
    if (root->problem)
        throw *root->problem;
    const StoreContext context(input.store, true);
    return root->isGroup ? unlistedGroup(*root, context)
                         : listedSource(listNodes({*root}, folder, folder, context, job));
}

SourcePtr open(const Input& input, Job& job) {
    if (!input.file.bytes)
        return openFolder(input, "", readNode(*input.store, "", job), job);
    const int64_t size = input.file.bytes->size(job);
    if (size > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the metadata's {} bytes are over the limit of 256 MiB", size);
    Json document = Json::parse(input.file.bytes->fetch(0, size, job).text(), "the Zarr metadata");
    const std::string folder = folderOf(input.key);
    if (document.find("zarr_format") && !input.key.ends_with(".zattrs"))
        return openFolder(input, folder, nodeFrom(std::move(document), *input.store, input.key, job), job);
    std::optional<Node> root = readNode(*input.store, folder, job);
    if (!root && !document.find("zarr_consolidated_format"))
        throw Error(ErrorKind::Unrecognised, describeForeignFile(input.head));
    return openFolder(input, folder, std::move(root), job);
}

/// The field that marks it may come after any length of attributes, so its name is a reason to look.
bool isMetadataFile(const Input& input) {
    const size_t brace = input.head.find_first_not_of("\xef\xbb\xbf \t\r\n");
    if (brace == std::string::npos || input.head[brace] != '{')
        return false;
    return input.head.find("\"zarr_format\"") != std::string::npos ||
           std::ranges::count(metadataNames, input.key.substr(input.key.rfind('/') + 1)) > 0;
}

bool recognises(const Input& input, Job& job) {
    if (input.file.bytes) // In a folder, metadata is found through the folder.
        return input.store && input.depth == 0 && isMetadataFile(input);
    const Store& store = *input.store;
    const std::optional<Node> root = readNode(store, "", job);
    if (store.canList())
        return root || store.open(".zmetadata", job).bytes || hasNodeInside(store, job);
    // A server may answer every name with a refusal or a web page.
    if (root && root->problem && !isRefusal(store, *root->problem))
        throw *root->problem;
    return root ? !root->problem : store.open(".zmetadata", job).bytes != nullptr;
}

} // namespace

const Format zarrFormat{.recognises = recognises, .open = open, .unlistedFolder = "a Zarr store"};

} // namespace tg
