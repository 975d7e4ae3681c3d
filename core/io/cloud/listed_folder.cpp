#include "core/io/cloud/listed_folder.h"

#include "core/io/http/remote_file.h"
#include "core/io/stores/member_tally.h"
#include "core/io/stores/store_trace.h"
#include "core/io/stores/whole_file.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QScopeGuard>

#include <filesystem>

namespace tg::cloud {
namespace {

/// A page has up to 1,000 entries.
constexpr int64_t pagesOfSmallTree = 8;
/// It stops a listing that goes on without new entries.
constexpr int64_t mostPages = limits::folderFiles / 100;
/// A page takes about as long as this many requests for single files, which run side by side.
constexpr int64_t lookUpsForAPage = 32;
constexpr size_t mostOpenFiles = 4096;

/// "" and each further folder on the way to `key`, which is among them if it is one.
std::vector<std::string> foldersAround(const std::string& key) {
    std::vector<std::string> folders{""};
    for (size_t slash = 0; (slash = key.find('/', slash)) != std::string::npos;)
        folders.push_back(key.substr(0, ++slash));
    return folders;
}

/// It lists no more than it has to, as a bucket may hold millions of files beside those that are wanted. What
/// a listing has once said of a file stands, and every read of the file must agree with it.
class ListedFolder final : public TalliedStore {
public:
    ListedFolder(Volume volume, std::string prefix)
        : m_volume(std::move(volume)), m_prefix(std::move(prefix)),
          m_unlisted(http::urlStore(m_volume.client, urlOf(""), m_volume.blockBytes, m_volume.service)) {}

    StoreKind kind() const override { return StoreKind::Folder; }
    bool isRemote() const override { return true; }
    /// The same files, each of which is simply asked for.
    const StorePtr& unlisted() const { return m_unlisted; }

    std::vector<std::string> keys(Job& job) const override {
        list("", Depth::Tree, INT64_MAX, job);
        const std::scoped_lock lock(m_mutex);
        std::vector<std::string> keys;
        for (const auto& [key, file] : m_files) {
            // As on disk, a hidden folder is named but not entered.
            const size_t hidden = ("/" + key).find("/.");
            const size_t end = key.find('/', hidden);
            if (end == std::string::npos && !key.ends_with('/'))
                keys.push_back(key);
            else if (end != std::string::npos && (keys.empty() || keys.back() != key.substr(0, end + 1)))
                keys.push_back(key.substr(0, end + 1));
        }
        return keys;
    }

    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        list(folder, Depth::Names, INT64_MAX, job);
        const std::scoped_lock lock(m_mutex);
        std::vector<std::string> names;
        for (auto file = m_files.upper_bound(folder);
             file != m_files.end() && file->first.starts_with(folder);) {
            const std::string& key = file->first;
            const size_t slash = key.find('/', folder.size());
            names.push_back(key.substr(folder.size(), slash == key.npos ? slash : slash + 1 - folder.size()));
            // "0" is the character after "/".
            file = slash == key.npos ? std::next(file) : m_files.lower_bound(key.substr(0, slash) + '0');
        }
        return names;
    }

    StoredFile open(const std::string& given, Job& job) const override {
        const std::string key = normalised(given);
        if (ByteSourcePtr bytes = opened(key))
            return {std::move(bytes), {}};
        const Answer answer = lookUp(key, job);
        if (!answer.isKnown)
            return openUnlisted(key, job);
        if (!answer.file)
            return {};
        return {keptOpen(key, http::withReadAhead(sourceOf(key, *answer.file), m_volume.blockBytes, {}, job)),
                {}};
    }

    StoredFile openUnlisted(const std::string& key, Job& job) const {
        const ByteSourcePtr bytes = m_unlisted->open(key, job).bytes;
        if (!bytes)
            requireNeighbour(key, job);
        // One that was downloaded whole takes memory outside the cache.
        return {bytes && (bytes->hints().remote || key == m_named) ? keptOpen(key, bytes) : bytes, {}};
    }

    /// For the file that the user has named, before the store is shared.
    ByteSourcePtr openNamed(const std::string& key, Job& job) {
        m_named = key;
        return openUnlisted(key, job).bytes;
    }

    std::optional<Bytes> readWhole(const std::string& given, int64_t mostBytes, Job& job) const override {
        const std::string key = normalised(given);
        ByteSourcePtr bytes = opened(key);
        if (!bytes) {
            const Answer answer = lookUp(key, job);
            if (!answer.isKnown) {
                std::optional<Bytes> contents = m_unlisted->readWhole(key, mostBytes, job);
                if (!contents)
                    requireNeighbour(key, job);
                return contents;
            }
            if (!answer.file)
                return std::nullopt;
            bytes = sourceOf(key, *answer.file);
        }
        if (bytes->sizeBound() > mostBytes) // That error names the key itself.
            return wholeFile(*bytes, key, mostBytes, job);
        return within(inQuotes(key), [&] { return wholeFile(*bytes, key, mostBytes, job); });
    }

    std::optional<std::string> versionOf(const std::string& given, Job& job) const override {
        const std::string key = normalised(given);
        const std::optional<File> file = lookUp(key, job).file;
        if (!file || file->tag.empty())
            return std::nullopt;
        return fmt::format("{} {} {}", m_prefix + key, file->size, file->tag);
    }

    /// Goes on until the listing has had `pages` pages in all, and says whether it has ended.
    bool list(const std::string& folder, Depth depth, int64_t pages, Job& job) const {
        std::unique_lock lock(m_mutex);
        if (isListed(folder, depth))
            return true;
        Progress& progress = m_listings[{folder, depth}];
        job.wait(m_pageArrived, lock, [&] { return !progress.isBusy || progress.pages >= pages; });
        while (!progress.hasEnded && progress.pages < pages) {
            progress.isBusy = true;
            const auto release = qScopeGuard([&] {
                if (!lock.owns_lock())
                    lock.lock();
                progress.isBusy = false;
                m_pageArrived.notify_all();
            });
            lock.unlock();
            Page page = m_volume.list(m_prefix + folder, depth, progress.next, job);
            if (page.entries.empty())
                requireNeighbour(folder, job);
            lock.lock();
            add(std::move(page), folder, progress);
        }
        return progress.hasEnded;
    }

    bool isEmpty() const {
        const std::scoped_lock lock(m_mutex);
        return m_files.empty();
    }

private:
    struct File {
        int64_t size;
        std::string tag;
    };

    struct Answer {
        bool isKnown = false;
        std::optional<File> file;
    };

    struct Progress {
        std::string next;
        int64_t pages = 0;
        int64_t lookUps = 0; ///< Those that it could not answer.
        bool hasEnded = false;
        bool isBusy = false;
    };

    QUrl urlOf(const std::string& key) const { return extended(m_volume.root, encoded(m_prefix + key, "/")); }

    ByteSourcePtr sourceOf(const std::string& key, const File& file) const {
        return http::rangedSource(
            std::make_shared<const http::Resource>(m_volume.client, urlOf(key), m_volume.service),
            http::Version{file.size, m_volume.tagsAreETags ? file.tag : "", "", true});
    }

    /// A listed key is taken as it is: to a bucket, "a//b" is a name like any other.
    std::string normalised(const std::string& key) const {
        if (const std::scoped_lock lock(m_mutex); m_files.contains(key))
            return key;
        const std::filesystem::path relative = std::filesystem::path(key).lexically_normal();
        if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
            fail(ErrorKind::Damaged, "the name {} leads outside the folder", inQuotes(key));
        return relative;
    }

    ByteSourcePtr opened(const std::string& key) const {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_open.find(key);
        return found != m_open.end() ? found->second : nullptr;
    }

    /// Several formats look at a file before one reads it, and they share its redirect and its first bytes.
    ByteSourcePtr keptOpen(const std::string& key, const ByteSourcePtr& bytes) const {
        const std::scoped_lock lock(m_mutex);
        if (m_open.size() >= mostOpenFiles)
            m_open.clear();
        return m_open.emplace(key, bytes).first->second;
    }

    /// From the top down, so that one listing tells of all the subfolders that do not exist.
    Answer lookUp(const std::string& key, Job& job) const {
        const std::vector<std::string> folders = foldersAround(key);
        for (const std::string& folder : folders) {
            if (const Answer answer = known(key); answer.isKnown || m_isRefused)
                return answer;
            std::unique_lock lock(m_mutex);
            const int64_t lookUps =
                &folder == &folders.back() ? m_listings[{folder, Depth::Names}].lookUps++ : 0;
            lock.unlock();
            try {
                list(folder, Depth::Names, 1 + lookUps / lookUpsForAPage, job);
            } catch (const http::PermanentError&) { // One may be allowed to read files, and not to list them.
                m_isRefused = true;
            }
        }
        return known(key);
    }

    Answer known(const std::string& key) const {
        const std::scoped_lock lock(m_mutex);
        if (key.ends_with('/'))
            return {true};
        if (const auto file = m_files.find(key); file != m_files.end())
            return {true, file->second};
        return {isListed(key.substr(0, key.rfind('/') + 1), Depth::Names)};
    }

    // The caller of these holds the mutex.

    bool isListed(const std::string& folder, Depth depth) const {
        const auto hasEnded = [&](const std::string& which, Depth how) {
            const auto found = m_listings.find({which, how});
            return found != m_listings.end() && found->second.hasEnded;
        };
        bool isParentListed = false;
        for (const std::string& above : foldersAround(folder)) {
            const auto inside = m_files.lower_bound(above);
            if (hasEnded(above, Depth::Tree) ||
                (isParentListed && (inside == m_files.end() || !inside->first.starts_with(above))))
                return true;
            isParentListed = hasEnded(above, Depth::Names);
        }
        return depth == Depth::Names && isParentListed;
    }

    void add(Page page, const std::string& folder, Progress& progress) const {
        const std::string asked = m_prefix + folder;
        for (Entry& entry : page.entries) {
            if (!entry.path.starts_with(asked))
                fail(ErrorKind::Io, "the server lists a file that lies outside the folder");
            if (entry.path != m_prefix)
                m_files.try_emplace(entry.path.substr(m_prefix.size()),
                                    File{entry.size, std::move(entry.tag)});
        }
        if (std::ssize(m_files) > limits::folderFiles)
            fail(ErrorKind::OverLimit, "the folder holds more than the limit of {} files",
                 formatCount(limits::folderFiles));
        if (!page.next.empty() && (page.next == progress.next || progress.pages >= mostPages))
            fail(ErrorKind::Io, "the server's listing of the folder does not end");
        ++progress.pages;
        progress.hasEnded = page.next.empty();
        progress.next = std::move(page.next);
    }

    /// An absent chunk reads as the fill value, and a folder that has been deleted lists as empty. So an
    /// absence counts only while the nearest file that is known is still there. It takes the mutex itself.
    void requireNeighbour(const std::string& key, Job& job) const {
        std::vector<std::string> folders = foldersAround(key);
        std::unique_lock lock(m_mutex);
        for (; !folders.empty(); folders.pop_back()) {
            for (auto file = m_files.lower_bound(folders.back());
                 file != m_files.end() && file->first.starts_with(folders.back()); ++file) {
                if (file->second.size == 0)
                    continue;
                const ByteSourcePtr bytes = sourceOf(file->first, file->second);
                const std::string place = inQuotes(file->first);
                lock.unlock();
                within(place, [&] { bytes->peek(0, 1, job); });
                return;
            }
        }
    }

    Volume m_volume;
    std::string m_prefix;
    StorePtr m_unlisted;
    std::string m_named;
    mutable std::atomic<bool> m_isRefused{false};
    mutable std::mutex m_mutex;
    mutable std::condition_variable m_pageArrived;
    mutable std::map<std::string, File> m_files; ///< Also the folders that a listing has named.
    mutable std::map<std::pair<std::string, Depth>, Progress> m_listings;
    mutable std::map<std::string, ByteSourcePtr> m_open;
};

} // namespace

Place placeIn(const Volume& volume, const std::string& path, std::optional<Error>& refusal, Job& job) {
    const std::string name = path.substr(path.rfind('/') + 1);
    const auto parent = std::make_shared<ListedFolder>(volume, path.substr(0, path.size() - name.size()));
    // A file's first bytes are needed anyway, and asking for them takes no right to list.
    const Result<ByteSourcePtr> file =
        attempt([&] { return name.empty() ? nullptr : parent->openNamed(name, job); });
    // An empty object may only mark a folder.
    if (file && *file && (*file)->sizeBound() > 0)
        return {parent, name};

    const auto folder = name.empty() ? parent : std::make_shared<ListedFolder>(volume, path + '/');
    try {
        folder->list("", Depth::Tree, pagesOfSmallTree, job);
    } catch (const http::PermanentError& error) {
        refusal = error;
        return {folder->unlisted(), ""};
    }
    if (!folder->isEmpty())
        return {folder, ""};
    if (!file)
        throw Error(file.error().kind(), file.error().cause());
    if (!*file)
        fail(ErrorKind::Io, "{}", path.empty() ? "it holds no files" : "there is no such file or folder");
    return {parent, name};
}

bool listsQuickly(const Store& store, const std::string& folder, Depth depth, Job& job) {
    const auto* listed = dynamic_cast<const ListedFolder*>(&untraced(store.whole()));
    if (!listed)
        return true;
    try {
        return listed->list(folder, depth, depth == Depth::Tree ? pagesOfSmallTree : 1, job);
    } catch (const http::PermanentError&) {
        return false;
    }
}

std::optional<Document> fetchDocument(const http::Resource& resource, Job& job) {
    constexpr int64_t mostBytes = 64 * MiB;
    std::optional<Document> document;
    http::retrying(resource.policy(), job, [&] {
        const auto reply = resource.get({}, job);
        if (http::isMissing(*reply))
            return;
        std::string text = reply->beginning(mostBytes + 1);
        if (std::ssize(text) > mostBytes)
            fail(ErrorKind::OverLimit, "the server's answer has more than the limit of {}",
                 formatBytes(mostBytes));
        if (http::isLabelledAsPage(*reply) && http::isPage(*reply, text))
            fail(ErrorKind::Io, "the server answers with a web page; the endpoint may be wrong, or the "
                                "network may want a login");
        document = Document{std::move(text), reply->header("link")};
    });
    return document;
}

std::string encoded(const std::string& text, const char* kept) {
    return QByteArray::fromStdString(text).toPercentEncoding(kept).toStdString();
}

QUrl extended(const QUrl& url, const std::string& rest) {
    return QUrl::fromEncoded(url.toEncoded() + QByteArray::fromStdString(rest));
}

} // namespace tg::cloud
