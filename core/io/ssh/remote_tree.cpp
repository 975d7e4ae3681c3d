#include "core/io/ssh/remote_tree.h"

#include "core/io/stores/folder_walk.h"
#include "core/text/text.h"

#include <QScopeGuard>

#include <algorithm>
#include <deque>

namespace tg::ssh {
namespace {

constexpr int64_t smallFolderEntries = 2000;
constexpr size_t mostNeighbours = 31;

/// One of the folders that are being listed together.
struct FolderFetch {
    std::string key;
    std::string path;
    bool isNeeded = false;
    HandlePtr handle; ///< Null once it is done.
    int64_t count = 0;
    bool isTooLarge = false;
    FolderListing listing;

    void refuse(const Reply& reply) {
        listing = FolderListing{.fault = Error(ErrorKind::Io, "cannot list the folder: " + reply.reason())};
        handle.reset();
    }

    void add(Reply reply) {
        if (reply.has(StatusCode::EndOfFile)) {
            std::vector<Entry>& entries = listing.entries;
            std::ranges::sort(entries, {}, &Entry::name);
            // A file that is replaced meanwhile may be listed twice.
            entries.erase(std::ranges::unique(entries, {}, &Entry::name).begin(), entries.end());
            return handle.reset();
        }
        if (reply.type != PacketType::Names)
            return refuse(reply);
        // Even an empty reply counts, so that no server can go on for ever.
        count += std::max<int64_t>(std::ssize(reply.names), 1);
        for (NamedInfo& one : entriesIn(std::move(reply)))
            listing.entries.push_back({std::move(one.name), one.info, one.info.kind == FileInfo::Kind::Link});
        if (!isNeeded && count > smallFolderEntries) {
            isTooLarge = true;
            listing = FolderListing();
            handle.reset();
        }
    }
};

void openFolders(const SessionPtr& session, std::vector<FolderFetch>& folders, const Job& job) {
    std::deque<Pending> asked;
    for (const FolderFetch& folder : folders) {
        asked.push_back(session->ask(PacketType::OpenFolder, folder.path));
        // OpenSSH lists a folder as empty if it may read it but not enter it.
        asked.push_back(session->ask(PacketType::Stat, folder.path + "."));
    }
    for (size_t i = 0; i < folders.size(); ++i) {
        const Reply opened = asked[2 * i].get(job);
        if (opened.type == PacketType::Handle)
            folders[i].handle = std::make_shared<const Handle>(session, opened.text);
        else if (opened.has(StatusCode::NoSuchFile) && !folders[i].key.empty())
            folders[i].listing.isMissing = true;
        else
            folders[i].refuse(opened);
        if (const Reply entered = asked[2 * i + 1].get(job); entered.has(StatusCode::PermissionDenied))
            folders[i].refuse(entered);
    }
}

/// A reply has about a hundred names. Nothing tells how many there will be, so each round asks for more.
void readFolders(Session& session, std::vector<FolderFetch>& folders, int64_t room, const Job& job) {
    for (int depth = 3;; depth = std::min(6 * depth, 256)) {
        std::vector<std::pair<FolderFetch*, Pending>> asked;
        std::vector<std::pair<FolderFetch*, Pending>> dates;
        for (FolderFetch& folder : folders) {
            for (int i = 0; folder.handle && i < (folder.isNeeded ? depth : std::min(depth, 19)); ++i) {
                asked.emplace_back(&folder, session.ask(PacketType::ReadFolder, folder.handle->name()));
                if (i >= 2 && asked.size() >= 1024)
                    break;
            }
            if (folder.handle)
                dates.emplace_back(&folder, session.ask(PacketType::Stat, folder.path));
        }
        if (asked.empty())
            return;
        for (auto& [folder, pending] : asked) {
            const int64_t before = folder->count;
            if (folder->handle)
                folder->add(pending.get(job));
            if ((room -= folder->count - before) < 0)
                fail(ErrorKind::OverLimit, "the folder holds more than the limit of {} files",
                     formatCount(limits::folderFiles));
        }
        for (auto& [folder, pending] : dates)
            folder->listing.written = pending.get(job).info.written;
    }
}

std::filesystem::path realPathIn(const Reply& reply) {
    if (reply.has(StatusCode::NoSuchFile) || reply.has(StatusCode::PermissionDenied))
        return {};
    if (reply.type != PacketType::Names || reply.names.size() != 1)
        fail(ErrorKind::Io, "cannot follow a link: {}", reply.reason());
    return reply.names[0].name;
}

void followLinks(Session& session, std::vector<FolderFetch>& folders, const Job& job) {
    const auto askWhere = [&](PacketType type, const std::function<bool(const Entry&)>& isWanted,
                              const std::function<void(FolderListing&, Entry&, const Reply&)>& take) {
        std::vector<std::pair<FolderListing*, Entry*>> places;
        std::vector<std::string> paths;
        for (FolderFetch& folder : folders) {
            for (Entry& entry : folder.listing.entries) {
                if (!isWanted(entry))
                    continue;
                places.emplace_back(&folder.listing, &entry);
                paths.push_back(folder.path + entry.name);
            }
        }
        const std::vector<Reply> replies = askAbout(session, type, paths, job);
        for (size_t i = 0; i < replies.size(); ++i)
            take(*places[i].first, *places[i].second, replies[i]);
    };
    askWhere(
        PacketType::Stat,
        [](const Entry& entry) { return entry.isLink || entry.info.kind == FileInfo::Kind::Unknown; },
        [](FolderListing&, Entry& entry, const Reply& reply) {
            entry.info = reply.info;
            // Opening it will say what is wrong.
            if (entry.info.kind == FileInfo::Kind::Unknown)
                entry.info = {.kind = FileInfo::Kind::Link};
        });
    askWhere(
        PacketType::RealPath, [](const Entry& entry) { return entry.isLink; },
        [](FolderListing& listing, Entry& entry, const Reply& reply) {
            listing.linkTargets[entry.name] =
                entry.info.kind == FileInfo::Kind::Link ? "" : realPathIn(reply);
        });
}

} // namespace

std::filesystem::path realPathAt(Host& host, const std::string& path, const Job& job) {
    std::filesystem::path real;
    host.run(job, [&](const SessionPtr& session) {
        real = realPathIn(session->ask(PacketType::RealPath, path).get(job));
    });
    return real;
}

std::string folderAbove(const std::string& key) {
    return key.size() < 2 ? "" : key.substr(0, key.rfind('/', key.size() - 2) + 1);
}

const Entry* FolderListing::find(std::string_view name) const {
    const auto found = std::ranges::lower_bound(entries, name, std::less(), &Entry::name);
    return found != entries.end() && found->name == name ? &*found : nullptr;
}

RemoteTree::RemoteTree(HostPtr host, const std::string& root)
    : m_host(std::move(host)), m_root(root.ends_with('/') ? root : root + '/') {}

void RemoteTree::fetch(const std::vector<std::string>& folders, size_t needed, const Job& job) {
    std::unique_lock lock(m_mutex);
    job.wait(m_fetchEnded, lock, [&] { return !m_isFetching; });
    std::vector<size_t> lacking;
    for (size_t i = 0; i < folders.size(); ++i) {
        if (!m_folders.contains(folders[i]) && (i < needed || !m_largeFolders.contains(folders[i])))
            lacking.push_back(i);
    }
    m_isFetching = true;
    lock.unlock();
    const auto wakeOthers = qScopeGuard([&] {
        const std::scoped_lock ending(m_mutex);
        m_isFetching = false;
        m_fetchEnded.notify_all();
    });
    for (size_t done = 0; done < lacking.size();) {
        std::vector<FolderFetch> batch;
        m_host->run(job, [&](const SessionPtr& session) {
            batch = std::vector<FolderFetch>(
                std::min<size_t>(session->limits().handles / 4, lacking.size() - done));
            for (size_t i = 0; i < batch.size(); ++i) {
                batch[i].key = folders[lacking[done + i]];
                batch[i].path = pathOf(batch[i].key);
                batch[i].isNeeded = lacking[done + i] < needed;
            }
            openFolders(session, batch, job);
            readFolders(*session, batch, limits::folderFiles - m_entryCount, job);
            followLinks(*session, batch, job);
        });
        done += batch.size();
        for (FolderFetch& folder : batch) {
            const std::vector<Entry>& entries = folder.listing.entries;
            // From now on their second is passing, for all at once.
            for (const Entry& entry : entries)
                m_host->clock().settlesAt(entry.info.written);
            m_entryCount += std::ssize(entries);
            const std::scoped_lock storing(m_mutex);
            if (folder.isTooLarge)
                m_largeFolders.insert(folder.key);
            else
                m_folders.emplace(folder.key, std::move(folder.listing));
        }
    }
}

std::vector<std::string> RemoteTree::withNeighbours(const std::string& folder) const {
    std::vector<std::string> folders{folder};
    const std::string above = folderAbove(folder);
    const FolderListing* parent = folder.empty() ? nullptr : listed(above);
    if (!parent)
        return folders;
    const std::string own = folder.substr(above.size(), folder.size() - above.size() - 1);
    const size_t first =
        std::ranges::lower_bound(parent->entries, own, {}, &Entry::name) - parent->entries.begin();
    const size_t count = parent->entries.size();
    const std::scoped_lock lock(m_mutex);
    for (size_t i = 0; i < std::min<size_t>(count, 4096) && folders.size() <= mostNeighbours; ++i) {
        const Entry& entry = parent->entries[(first + i) % count];
        if (!entry.isFolder() || entry.name.starts_with('.') || entry.name == own)
            continue;
        if (std::string key = above + entry.name + '/';
            !m_folders.contains(key) && !m_largeFolders.contains(key))
            folders.push_back(std::move(key));
    }
    return folders;
}

const FolderListing& RemoteTree::list(const std::string& folder, const Job& job) {
    if (!listed(folder))
        fetch(withNeighbours(folder), 1, job);
    return *listed(folder);
}

void RemoteTree::listIfSmall(const std::string& folder, const Job& job) {
    if (const std::scoped_lock lock(m_mutex); m_folders.contains(folder) || m_largeFolders.contains(folder))
        return;
    fetch(withNeighbours(folder), 0, job);
}

const FolderListing* RemoteTree::listed(const std::string& folder) const {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_folders.find(folder);
    return found == m_folders.end() ? nullptr : &found->second;
}

std::optional<const Entry*> RemoteTree::lookUp(const std::string& key) const {
    for (std::string part = key; !part.empty(); part = folderAbove(part)) {
        const std::string above = folderAbove(part);
        const FolderListing* listing = listed(above);
        if (!listing || listing->fault || listing->isMissing)
            continue;
        const Entry* entry =
            listing->find(part.substr(above.size(), part.find('/', above.size()) - above.size()));
        if (!entry || part == key)
            return entry;
        return entry->info.kind == FileInfo::Kind::File ? std::optional<const Entry*>(nullptr) : std::nullopt;
    }
    return std::nullopt;
}

void RemoteTree::walk(const Job& job, const std::function<void(const std::string&, const Entry*)>& visit) {
    constexpr size_t longestKey = 4096;
    std::optional<FolderLinks> followed;
    std::vector<std::string> level{""};
    // They wait their turn in order, so that a folder with several names gets the one that it has on disk.
    std::set<std::string, decltype(&naturallyBefore)> links(naturallyBefore);
    while (!level.empty() || !links.empty()) {
        if (level.empty()) {
            if (!followed)
                followed = FolderLinks::ofRealPath(realPathOf(".", job));
            const std::string link = links.extract(links.begin()).value();
            if (followed->follows(realPathOf(link, job), realPathOf(folderAbove(link) + ".", job))) {
                list(link + '/', job);
                level.push_back(link + '/');
            }
            continue;
        }
        fetch(level, level.size(), job);
        for (const std::string& folder : std::exchange(level, {})) {
            job.checkCancelled();
            const FolderListing& listing = *listed(folder);
            if (listing.fault && folder.empty())
                throw Error(*listing.fault);
            if (listing.fault)
                visit(folder, nullptr);
            for (const Entry& entry : listing.entries) {
                const std::string key = folder + entry.name;
                if (entry.standsForFile())
                    visit(key, &entry);
                else if (entry.isFolder() && (entry.name.starts_with('.') || key.size() > longestKey))
                    visit(key + '/', nullptr);
                else if (entry.isFolder() && entry.isLink)
                    links.insert(key);
                else if (entry.isFolder())
                    level.push_back(key + '/');
            }
        }
    }
}

std::filesystem::path RemoteTree::realPathOf(const std::string& key, const Job& job) {
    std::unique_lock lock(m_mutex);
    std::optional<std::filesystem::path> real = m_realRoot;
    lock.unlock();
    if (!real) {
        real = realPathAt(*m_host, m_root, job);
        const std::scoped_lock storing(m_mutex);
        m_realRoot = real;
    }
    std::string folder;
    for (const std::filesystem::path& part : std::filesystem::path(key)) {
        if (part.empty() || part == ".")
            continue;
        const FolderListing* listing = listed(folder);
        const Entry* entry = listing ? listing->find(part.native()) : nullptr;
        if (!entry)
            return realPathAt(*m_host, pathOf(key), job);
        real = entry->isLink ? listing->linkTargets.at(entry->name) : *real / part;
        folder += entry->name + '/';
    }
    return *real;
}

} // namespace tg::ssh
