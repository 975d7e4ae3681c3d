#include "core/io/ssh/sftp_store.h"

#include "core/io/http/remote_file.h"
#include "core/io/ssh/remote_tree.h"
#include "core/io/ssh/sftp_file.h"
#include "core/io/stores/disk_state.h"
#include "core/io/stores/member_tally.h"
#include "core/io/stores/remote_folder.h"
#include "core/io/stores/whole_file.h"
#include "core/text/text.h"

#include <QHashFunctions>

#include <algorithm>

namespace tg::ssh {
namespace {

/// Nothing if there is no such file.
std::optional<FileInfo> infoIn(const Reply& reply) {
    if (reply.has(StatusCode::NoSuchFile))
        return std::nullopt;
    if (reply.type != PacketType::Attributes)
        fail(ErrorKind::Io, "cannot open it: {}", reply.reason());
    return reply.info;
}

std::optional<FileInfo> infoAt(Host& host, const std::string& path, const Job& job,
                               Host::Caller caller = Host::Caller::Background) {
    std::optional<FileInfo> info;
    const auto ask = [&](const SessionPtr& session) {
        info = infoIn(session->ask(PacketType::Stat, path).get(job));
    };
    host.run(job, ask, caller);
    return info;
}

/// The command line and Python have only background jobs, but do nothing unasked.
Host::Caller callerOf(const Job& job, const Host& host) {
    return job.priority() == Priority::OnScreen || !host.isPolled ? Host::Caller::User
                                                                  : Host::Caller::Background;
}

void requireReadable(const FileInfo& info) {
    if (info.kind == FileInfo::Kind::Unknown || info.size < 0 || info.written < 0)
        fail(ErrorKind::Unsupported, "the server does not tell the file's kind, size and date");
    if (info.kind != FileInfo::Kind::File)
        fail(ErrorKind::Unsupported,
             "it is not a regular file; save a pipe's or device's data to a file first");
}

std::string normalKey(const std::string& key) {
    const std::filesystem::path relative = std::filesystem::path(key).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == ".." ||
        key.find('\0') != std::string::npos)
        fail(ErrorKind::Damaged, "the name {} leads outside the folder", inQuotes(key));
    return relative;
}

[[noreturn]] void failAsNew(const std::string& key) {
    fail(ErrorKind::Changed,
         "{} changed on the server, or is gone, since the folder was opened; open it again", inQuotes(key));
}

class SftpStore final : public TalliedStore, public RemoteFolder {
public:
    /// `namedFile` is the file in it that the user named, if not the folder.
    SftpStore(HostPtr host, const std::string& root, std::string namedFile)
        : m_host(std::move(host)), m_tree(m_host, root), m_namedFile(std::move(namedFile)) {}

    StoreKind kind() const override { return StoreKind::Folder; }
    bool isRemote() const override { return true; }

    std::vector<std::string> keys(Job& job) const override {
        std::vector<std::string> found;
        m_tree.walk(job, [&](const std::string& key, const Entry*) { found.push_back(key); });
        std::ranges::sort(found);
        m_isListed = true;
        return found;
    }

    StoredFile open(const std::string& key, Job& job) const override {
        constexpr int64_t blockBytes = 8 * KiB;
        const ByteSourcePtr file = openFile(normalKey(key), m_isListed || key == m_namedFile, job);
        return {file ? http::withReadAhead(file, blockBytes, {}, job) : nullptr, {}};
    }

    std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const override {
        const ByteSourcePtr file = openFile(normalKey(key), false, job);
        return file ? std::optional(wholeFile(*file, key, mostBytes, job)) : std::nullopt;
    }

    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        std::vector<std::string> names;
        for (const Entry& entry : listingOf(folder, job).entries) {
            if (entry.standsForFile() || (entry.isFolder() && !entry.isLink))
                names.push_back(entry.name + (entry.isFolder() ? "/" : ""));
        }
        std::ranges::sort(names);
        return names;
    }

    std::vector<std::string> linkedFoldersIn(const std::string& folder, Job& job) const override {
        std::vector<std::string> names;
        const FolderListing& listing = listingOf(folder, job);
        for (const auto& [name, target] : listing.linkTargets) {
            const std::filesystem::path here = realPathOf(folder + ".", job);
            if (listing.find(name)->isFolder() && std::ranges::mismatch(target, here).in1 != target.end())
                names.push_back(name + '/');
        }
        std::ranges::sort(names);
        return names;
    }

    std::optional<std::string> versionOf(const std::string& given, Job& job) const override {
        const std::string key = normalKey(given);
        const std::optional<const Entry*> listed = lookUp(key, job);
        if (listed == nullptr)
            return std::nullopt;
        // The listing answers once for each file. Whoever asks again wants to know what has happened since.
        std::unique_lock lock(m_mutex);
        const bool isFirst = listed && m_versioned.insert(*listed).second;
        lock.unlock();
        FileInfo info;
        std::string realPath;
        if (isFirst) {
            info = (*listed)->info;
            realPath = m_tree.realPathOf(key, job);
        } else {
            m_host->run(job, [&](const SessionPtr& session) {
                Pending following = session->ask(PacketType::RealPath, m_tree.pathOf(key));
                info = session->ask(PacketType::Stat, m_tree.pathOf(key)).get(job).info;
                const Reply followed = following.get(job);
                realPath = followed.names.empty() ? "" : followed.names[0].name;
            });
        }
        if (info.kind != FileInfo::Kind::File || info.size < 0 || info.written < 0)
            return std::nullopt;
        // A small file is read again sooner than it settles.
        const Instant settled = m_host->clock().settlesAt(info.written);
        if (info.size <= MiB && std::chrono::steady_clock::now() < settled)
            return std::nullopt;
        sleepUntil(settled, job);
        // A link such as "latest" may move on to a file of the same size and date.
        return fmt::format("{} {} {}", info.size, info.written, realPath);
    }

    std::filesystem::path realPathOf(const std::string& key, Job& job) const override {
        return m_tree.realPathOf(normalKey(key), job);
    }

    StorePtr subfolder(const std::string& folder, Job&) const override {
        return std::make_shared<SftpStore>(m_host, m_tree.pathOf(normalKey(folder)), "");
    }

    /// Deleting a file, or a folder on the way to it, dates the nearest folder that is left.
    void requireNeverWritten(const std::string& given, Job& job) const override {
        const std::string key = normalKey(given);
        std::string folder = folderAbove(key);
        while (!folder.empty() && m_tree.lookUp(folder) == nullptr)
            folder = folderAbove(folder);
        // Then it is the listing that has told of the absence.
        if (const FolderListing* listing = m_tree.listed(folder);
            listing && !listing->fault && listing->written >= 0)
            return requireNotNew(key, listing->written, job);
        std::optional<FileInfo> info = infoAt(*m_host, m_tree.pathOf(folder), job);
        for (std::string above = folder; !info && !above.empty();)
            info = infoAt(*m_host, m_tree.pathOf(above = folderAbove(above)), job);
        if (!info)
            failAsNew(key);
        requireNotNew(key, info->written, job);
    }

private:
    const FolderListing& listingOf(const std::string& folder, Job& job) const {
        const std::string key = folder.empty() ? "" : normalKey(folder);
        const FolderListing& listing = m_tree.list(key == "." ? "" : key, job);
        if (listing.fault)
            throw Error(*listing.fault);
        return listing;
    }

    /// Formats look for their files by name in each folder, which one listing answers for all.
    std::optional<const Entry*> lookUp(const std::string& key, Job& job) const {
        const std::string folder = folderAbove(key);
        if (m_namedFile.empty() && !m_tree.lookUp(key) &&
            (folder.empty() || m_tree.listed(folderAbove(folder))))
            m_tree.listIfSmall(folder, job);
        return m_tree.lookUp(key);
    }

    /// Listed files are opened at once, and may be as new as the listing. Others, such as chunks and
    /// pictures, are opened as they are needed, and must not be newer than those that have been read.
    ByteSourcePtr openFile(const std::string& key, bool mayBeNew, Job& job) const {
        const std::optional<const Entry*> listed = lookUp(key, job);
        if (listed == nullptr) {
            requireAsBefore(key, std::nullopt, mayBeNew);
            return nullptr;
        }
        if (const FolderListing* folder = key.ends_with('/') ? m_tree.listed(key) : nullptr;
            folder && folder->fault)
            throw Error(*folder->fault);
        const std::string path = m_tree.pathOf(key);
        // Opening a named pipe would hold up the server for good. A chunk is not worth a round trip to rule
        // that out.
        const bool opensAtOnce = listed ? (*listed)->info.kind == FileInfo::Kind::File : isReadingChunks();
        std::optional<FileInfo> info;
        HandlePtr handle;
        m_host->run(job, [&](const SessionPtr& session) {
            Pending standing = session->ask(PacketType::Stat, path);
            std::optional<Pending> opening;
            if (opensAtOnce)
                opening.emplace(session->ask(PacketType::Open, path));
            if (info = infoIn(standing.get(job)); !info)
                return;
            requireReadable(*info);
            const Reply reply = opening ? opening->get(job) : session->ask(PacketType::Open, path).get(job);
            if (reply.type != PacketType::Handle)
                fail(ErrorKind::Io, "cannot open it: {}", reply.reason());
            handle = std::make_shared<const Handle>(session, reply.text);
        });
        if (!info)
            explainAbsence(key, job);
        if (!mayBeNew && listed && (*listed)->info != info)
            failAsNew(key);
        requireAsBefore(key, info, mayBeNew);
        if (!info)
            return nullptr;
        const auto file = std::make_shared<SftpFile>(m_host, path, *info, handle);
        if (!mayBeNew)
            requireNotNew(key, info->written, job);
        return file;
    }

    bool isReadingChunks() const {
        const std::scoped_lock lock(m_mutex);
        return m_namedFile.empty() && !m_opened.empty();
    }

    /// A chunk that has left the cache is fetched again, and must then be what it was.
    void requireAsBefore(const std::string& key, const std::optional<FileInfo>& info, bool mayBeNew) const {
        if (mayBeNew)
            return;
        const std::scoped_lock lock(m_mutex);
        const auto before = m_opened.find(key);
        if (before != m_opened.end() && before->second != info)
            failAsNew(key);
        if (info && std::ssize(m_opened) < limits::parts)
            m_opened.emplace(key, *info);
    }

    /// Throws Changed for a date since the store was opened. One in the future says nothing.
    void requireNotNew(const std::string& key, int64_t written, Job& job) const {
        const ServerClock& clock = m_host->clock();
        const std::optional<ServerClock::Span> opening = clock.at(m_openedAt);
        if (!opening || written < opening->earliest ||
            written > clock.at(std::chrono::steady_clock::now())->latest)
            return;
        if (written > opening->latest)
            failAsNew(key);
        if (m_isOpeningPast)
            return;
        // It was written just before the opening, or just after. If the files that have been read are still
        // the same once no write can get such a date, then it makes no difference.
        while (clock.at(std::chrono::steady_clock::now())->earliest <= clock.at(m_openedAt)->latest)
            sleepUntil(std::chrono::steady_clock::now() + std::chrono::milliseconds(10), job);
        std::unique_lock lock(m_mutex);
        const std::map<std::string, FileInfo> opened = m_opened;
        lock.unlock();
        std::vector<std::string> paths;
        for (const auto& [other, info] : opened)
            paths.push_back(m_tree.pathOf(other));
        std::vector<Reply> replies;
        m_host->run(job, [&](const SessionPtr& session) {
            replies = askAbout(*session, PacketType::Stat, paths, job);
        });
        for (auto reply = replies.begin(); const auto& [other, info] : opened) {
            if (reply++->info != info)
                failAsNew(other);
        }
        m_isOpeningPast = true;
    }

    /// A file behind a broken link is out of reach, not absent. So is every file of a folder that has gone.
    void explainAbsence(const std::string& key, Job& job) const {
        std::vector<std::string> parts;
        for (std::filesystem::path part = key; !part.empty(); part = part.parent_path())
            parts.push_back(part);
        std::string nearest;
        m_host->run(job, [&](const SessionPtr& session) {
            std::vector<Pending> asked;
            for (const std::string& part : parts) {
                for (const PacketType type : {PacketType::Lstat, PacketType::Stat, PacketType::ReadLink})
                    asked.push_back(session->ask(type, m_tree.pathOf(part)));
            }
            Pending root = session->ask(PacketType::Stat, m_tree.pathOf(""));
            for (size_t i = 0; i < parts.size(); ++i) {
                if (!infoIn(asked[3 * i].get(job)))
                    continue;
                nearest = parts[i] + '/';
                const bool leadsNowhere = !infoIn(asked[3 * i + 1].get(job));
                if (const Reply link = asked[3 * i + 2].get(job); leadsNowhere && !link.names.empty())
                    fail(ErrorKind::Damaged, "{} is a link to {}, which is missing", inQuotes(parts[i]),
                         inQuotes(link.names[0].name));
                return;
            }
            if (!infoIn(root.get(job)))
                fail(ErrorKind::Changed, "the folder was moved or deleted on the server while it was open");
        });
        // Where one chunk is absent many are, and a listing tells of them all.
        if (m_namedFile.empty() && nearest != key + '/')
            m_tree.listIfSmall(nearest, job);
    }

    HostPtr m_host;
    mutable RemoteTree m_tree;
    std::string m_namedFile;
    Instant m_openedAt = std::chrono::steady_clock::now();
    mutable std::atomic<bool> m_isListed{false};
    mutable std::atomic<bool> m_isOpeningPast{false};
    mutable std::mutex m_mutex;
    mutable std::map<std::string, FileInfo> m_opened; ///< Those that may not be new.
    mutable std::set<const Entry*> m_versioned;
};

} // namespace

Place placeAt(const Address& address, Job& job) {
    const HostPtr host = Host::at(address.destination);
    const std::optional<FileInfo> info = infoAt(*host, address.path, job, callerOf(job, *host));
    if (!info)
        fail(ErrorKind::Io, "the server has no such file or folder{}",
             address.path.starts_with('/') ? "; a path in the home folder begins with /~/" : "");
    if (info->kind == FileInfo::Kind::Folder)
        return {std::make_shared<SftpStore>(host, address.path, ""), ""};
    requireReadable(*info);
    const size_t name = address.path.rfind('/') + 1;
    const std::string key = address.path.substr(name);
    return {std::make_shared<SftpStore>(host, address.path.substr(0, name), key), key};
}

size_t digestOf(const Address& address, Job& job) {
    const HostPtr host = Host::at(address.destination);
    host->isPolled = true;
    const std::optional<FileInfo> info = infoAt(*host, address.path, job, callerOf(job, *host));
    if (!info)
        return 0;
    size_t digest = 0;
    Instant settled;
    // A link such as "latest" may move on to a file of the same size and date.
    const auto include = [&](const std::string& key, const FileInfo& file,
                             const std::filesystem::path& real) {
        digest += qHashMulti(0, QByteArrayView(key), file.size, file.written, QByteArrayView(real.native()));
        if (file.written >= 0)
            settled = std::max(settled, host->clock().settlesAt(file.written));
    };
    if (info->kind == FileInfo::Kind::Folder) {
        RemoteTree tree(host, address.path);
        std::optional<std::string> lastFolder;
        tree.walk(job, [&](const std::string& key, const Entry* entry) {
            if (!entry)
                return;
            if (isPlainLog(key)) {
                digest += qHashMulti(0, QByteArrayView(key), entry->info.size > 0);
                return;
            }
            // Within a folder, only a link can lie elsewhere than the file before.
            const bool isElsewhere =
                entry->isLink || std::exchange(lastFolder, folderAbove(key)) != folderAbove(key);
            include(key, entry->info, isElsewhere ? tree.realPathOf(key, job) : "");
        });
    } else {
        include("", *info, realPathAt(*host, address.path, job));
    }
    sleepUntil(settled, job);
    return std::max<size_t>(digest, 1);
}

} // namespace tg::ssh
