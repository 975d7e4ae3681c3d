#include "core/formats/picture_folder/picture_folder.h"

#include "core/formats/collection/collection.h"
#include "core/formats/picture_folder/census.h"
#include "core/formats/picture_folder/columns.h"
#include "core/formats/picture_folder/masks.h"
#include "core/formats/picture_folder/metadata.h"
#include "core/formats/picture_folder/names.h"
#include "core/formats/support/sample_columns.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::picture_folder {
namespace {

/// Counts, and takes out of `others`, the files of which there may be one for each picture: its annotation,
/// and what macOS leaves beside it. Opening them all would take far longer than the listing.
void passOverSidecars(const Keys& pictures, std::vector<std::string>& others, FileKinds& counts) {
    Keys stems;
    std::erase_if(others, [&](const std::string& key) {
        if (fileNameOf(key).starts_with("._") && !key.starts_with("__MACOSX/")) {
            ++counts["hidden"];
            return true;
        }
        const std::string extension = lastExtensionOf(key);
        if (extension != "txt" && extension != "xml" && extension != "json")
            return false;
        if (stems.empty()) {
            for (const std::string_view picture : pictures)
                stems.push_back(withoutExtension(fileNameOf(picture)));
            std::ranges::sort(stems);
        }
        const std::string_view stem = withoutExtension(fileNameOf(key));
        if (!std::ranges::binary_search(stems, isNamedAsPicture(stem) ? withoutExtension(stem) : stem))
            return false;
        ++counts['.' + extension];
        return true;
    });
}

/// A picture shows only the first page of these, so they are listed as arrays too.
void addStacks(const Input& input, const Keys& pictures, std::vector<std::string>& others, Job& job) {
    Keys tiffs;
    std::ranges::copy_if(pictures, std::back_inserter(tiffs),
                         [](std::string_view key) { return lastExtensionOf(key).starts_with("tif"); });
    std::vector<uint8_t> isStack(tiffs.size());
    job.forEach(std::ssize(tiffs),
                [&](int64_t i) { isStack[i] = isTiffStack(input, std::string(tiffs[i]), job) ? 1 : 0; });
    for (size_t i = 0; i < tiffs.size(); ++i) {
        if (isStack[i] != 0)
            others.emplace_back(tiffs[i]);
    }
}

void addParallelColumns(std::vector<Array>& columns, const StorePtr& store, const ParallelFiles& parallel,
                        const Group& group) {
    for (const ParallelColumn& column : parallel.columns) {
        Keys files;
        for (const std::string_view picture : group.pictures) {
            const auto found = column.fileOfPicture.find(picture);
            files.push_back(found != column.fileOfPicture.end() ? found->second : "");
        }
        if (!std::ranges::all_of(files, &std::string_view::empty))
            columns.push_back(picturesAt(column.name, store, files, column.areMasks));
    }
}

/// A few TIFF files with nothing around them are as likely measurements, each with its own name and axes.
/// They stay the folder's arrays, and the gallery is derived from them.
SourcePtr tiffsAsArrays(const Input& input, const Layout& layout, Job& job) {
    Listing listing = listCollection(input, job);
    std::vector<Array> columns = ownColumns(input.store, layout, layout.groups[0]);
    listing.derived.insert(listing.derived.begin(), columns.begin(), columns.end());
    return listedSource(std::move(listing));
}

bool recognises(const Input& input, Job& job) {
    if (input.file.bytes || !input.store->canList())
        return false;
    const Census census(input, input.store->keys(job), job);
    return census.isOfPictures() && !(census.pictures == 1 && census.tiffs == 1);
}

SourcePtr open(const Input& input, Job& job) {
    const std::vector<std::string> keys = input.store->keys(job);
    const Census census(input, keys, job);
    Keys pictures;
    std::vector<std::string> others;
    for (const std::string& key : keys) {
        const FileKind kind = kindOf(key);
        if (kind == FileKind::Picture || (kind == FileKind::Tiff && census.areTiffsPictures))
            pictures.push_back(key);
        else
            others.push_back(key);
    }
    if (!std::ranges::is_sorted(pictures))
        std::ranges::sort(pictures);
    Folder root;
    root.add(pictures);
    std::deque<std::string> unlisted;
    addUnlistedFolders(root, *input.store, unlisted, job);
    const ParallelFiles parallel = takeParallelFolders(root, job);
    const Layout layout = layoutOf(root, input.store->isArchive());

    Listing listing{.format = "pictures", .problems = parallel.problems};
    const Metadata metadata(input, layout, others, listing, job);
    for (size_t number = 0; const Group& group : layout.groups) {
        job.checkCancelled();
        std::vector<Array> columns = ownColumns(input.store, layout, group);
        addParallelColumns(columns, input.store, parallel, group);
        std::ranges::move(metadata.columnsOf(number++), std::back_inserter(columns));
        constexpr int64_t mostTiffsAsArrays = 1000;
        if (layout.groups.size() == 1 && group.name.empty() && columns.size() == 2 &&
            2 * census.tiffs > census.pictures && census.tiffs <= mostTiffsAsArrays)
            return tiffsAsArrays(input, layout, job);
        addSampleGroup(listing, group.name, std::ssize(group.pictures), std::move(columns),
                       layout.groups.size() == 1);
    }
    passOverSidecars(pictures, others, listing.passedOver);
    addStacks(input, pictures, others, job);
    append(listing,
           listCollection(
               {.store = subsetOf(input.store, std::move(others)), .depth = input.depth, .kept = input.kept},
               job));
    return listedSource(std::move(listing));
}

} // namespace
} // namespace tg::picture_folder

const tg::Format tg::pictureFolderFormat{picture_folder::recognises, picture_folder::open};
