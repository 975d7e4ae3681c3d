#include "core/formats/picture_folder/masks.h"

#include "core/formats/picture_folder/names.h"
#include "core/formats/support/sample_columns.h"
#include "core/work/job.h"

#include <algorithm>
#include <unordered_set>

namespace tg::picture_folder {
namespace {

using Pairs = std::unordered_map<std::string_view, std::string_view>;

/// A name without its extension and the words that tell a picture from its mask: "7" of "img_7.jpg", of
/// "7_mask.png" and of "7.jpg.png".
std::string bareName(std::string_view name) {
    name = withoutExtension(name);
    if (isNamedAsPicture(name))
        name = withoutExtension(name);
    constexpr std::string_view separators = "_-. ";
    const auto isRole = [](std::string_view text) {
        const std::vector<std::string> words = wordsIn(text);
        return words.size() == 1 && words[0].size() == text.size() &&
               (isWordForMasks(words[0]) || isWordForImages(words[0]));
    };
    for (size_t cut = name.find_last_of(separators); cut != name.npos; cut = name.find_last_of(separators)) {
        if (!isRole(name.substr(cut + 1)) && name.substr(cut + 1) != "L")
            break;
        name = name.substr(0, cut);
    }
    if (const size_t cut = name.find_first_of("_-. 0123456789");
        cut != name.npos && isRole(name.substr(0, cut)))
        name.remove_prefix(cut + (separators.find(name[cut]) != name.npos ? 1 : 0));
    return std::string(name);
}

/// Gives each picture that has no file yet the one that is free and has its name, unless that is in doubt.
void pairBy(const std::function<std::string(std::string_view, bool)>& nameOf, const Keys& pictures,
            const Keys& files, Pairs& pairs) {
    if (pairs.size() == pictures.size())
        return;
    std::unordered_set<std::string_view> taken;
    for (const auto& [picture, file] : pairs)
        taken.insert(file);
    struct Candidates {
        std::string_view file;
        std::string_view picture;
        bool isInDoubt = false;
    };
    std::unordered_map<std::string, Candidates> byName;
    for (const std::string_view file : files) {
        if (taken.contains(file))
            continue;
        const auto [entry, isNew] = byName.try_emplace(nameOf(file, true), Candidates{file});
        entry->second.isInDoubt = !isNew;
    }
    for (const std::string_view picture : pictures) {
        const auto entry = pairs.contains(picture) ? byName.end() : byName.find(nameOf(picture, false));
        if (entry != byName.end())
            entry->second.isInDoubt |= !std::exchange(entry->second.picture, picture).empty();
    }
    for (const auto& [name, found] : byName) {
        if (!found.isInDoubt && !found.picture.empty())
            pairs[found.picture] = found.file;
    }
}

Pairs pairFiles(const Folder& images, const Folder& parallel, const Keys& files) {
    const Keys pictures = images.allPictures();
    const auto inner = [&](std::string_view key, bool isFile) {
        return key.substr((isFile ? parallel : images).path.size());
    };
    Pairs pairs;
    // The extension settles only what the rest of the name leaves open.
    pairBy([&](auto key, bool isFile) { return std::string(withoutExtension(inner(key, isFile))); }, pictures,
           files, pairs);
    pairBy([&](auto key, bool isFile) { return std::string(inner(key, isFile)); }, pictures, files, pairs);
    pairBy([&](auto key,
               bool isFile) { return std::string(folderOf(inner(key, isFile))) + bareName(fileNameOf(key)); },
           pictures, files, pairs);
    // "cat/1.png" is not the mask of "dog/1.jpg", so folders count unless one side has none that mean
    // anything.
    const auto isFlat = [&](bool isFile) {
        const Keys& own = isFile ? files : pictures;
        const std::string_view folder = own.empty() ? "" : folderOf(inner(own[0], isFile));
        const auto liesThere = [&](bool side) {
            return [&, side](std::string_view key) { return folderOf(inner(key, side)) == folder; };
        };
        const FolderName name(folder);
        return (folder.empty() || (name.split.empty() && (name.saysMasks || name.saysImages))) &&
               std::ranges::all_of(own, liesThere(isFile)) &&
               std::ranges::none_of(isFile ? pictures : files, liesThere(!isFile));
    };
    if (isFlat(true) || isFlat(false))
        pairBy([](auto key, bool) { return bareName(fileNameOf(key)); }, pictures, files, pairs);
    return pairs;
}

class Search {
public:
    explicit Search(Job& job) : m_job(job) {}

    void visit(Folder& folder) {
        m_job.checkCancelled();
        std::vector<Named> inner;
        for (Folder* child : folder.childrenWithPictures())
            inner.push_back({child, FolderName(child->name)});
        // Of several folders of masks, the one that says so most plainly gives the column "masks".
        std::ranges::stable_sort(inner, {}, [](const Named& one) {
            return std::pair(!one.name.saysMasks, !containsIgnoringCase(one.folder->name, "mask"));
        });
        takeBesideSplits(folder, inner);
        const auto images = std::ranges::find_if(
            inner, [](const Named& one) { return one.name.saysImages && one.name.split.empty(); });
        if (images != inner.end())
            takeBesideImages(folder, *images->folder, inner);
        else
            takeBesidePictures(folder, inner);
        for (const auto& [name, child] : folder.children)
            visit(*child);
    }

    ParallelFiles finish() {
        std::ranges::stable_partition(m_found.columns,
                                      [](const auto& column) { return column.name == "masks"; });
        return std::move(m_found);
    }

private:
    struct Named {
        Folder* folder;
        FolderName name;
    };

    /// As "train_masks" beside "train".
    void takeBesideSplits(Folder& folder, std::vector<Named>& inner) {
        std::map<std::string_view, const Folder*> images;
        for (const Named& one : inner) {
            if (!one.name.saysMasks && !one.name.split.empty())
                images.try_emplace(one.name.split, one.folder);
        }
        std::erase_if(inner, [&](const Named& one) {
            const auto found = one.name.saysMasks ? images.find(one.name.split) : images.end();
            return found != images.end() && take(folder, *found->second, *one.folder, "masks", true);
        });
    }

    void takeBesideImages(Folder& folder, const Folder& images, const std::vector<Named>& inner) {
        constexpr size_t mostParallel = 16;
        bool hasMasks = false;
        for (const Named& one : inner) {
            if (one.folder == &images || !one.name.split.empty() || inner.size() > mostParallel)
                continue;
            const bool isFirst = one.name.saysMasks && !std::exchange(hasMasks, true);
            take(folder, images, *one.folder, isFirst ? "masks" : std::string(one.folder->name), hasMasks);
        }
    }

    /// As "masks" beside the pictures themselves, or beside "train" and "test".
    void takeBesidePictures(Folder& folder, const std::vector<Named>& inner) {
        if (inner.empty() || !inner[0].name.saysMasks || !inner[0].name.split.empty() ||
            (inner.size() == 1 && folder.pictures.empty()) ||
            std::any_of(inner.begin() + 1, inner.end(),
                        [](const Named& one) { return one.name.split.empty(); }))
            return;
        take(folder, folder, *inner[0].folder, "masks", false);
    }

    /// Unless it `isSure`, a folder is parallel only if most of its files find a picture.
    bool take(Folder& parent, const Folder& images, const Folder& parallel, const std::string& name,
              bool isSure) {
        auto node = parent.children.extract(parallel.name);
        const Keys files = parallel.allPictures();
        Pairs pairs = pairFiles(images, parallel, files);
        if (!isSure && 2 * pairs.size() < files.size()) {
            parent.children.insert(std::move(node));
            return false;
        }
        auto column = std::ranges::find(m_found.columns, name, &ParallelColumn::name);
        if (column == m_found.columns.end())
            column = m_found.columns.insert(column, {name, FolderName(parallel.name).saysMasks});
        std::unordered_set<std::string_view> used;
        for (const auto& [picture, file] : pairs) {
            if (column->fileOfPicture.emplace(picture, file).second)
                used.insert(file);
        }
        const auto stray = std::ranges::find_if(files, [&](auto file) { return !used.contains(file); });
        if (stray != files.end()) {
            const Error problem(
                ErrorKind::Unsupported,
                fmt::format("it has {} that no picture goes with by name, such as {}; open it by itself",
                            formatCount(std::ssize(files) - std::ssize(used), "file"),
                            inQuotes(stray->substr(parallel.path.size()))));
            m_found.problems.push_back(problem.within(printable(parallel.path)));
        }
        return true;
    }

    Job& m_job;
    ParallelFiles m_found;
};

} // namespace

ParallelFiles takeParallelFolders(Folder& root, Job& job) {
    Search search(job);
    search.visit(root);
    return search.finish();
}

} // namespace tg::picture_folder
