#include "core/formats/hdf5/files.h"

#include "core/io/output/protected_files.h"
#include "core/work/job.h"

#include <filesystem>
#include <set>

namespace tg::hdf5 {
namespace {

namespace fs = std::filesystem;

/// As the members of all of its groups spell them.
std::set<std::string> filesNamedIn(const Files& files, const File& file, Job& job) {
    std::set<std::string> names;
    std::set<uint64_t> seen;
    for (std::vector<uint64_t> groups{0}; !groups.empty();) {
        wire::ObjectAddress place;
        place.set_file(file.name);
        place.set_address(groups.back());
        groups.pop_back();
        const auto reply =
            attempt([&] { return files.ask(requestTo(wire::Request::NAME_FILES, place), job); });
        // What a damaged group names cannot be known, nor read.
        if (!reply && reply.error().isDamage())
            continue;
        if (!reply)
            throw reply.error().within("looking for the files that an open HDF5 file links to");
        names.insert(reply->names().begin(), reply->names().end());
        std::ranges::copy_if(reply->offsets(), std::back_inserter(groups),
                             [&](uint64_t address) { return seen.insert(address).second; });
    }
    return names;
}

std::vector<std::string> linkedPaths(const Files& files, Job& job) {
    std::vector<std::string> paths;
    std::set<const File*> seen{&files.root()};
    for (std::vector pending{&files.root()}; !pending.empty();) {
        const File& file = *pending.back();
        pending.pop_back();
        const fs::path folder = fs::path(file.name).parent_path();
        for (const fs::path given : filesNamedIn(files, file, job)) {
            // An absolute name also stands for a file of that name beside this one.
            const std::string beside = folder / (given.is_absolute() ? given.filename() : given);
            paths.push_back(files.diskPathOf(beside).value());
            if (given.is_absolute())
                paths.push_back(given);
            for (const std::string& name : {beside, (folder / given).string()}) {
                // It may be raw storage, missing, or out of bounds.
                const Result<const File*> other = attempt([&] { return &files.named(name, job); });
                job.checkCancelled();
                if (other && seen.insert(*other).second)
                    pending.push_back(*other);
            }
        }
    }
    return paths;
}

} // namespace

void protectLinkedFiles(const FilesPtr& files) {
    if (!files->diskPathOf(files->root().name))
        return;
    protectFiles(files, [weak = std::weak_ptr(files)](Job& job) {
        const FilesPtr open = weak.lock();
        return open ? linkedPaths(*open, job) : std::vector<std::string>();
    });
}

} // namespace tg::hdf5
