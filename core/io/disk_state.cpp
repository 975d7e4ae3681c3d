#include "core/io/disk_state.h"

#include "core/work/job.h"

#include <QHashFunctions>
#include <sys/stat.h>

#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

void include(DiskState& state, const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0)
        return;
    const auto timeOf = [](const timespec& time) {
        return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    // A sum, since a folder lists its files in no fixed order. A folder's own time tells only of a removal.
    if (!S_ISDIR(status.st_mode))
        state.digest += qHashMulti(0, QByteArrayView(path), status.st_ino, status.st_size,
                                   timeOf(status.st_mtim).count());
    state.lastChange =
        std::max(state.lastChange, std::chrono::system_clock::time_point(timeOf(status.st_ctim)));
}

} // namespace

std::optional<DiskState> diskStateOf(const std::string& path, Job& job) {
    std::error_code error;
    if (!fs::exists(path, error))
        return std::nullopt;
    DiskState state;
    include(state, path);
    if (!fs::is_directory(path, error))
        return state;
    for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
         !error && entry != end(entry); entry.increment(error)) {
        job.checkCancelled();
        if (std::error_code ignored;
            entry->is_directory(ignored) && entry->path().filename().string().starts_with('.'))
            entry.disable_recursion_pending();
        else
            include(state, entry->path());
    }
    return state;
}

} // namespace tg
