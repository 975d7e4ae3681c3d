#include "core/io/stores/folder_walk.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <vector>

namespace tg {
namespace {

namespace fs = std::filesystem;

bool holds(const fs::path& outer, const fs::path& inner) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

fs::path realPath(const fs::path& path) {
    std::error_code ignored;
    return fs::canonical(path, ignored);
}

} // namespace

FolderLinks::FolderLinks(const fs::path& root) : m_root(realPath(root)), m_covered{m_root} {}

FolderLinks FolderLinks::ofRealPath(const fs::path& root) {
    FolderLinks links;
    links.m_root = root;
    links.m_covered = {root};
    return links;
}

bool FolderLinks::follows(const fs::path& link) {
    return follows(realPath(link), realPath(link.parent_path()));
}

bool FolderLinks::follows(const fs::path& target, const fs::path& folder) {
    if (target.empty() || holds(target, m_root) || holds(target, folder))
        return false;
    // What lies behind a hidden folder is reached only by a link.
    for (fs::path above = target; above.has_relative_path(); above = above.parent_path()) {
        if (m_covered.contains(above))
            return false;
        if (above.filename().native().starts_with('.'))
            break;
    }
    m_covered.insert(target);
    return true;
}

bool standsForFile(const fs::directory_entry& entry) {
    std::error_code ignored;
    return entry.is_regular_file(ignored) || (entry.is_symlink(ignored) && !entry.exists(ignored));
}

void walkFolder(const fs::path& root, Job& job, const std::function<void(const std::string&)>& visit,
                const std::function<void(const fs::path&)>& visitFolder) {
    FolderLinks followed(root);
    std::vector<std::string> folders{""};
    // They wait their turn in order, so that a folder with several names always gets the same one.
    std::set<std::string, decltype(&naturallyBefore)> links(naturallyBefore);
    while (!folders.empty() || !links.empty()) {
        if (folders.empty()) {
            if (const std::string link = links.extract(links.begin()).value(); followed.follows(root / link))
                folders.push_back(link + '/');
            continue;
        }
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        if (visitFolder)
            visitFolder(root / folder);
        std::error_code error;
        for (fs::directory_iterator entry(root / folder, error); !error && entry != end(entry);
             entry.increment(error)) {
            job.checkCancelled();
            const std::string name = entry->path().filename();
            if (std::error_code ignored; !entry->is_directory(ignored)) {
                if (standsForFile(*entry))
                    visit(folder + name);
            } else if (name.starts_with('.')) {
                visit(folder + name + '/');
            } else if (entry->is_symlink(ignored)) {
                links.insert(folder + name);
            } else {
                folders.push_back(folder + name + '/');
            }
        }
        if (error && folder.empty())
            fail(ErrorKind::Io, "cannot list the folder: {}", error.message());
        if (error)
            visit(folder);
    }
}

} // namespace tg
