#include "core/array/text.h"
#include "core/io/file_source.h"
#include "core/io/store.h"
#include "core/work/job.h"

#include <algorithm>
#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

class FolderStore final : public Store {
public:
    explicit FolderStore(fs::path root) : m_root(std::move(root)) {}

    std::string kind() const override { return "folder"; }

    std::vector<std::string> keys(Job& job) const override {
        const std::scoped_lock lock(m_mutex);
        if (!m_keys)
            m_keys = list(job);
        m_isListed = true;
        return *m_keys;
    }

    StoredFile open(const std::string& key, Job&) const override {
        const fs::path path = pathOf(key);
        std::error_code error;
        const fs::file_time_type written = fs::last_write_time(path, error);
        if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory)
            return {};
        // Listed files are opened at once. Others, such as chunks, are opened as they are needed, and
        // must not be newer than those that have been read. A date in the future says nothing.
        if (!m_isListed && !error && written > m_opened && written <= fs::file_time_type::clock::now())
            fail(ErrorKind::Changed, "{} changed on disk while the folder was open; open it again",
                 inQuotes(key));
        return {openFile(path), {}};
    }

    std::vector<std::string> namesIn(const std::string& folder, Job& job) const override {
        std::vector<std::string> names;
        std::error_code error;
        fs::directory_iterator entry(folder.empty() ? m_root : pathOf(folder), error);
        if (!folder.empty() &&
            (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory))
            return {};
        for (; !error && entry != end(entry); entry.increment(error)) {
            job.checkCancelled();
            std::error_code ignored;
            if (entry->is_regular_file(ignored))
                names.push_back(entry->path().filename());
            else if (entry->is_directory(ignored) && !entry->is_symlink(ignored))
                names.push_back(entry->path().filename().string() + "/");
        }
        if (error)
            fail(ErrorKind::Io, "cannot list the folder: {}", error.message());
        std::ranges::sort(names);
        return names;
    }

private:
    fs::path pathOf(const std::string& key) const {
        const fs::path relative = fs::path(key).lexically_normal();
        if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
            fail(ErrorKind::Damaged, "the name {} leads outside the folder", inQuotes(key));
        return m_root / relative;
    }

    std::vector<std::string> list(Job& job) const {
        std::vector<std::string> found;
        std::error_code error;
        // Opened once without skipping, so that an unreadable root is not taken for an empty one.
        const fs::directory_iterator probe(m_root, error);
        fs::recursive_directory_iterator entry;
        if (!error)
            entry = fs::recursive_directory_iterator(m_root, fs::directory_options::skip_permission_denied,
                                                     error);
        for (; !error && entry != end(entry); entry.increment(error)) {
            job.checkCancelled();
            std::error_code ignored;
            if (entry->path().filename().string().starts_with('.'))
                entry.disable_recursion_pending();
            else if (entry->is_regular_file(ignored))
                found.push_back(entry->path().lexically_relative(m_root).generic_string());
            if (std::ssize(found) > limits::folderFiles)
                fail(ErrorKind::OverLimit, "the folder holds more than the limit of {} files",
                     formatCount(limits::folderFiles));
        }
        if (error)
            fail(ErrorKind::Io, "cannot list the folder: {}", error.message());
        std::ranges::sort(found);
        return found;
    }

    fs::path m_root;
    fs::file_time_type m_opened = fs::file_time_type::clock::now();
    mutable std::atomic<bool> m_isListed{false};
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<std::string>> m_keys;
};

} // namespace

StorePtr folderStore(const std::string& path) {
    return std::make_shared<FolderStore>(path.empty() ? "." : path);
}

} // namespace tg
