#include "core/formats/picture_folder/layout.h"

#include "core/formats/picture_folder/names.h"
#include "core/formats/support/sample_columns.h"

#include <algorithm>
#include <set>

namespace tg::picture_folder {
namespace {

/// A folder whose subfolders may be classes.
struct Part {
    std::string name;
    const Folder* folder = nullptr;
    /// The pictures that lie on the way to it.
    Keys loose;
    bool hasClasses = false;
};

void appendKeys(Keys& to, const Keys& more) {
    to.insert(to.end(), more.begin(), more.end());
}

/// "train" may be one class among many.
bool holdsSplits(const Folder& folder) {
    const std::vector<Folder*> inner = folder.childrenWithPictures();
    const auto splitOf = [](const Folder* one) { return FolderName(one->name).split; };
    const auto splits =
        std::ranges::count_if(inner, [&](const Folder* one) { return !splitOf(one).empty(); });
    const auto others = std::ranges::count(inner, "other", splitOf);
    const auto plain = std::ranges::count_if(inner, [](const Folder* one) {
        const FolderName name(one->name);
        return name.saysImages && name.split.empty();
    });
    return splits > others &&
           (splits + plain == std::ssize(inner) || (splits > 1 && 2 * splits >= std::ssize(inner)));
}

/// Whether the only subfolder that has pictures just wraps them, and so is no class.
bool isWrapper(const Folder& outer, const Folder& inner, bool isArchive) {
    const FolderName name(inner.name);
    const size_t below = inner.childrenWithPictures().size();
    if (name.saysImages || below > 1)
        return true;
    const bool isTop = outer.path.empty() || outer.path == "./"; // Some tools begin each name in a zip so.
    return outer.pictures.empty() &&
           (below > 0 || !name.split.empty() || inner.name == outer.name || (isArchive && isTop));
}

Part unwrap(std::string name, const Folder& top, bool isArchive) {
    Part part{std::move(name), &top};
    while (!part.name.empty() || !holdsSplits(*part.folder)) {
        const std::vector<Folder*> inner = part.folder->childrenWithPictures();
        if (inner.size() != 1 || !isWrapper(*part.folder, *inner[0], isArchive)) {
            part.hasClasses = !inner.empty();
            break;
        }
        appendKeys(part.loose, part.folder->pictures);
        part.folder = inner[0];
    }
    return part;
}

/// ImageFolder needs a subfolder, so people put pictures without labels in one such as "test/unknown".
void dropFalseClasses(std::vector<Part>& parts) {
    std::set<std::string_view> sure;
    for (const Part& part : parts) {
        if (!part.hasClasses || part.folder->children.size() == 1)
            continue;
        for (const auto& [name, child] : part.folder->children)
            sure.insert(name);
    }
    for (Part& part : parts) {
        if (!part.hasClasses || sure.empty())
            continue;
        std::string words;
        for (const std::string& word : wordsIn(part.folder->children.begin()->first))
            words += word;
        const bool isPlaceholder =
            words == "unknown" || words == "all" || words == "none" || words == "dummy";
        part.hasClasses = !isPlaceholder || sure.contains(part.folder->children.begin()->first);
    }
}

Group groupOf(const Part& part, const std::map<std::string_view, int64_t>& numbers) {
    Group group{part.name};
    if (part.hasClasses) {
        for (const auto& [name, child] : part.folder->children) {
            appendKeys(group.pictures, child->allPictures());
            group.labels.resize(group.pictures.size(), numbers.at(name));
        }
        // These come last, so that the others have the numbers that torchvision gives them.
        appendKeys(group.pictures, part.folder->pictures);
    } else {
        group.pictures = part.folder->allPictures();
    }
    appendKeys(group.pictures, part.loose);
    return group;
}

} // namespace

Layout layoutOf(const Folder& root, bool isArchive) {
    std::vector<Part> parts;
    Group besideSplits;
    if (Part top = unwrap({}, root, isArchive); holdsSplits(*top.folder)) {
        for (const Folder* split : top.folder->childrenWithPictures())
            parts.push_back(unwrap(std::string(split->name), *split, false));
        std::ranges::stable_sort(parts, {},
                                 [](const Part& one) { return splitOrderOf(FolderName(one.name).split); });
        besideSplits.pictures = std::move(top.loose);
        appendKeys(besideSplits.pictures, top.folder->pictures);
    } else {
        parts.push_back(std::move(top));
    }
    dropFalseClasses(parts);

    std::map<std::string_view, int64_t> numbers;
    for (const Part& part : parts) {
        for (const auto& [name, child] : part.folder->children) {
            if (part.hasClasses)
                numbers.emplace(name, 0);
        }
    }
    Categories classes;
    for (auto& [name, number] : numbers) {
        number = std::ssize(classes);
        classes.emplace_hint(classes.end(), number, name);
    }
    Layout layout{.classes = std::make_shared<const Categories>(std::move(classes))};
    for (const Part& part : parts)
        layout.groups.push_back(groupOf(part, numbers));
    layout.groups.push_back(std::move(besideSplits));
    std::erase_if(layout.groups, [](const Group& group) { return group.pictures.empty(); });
    return layout;
}

} // namespace tg::picture_folder
