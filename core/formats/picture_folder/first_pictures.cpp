#include "core/formats/picture_folder/census.h"
#include "core/formats/picture_folder/columns.h"
#include "core/formats/picture_folder/masks.h"
#include "core/formats/picture_folder/names.h"
#include "core/formats/picture_folder/picture_folder.h"
#include "core/formats/support/sample_columns.h"
#include "core/io/stores/folder_walk.h"
#include "core/source/growing_source.h"
#include "core/work/job.h"

#include <QDeadlineTimer>
#include <QElapsedTimer>
#include <QHashFunctions>

#include <algorithm>

namespace tg::picture_folder {
namespace {

namespace fs = std::filesystem;

/// A folder with no more files than this is listed at once.
constexpr size_t firstFiles = 2000;

/// A walk that can pause, and that takes the folders in the order in which their pictures are shown.
class OrderedWalk {
public:
    explicit OrderedWalk(const std::string& root) : m_root(root), m_links(root) {}

    bool isDone() const { return m_pending.empty() && m_entry == end(m_entry); }
    bool isInsideFolder() const { return m_entry != end(m_entry); }

    /// Takes one name. What cannot be listed is left for the whole listing to report.
    void step() {
        std::error_code ignored;
        if (!isInsideFolder()) {
            m_entered.push_back(std::move(m_pending.back()));
            m_pending.pop_back();
            m_entry = fs::directory_iterator(m_root / m_entered.back(), ignored);
            return;
        }
        std::string key = m_entered.back() + m_entry->path().filename().native();
        if (!m_entry->is_directory(ignored))
            m_files.push_back(std::move(key));
        else if (kindOf(key + '/') != FileKind::Hidden &&
                 std::ranges::count(key, '/') + 1 < limits::nesting &&
                 (!m_entry->is_symlink(ignored) || m_links.follows(m_entry->path())))
            m_inner.push_back(std::move(key));
        if (m_entry.increment(ignored); !isInsideFolder()) {
            sortNewFiles();
            queueInner();
        }
    }

    const std::vector<std::string>& unsortedFiles() const { return m_files; }
    /// Those that it has given once keep their places.
    const std::vector<std::string>& files() {
        sortNewFiles();
        return m_files;
    }
    void stop() {
        m_entry = {};
        m_pending.clear();
        m_files = std::vector<std::string>();
    }

    /// Its names point into this walk.
    void addFoldersTo(Folder& root) const {
        for (const std::string& path : m_entered)
            root.reach(path);
        for (const std::string& path : m_pending)
            root.reach(path).isPending = true;
    }

private:
    void sortNewFiles() {
        std::ranges::sort(std::span(m_files).subspan(std::exchange(m_sorted, m_files.size())));
    }

    void queueInner() {
        std::vector<std::pair<int, std::string>> ranked;
        for (std::string& path : std::exchange(m_inner, {})) {
            const FolderName name(fileNameOf(path));
            ranked.emplace_back(splitOrderOf(name.split) + (name.saysMasks ? 4 : 0), std::move(path));
        }
        std::ranges::sort(ranked, std::greater());
        for (const auto& [rank, path] : ranked)
            m_pending.push_back(path + '/');
    }

    fs::path m_root;
    FolderLinks m_links;
    fs::directory_iterator m_entry;
    std::vector<std::string> m_entered;
    std::vector<std::string> m_inner; ///< Of the folder that is being read.
    std::vector<std::string> m_pending{""};
    std::vector<std::string> m_files;
    size_t m_sorted = 0;
};

/// The pictures that have been found so far. Masks and metadata wait for the whole listing, since it is not
/// yet known which are missing.
class FirstPictures {
public:
    explicit FirstPictures(const std::string& path)
        : m_path(path), m_store(folderStore(path)), m_walk(path) {}

    std::optional<Listing> begin(Job& job) {
        walkWhile([&] { return m_walk.unsortedFiles().size() <= firstFiles; }, job);
        if (m_walk.isDone())
            return std::nullopt;
        const Census census({.store = m_store}, m_walk.unsortedFiles(), job);
        if (!census.isOfPictures())
            return std::nullopt;
        m_areTiffsPictures = census.areTiffsPictures;
        // Names come in no order, so only the end of a folder settles which of its pictures are the first.
        const QDeadlineTimer patience(150);
        walkWhile([&] { return m_walk.isInsideFolder() && !patience.hasExpired(); }, job);
        return listing(job);
    }

    Growth grow(Job& job) {
        for (;;) {
            const QDeadlineTimer pause(std::max<int64_t>(300, 5 * m_listingMilliseconds));
            walkWhile([&] { return !pause.hasExpired(); }, job);
            if (m_walk.isDone() || std::ssize(m_walk.unsortedFiles()) > limits::folderFiles)
                break;
            if (std::optional<Listing> longer = listing(job))
                return std::move(*longer);
        }
        m_walk.stop();
        // The system has the names at hand by now, and so the window gets what the command line does.
        return openInput({.store = folderStore(m_path)}, job);
    }

private:
    void walkWhile(const std::function<bool()>& goesOn, const Job& job) {
        for (; !m_walk.isDone() && goesOn(); m_walk.step())
            job.checkCancelled();
    }

    /// The gallery keeps its thumbnails by index while a source grows.
    bool continuesWhatIsShown(const Layout& layout) const {
        return std::ranges::all_of(layout.groups, [&](const Group& group) {
            const auto shown = m_shown.find(group.name);
            return shown == m_shown.end() ||
                   (group.pictures.size() >= shown->second.first &&
                    qHashRange(group.pictures.begin(),
                               group.pictures.begin() + static_cast<ptrdiff_t>(shown->second.first)) ==
                        shown->second.second);
        });
    }

    std::optional<Listing> listing(Job& job) {
        QElapsedTimer timer;
        timer.start();
        Keys pictures;
        std::ranges::copy_if(m_walk.files(), std::back_inserter(pictures), [&](const std::string& key) {
            const FileKind kind = kindOf(key);
            return kind == FileKind::Picture || (kind == FileKind::Tiff && m_areTiffsPictures);
        });
        Folder root;
        root.add(pictures);
        m_walk.addFoldersTo(root);
        takeParallelFolders(root, job);
        Layout layout = layoutOf(root, false);
        for (Group& group : layout.groups) {
            if (!group.labels.empty()) // Those without a class come last, and so would move.
                group.pictures.resize(group.labels.size());
        }
        m_listingMilliseconds = timer.elapsed();
        if (layout.groups.empty() || !continuesWhatIsShown(layout))
            return std::nullopt;
        Listing found{.format = "pictures"};
        for (const Group& group : layout.groups) {
            addSampleGroup(found, group.name, std::ssize(group.pictures), ownColumns(m_store, layout, group),
                           layout.groups.size() == 1);
            m_shown[group.name] = {group.pictures.size(),
                                   qHashRange(group.pictures.begin(), group.pictures.end())};
        }
        return found;
    }

    std::string m_path;
    StorePtr m_store;
    OrderedWalk m_walk;
    bool m_areTiffsPictures = true;
    int64_t m_listingMilliseconds = 0;
    /// The number and the hash of each group's keys.
    std::map<std::string, std::pair<size_t, size_t>> m_shown;
};

} // namespace
} // namespace tg::picture_folder

tg::SourcePtr tg::openFirstPictures(const std::string& path, Job& job) {
    const auto pictures = std::make_shared<picture_folder::FirstPictures>(path);
    std::optional<Listing> first = pictures->begin(job);
    if (!first)
        return nullptr;
    return growingSource(std::move(*first), [pictures](Job& indexer) { return pictures->grow(indexer); });
}
