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
        return *m_keys;
    }

    StoredFile open(const std::string& key, Job&) const override {
        const fs::path relative = fs::path(key).lexically_normal();
        if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
            fail(ErrorKind::Damaged, "the name {} leads outside the folder", inQuotes(key));
        std::error_code ignored;
        if (fs::status(m_root / relative, ignored).type() == fs::file_type::not_found)
            return {};
        return {openFile(m_root / relative), {}};
    }

private:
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
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<std::string>> m_keys;
};

} // namespace

StorePtr folderStore(const std::string& path) {
    return std::make_shared<FolderStore>(path.empty() ? "." : path);
}

} // namespace tg
