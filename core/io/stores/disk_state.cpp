#include "core/io/stores/disk_state.h"

#include "core/base/error.h"
#include "core/io/stores/folder_walk.h"
#include "core/os/file.h"
#include "core/work/job.h"

#include <QHashFunctions>

#include <algorithm>
#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

size_t digestOfFolder(const std::string& path) {
    const std::optional<os::FileStatus> status = os::statusOf(path);
    return status ? qHashMulti(0, status->identity.second, status->touched.time_since_epoch().count()) : 0;
}

bool mayBeLog(std::string_view key) {
    constexpr auto endings =
        std::to_array<std::string_view>({".csv", ".json", ".jsonl", ".out", ".tsv", ".txt"});
    return key.find(".tfevents.") != key.npos ||
           std::ranges::any_of(endings, [&](std::string_view ending) { return key.ends_with(ending); });
}

/// `key` is empty unless it is a file in the folder.
void include(DiskState& state, const std::string& path, std::string_view key = {}) {
    const std::optional<os::FileStatus> status = os::statusOf(path);
    if (!status)
        return;
    if (isPlainLog(key)) {
        state.digest += qHashMulti(0, QByteArrayView(path), status->identity.second, status->size > 0);
        return;
    }
    size_t& digest = mayBeLog(key) ? state.logsDigest : state.digest;
    // A sum, since a folder lists its files in no fixed order. A folder's own time tells only of a removal.
    if (!status->isFolder)
        digest += qHashMulti(0, QByteArrayView(path), status->identity.second, status->size,
                             status->written.time_since_epoch().count(),
                             status->touched.time_since_epoch().count());
    state.lastChange = std::max(state.lastChange, status->touched);
}

} // namespace

bool isPlainLog(std::string_view key) {
    return key.ends_with(".log") || key.ends_with(".err") || key.ends_with(".wandb");
}

std::optional<DiskState> diskStateOf(const std::string& path, Job& job) {
    std::error_code error;
    if (!fs::exists(path, error))
        return std::nullopt;
    DiskState state;
    include(state, path);
    if (!fs::is_directory(path, error))
        return state;
    const auto includeKey = [&](const std::string& key) {
        if (key.ends_with('/'))
            return;
        include(state, path + '/' + key, key);
        ++state.files;
    };
    const auto includeFolder = [&](const fs::path& folder) {
        include(state, folder);
        state.foldersDigest += digestOfFolder(state.folders.emplace_back(folder));
    };
    // Opening it will say why it cannot be listed.
    attempt([&] { walkFolder(path, job, includeKey, includeFolder); });
    job.checkCancelled();
    return state;
}

bool hasSameNames(const DiskState& state, Job& job) {
    size_t digest = 0;
    for (const std::string& folder : state.folders) {
        job.checkCancelled();
        digest += digestOfFolder(folder);
    }
    return digest == state.foldersDigest;
}

} // namespace tg
