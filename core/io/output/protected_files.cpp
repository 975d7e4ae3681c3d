#include "core/io/output/protected_files.h"

#include "core/base/error.h"
#include "core/os/file.h"
#include "core/text/text.h"

#include <mutex>

namespace tg {
namespace {

struct Protection {
    std::weak_ptr<const void> owner;
    std::function<std::vector<std::string>(Job&)> paths;
};

struct Protections {
    std::mutex mutex;
    std::vector<Protection> all;
};

Protections& protections() {
    static Protections registry;
    return registry;
}

} // namespace

void protectFiles(std::weak_ptr<const void> owner, std::function<std::vector<std::string>(Job&)> paths) {
    const std::scoped_lock lock(protections().mutex);
    std::vector<Protection>& all = protections().all;
    if (all.size() == all.capacity())
        std::erase_if(all, [](const Protection& protection) { return protection.owner.expired(); });
    all.push_back({std::move(owner), std::move(paths)});
}

void requireUnprotected(const std::string& path, Job& job) {
    const std::optional<os::FileStatus> target = os::statusOf(path);
    if (!target)
        return;
    std::unique_lock lock(protections().mutex);
    const std::vector<Protection> all = protections().all;
    lock.unlock();
    for (const Protection& protection : all) {
        const auto owner = protection.owner.lock();
        for (const std::string& linked : owner ? protection.paths(job) : std::vector<std::string>()) {
            if (const auto status = os::statusOf(linked); status && status->identity == target->identity)
                fail(ErrorKind::Usage, "refusing to overwrite {}, which an open source links to",
                     inQuotes(path));
        }
    }
}

} // namespace tg
