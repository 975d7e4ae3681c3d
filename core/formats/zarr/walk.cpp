#include "core/formats/zarr/walk.h"

#include "core/io/bytes/file_source.h"
#include "core/io/cloud/listed_folder.h"
#include "core/io/stores/folder_walk.h"
#include "core/io/stores/remote_folder.h"
#include "core/os/file.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <map>

namespace tg::zarr {
namespace {

/// A zip keeps each earlier version of a file too, as in "zarr (replaced).json".
bool isMetadata(std::string_view name, bool isInNode) {
    constexpr auto starts =
        std::to_array<std::string_view>({".zarray", ".zattrs", ".zgroup", ".zmetadata", ".ncz"});
    return (isInNode && (name == "zarr.json" || name.starts_with("zarr (replaced"))) ||
           std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// If `path` ends like the key of a chunk, as "0.0" and "c/0/0" do, the length of what comes before.
std::optional<size_t> beforeChunkKey(std::string_view path) {
    std::optional<size_t> length;
    for (size_t end = path.size(); end > 0;) {
        const size_t begin = path.rfind('/', end - 1) + 1;
        std::string_view part = path.substr(begin, end - begin);
        part.remove_prefix(part.starts_with("c.") || (part == "c" && length) ? 1 : 0);
        if (part.find_first_not_of("0123456789.") != part.npos || (part.empty() && !length))
            break;
        length = begin;
        end = std::max<size_t>(begin, 1) - 1;
    }
    return length;
}

/// Beside chunks and metadata there are a zip's earlier versions of them, and the drafts and locks of
/// writers.
bool belongsToArray(std::string_view name) {
    if (!name.empty() && std::ranges::all_of(name, [](char c) { return c == '.' || (c >= '0' && c <= '9'); }))
        return true;
    name = name.substr(0, std::min(name.find(" (replaced"), name.find('/')));
    return name == "c" || name == "zarr" || name.starts_with('.') || beforeChunkKey(name) ||
           isMetadata(name, true) || name.ends_with(".partial") || name.ends_with(".__lock");
}

class Walk {
public:
    Walk(const Store& store, bool stopsAtFirst, Job& job)
        : m_store(store), m_stopsAtFirst(stopsAtFirst), m_job(job) {
        if (store.pathOnDisk(".") || remoteFolderOf(store))
            m_links = FolderLinks::ofRealPath(realPathOf(store, ".", job));
    }

    Contents from(const std::string& folder, std::optional<Node> node, Contents consolidated = {}) {
        m_found.problems = std::move(consolidated.problems);
        for (Node& listed : consolidated.nodes)
            m_consolidated.try_emplace(listed.folder, std::move(listed));
        visit(folder, orConsolidated(std::move(node), folder), 0, false);
        // An array without chunks needs no folder.
        for (auto& [name, listed] : m_consolidated)
            m_found.nodes.push_back(std::move(listed));
        if (!m_consolidated.empty())
            std::ranges::stable_sort(m_found.nodes, naturallyBefore, &Node::folder);
        for (const std::string& orphan : m_orphans)
            m_found.problems.emplace_back(ErrorKind::Damaged,
                                          fmt::format("{} holds chunks, but no metadata of an array",
                                                      orphan.empty() ? "the group" : inQuotes(orphan)));
        if (isFull()) {
            m_found.otherFiles.clear();
            m_found.problems.emplace_back(ErrorKind::OverLimit,
                                          fmt::format("outside its Zarr arrays the folder holds more than "
                                                      "the limit of {} files, which are not shown",
                                                      formatCount(limits::folderFiles)));
        }
        std::ranges::sort(m_found.otherFiles);
        return std::move(m_found);
    }

private:
    bool isFull() const { return std::ssize(m_found.otherFiles) > limits::folderFiles; }

    std::optional<Node> orConsolidated(std::optional<Node> own, const std::string& folder) {
        auto listed = m_consolidated.extract(folder);
        return own || !listed ? std::move(own) : std::move(listed.mapped());
    }

    void visit(const std::string& folder, std::optional<Node> node, int depth, bool isInGroup) {
        const bool isNode = node.has_value();
        const bool isArray = isNode && !node->isGroup;
        const auto list = [&] { return attempt([&] { return m_store.namesIn(folder, m_job); }); };
        // A folder that we may not enter fails every probe, and is no sign of Zarr.
        if (isNode && node->problem && node->problem->kind() == ErrorKind::Io && !list()) {
            m_found.problems.push_back(node->problem->within(printable(folder)));
            return;
        }
        if (isNode)
            m_found.nodes.push_back(std::move(*node));
        if (isArray || isDone() || (!isNode && isFull()))
            return;
        if (depth > limits::nesting) {
            m_found.problems.emplace_back(
                ErrorKind::OverLimit,
                fmt::format("folders nest beyond the limit of {} levels", limits::nesting));
            return;
        }
        Result<std::vector<std::string>> names = list();
        m_job.checkCancelled();
        if (!names) {
            m_found.problems.push_back(names.error().within(printable(folder)));
            return;
        }
        const std::vector<std::string> linked = m_store.linkedFoldersIn(folder, m_job);
        names->insert(names->end(), linked.begin(), linked.end());
        if (!m_stopsAtFirst)
            std::ranges::sort(*names, naturallyBefore);
        isInGroup |= isNode;
        for (const std::string& name : *names) {
            const std::string key = folder + name;
            if (isDone() || key == "__MACOSX/" || (!name.ends_with('/') && isMetadata(name, isNode)))
                continue;
            // A group may give its members any name. Elsewhere, a hidden folder is not entered.
            const bool isHidden = name.starts_with('.');
            std::optional<Node> inner;
            if (name.ends_with('/') && (isNode || !isHidden))
                inner = orConsolidated(readNode(m_store, key, m_job), key);
            if (!name.ends_with('/') || (isHidden && !inner && m_links))
                addOther(key, isInGroup);
            else if (std::ranges::binary_search(linked, name))
                follow(key, std::move(inner), depth + 1, isInGroup);
            else
                visit(key, std::move(inner), depth + 1, isInGroup);
        }
    }

    void addOther(const std::string& key, bool isInGroup) {
        if (const std::optional<size_t> length = isInGroup ? beforeChunkKey(key) : std::nullopt)
            m_orphans.insert(key.substr(0, *length));
        else if (!isFull())
            m_found.otherFiles.push_back(key);
    }

    /// A group's member shows under each of its names. Any other folder, and a linked group behind a link,
    /// is entered only if the walk does not cover it anyway, so that no cycle forms.
    void follow(const std::string& link, std::optional<Node> node, int depth, bool isInGroup) {
        const bool isMember = isInGroup && node && (!node->isGroup || !m_isBehindLink);
        const std::string above = folderOf(link.substr(0, link.size() - 1)) + ".";
        if (!m_links->follows(realPathOf(m_store, link, m_job), realPathOf(m_store, above, m_job)) &&
            !isMember)
            return;
        const bool wasBehindLink = std::exchange(m_isBehindLink, true);
        visit(link, std::move(node), depth, isInGroup);
        m_isBehindLink = wasBehindLink;
    }

    bool isDone() const { return m_stopsAtFirst && (!m_found.nodes.empty() || isFull()); }

    const Store& m_store;
    bool m_stopsAtFirst;
    Job& m_job;
    std::optional<FolderLinks> m_links; ///< For a folder on a disk, here or elsewhere.
    bool m_isBehindLink = false;
    std::map<std::string, Node> m_consolidated; ///< Those whose folders have not been met.
    std::set<std::string> m_orphans;
    Contents m_found;
};

} // namespace

Contents contentsOf(const Store& store, const std::string& folder, std::optional<Node> root,
                    Contents consolidated, Job& job) {
    return Walk(store, false, job).from(folder, std::move(root), std::move(consolidated));
}

std::vector<std::string> straysIn(const Store& store, const std::string& folder, Job& job) {
    std::vector<std::string> keys;
    const std::optional<std::string> path = store.pathOnDisk(folder + ".");
    if (!path) {
        // Paging through the names of a million chunks would take minutes.
        if (!cloud::listsQuickly(store, folder, cloud::Depth::Names, job))
            return keys;
        for (const std::string& name : store.namesIn(folder, job)) {
            if (!belongsToArray(name) && name != "__MACOSX/")
                keys.push_back(folder + name);
        }
        return keys;
    }
    // There may be millions of chunks, whose names are not worth keeping and sorting.
    const bool isListed = os::forEachNameIn(*path, [&](std::string_view name) {
        job.checkCancelled();
        if (belongsToArray(name))
            return;
        const auto status = os::statusOf(fmt::format("{}/{}", *path, name));
        keys.push_back(fmt::format("{}{}{}", folder, name, status && status->isFolder ? "/" : ""));
    });
    if (!isListed && errno != ENOENT)
        fail(ErrorKind::Io, "cannot list the folder: {}", systemReason(errno));
    std::ranges::sort(keys);
    return keys;
}

bool hasNodeInside(const Store& store, Job& job) {
    return !Walk(store, true, job).from("", std::nullopt).nodes.empty();
}

} // namespace tg::zarr
