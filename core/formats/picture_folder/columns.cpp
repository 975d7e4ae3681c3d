#include "core/formats/picture_folder/columns.h"

#include "core/array/block_builder.h"
#include "core/engine/pictures.h"
#include "core/formats/support/sample_columns.h"
#include "core/io/output/protected_files.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::picture_folder {
namespace {

Result<Bytes> readPictureFile(const Store& store, std::string_view key, Job& job) {
    if (key.empty())
        return Error(ErrorKind::Usage, "it is missing");
    const auto file = attempt([&] { return store.readWhole(std::string(key), limits::pictureBytes, job); });
    if (file)
        return *file ? Result<Bytes>(**file)
                     : Error(ErrorKind::Io, "the file has gone since the folder was listed");
    // One file's change says nothing of the others, as an archive's does.
    const bool isOwnChange = file.error().kind() == ErrorKind::Changed && !store.isArchive();
    return isOwnChange ? file.error().withKind(ErrorKind::Io) : file.error();
}

void protect(const StorePtr& store, const std::shared_ptr<const Block>& keys) {
    const std::optional<std::string> root = store->pathOnDisk(".");
    if (!root)
        return;
    protectFiles(keys, [root = *root, weak = std::weak_ptr(keys)](Job&) {
        std::vector<std::string> paths;
        const std::shared_ptr<const Block> all = weak.lock();
        for (int64_t i = 0; all && i < all->shape[0]; ++i) {
            if (!all->stringAt(i).empty())
                paths.push_back(fmt::format("{}/{}", root, all->stringAt(i)));
        }
        return paths;
    });
}

} // namespace

Array picturesAt(std::string name, const StorePtr& store, const Keys& keys, bool areMasks) {
    const int64_t count = std::ssize(keys);
    const auto text = std::make_shared<const Block>(Block::ofStrings({count}, keys));
    protect(store, text);
    const auto somePaths = [text](const Range& rows, Job&) {
        BlockBuilder paths(DType::String);
        for (int64_t i = 0; i < rows.count; ++i)
            paths.add(*text, rows.at(i));
        return paths.finish();
    };
    const auto read = [store, text](std::span<const int64_t> indices, Job& job) {
        std::vector<Result<Bytes>> files(indices.size(), Bytes());
        const auto readOne = [&](int64_t i) {
            job.checkCancelled();
            files[i] = readPictureFile(*store, text->stringAt(indices[i]), job);
        };
        if (store->isRemote())
            job.forEach(std::ssize(indices), readOne, Workload::Waiting);
        for (int64_t i = 0; !store->isRemote() && i < std::ssize(indices); ++i)
            readOne(i);
        return files;
    };
    auto paths =
        std::make_shared<const Array>(computedRows("paths", DType::String, {count}, KiB, 128, somePaths));
    Array pictures = pictureArray(std::move(name), count, {read, std::move(paths), areMasks});
    if (std::ranges::any_of(keys, &std::string_view::empty))
        setMissingRows(pictures, [text](int64_t row) { return !text->stringAt(row).empty(); });
    return pictures;
}

std::vector<Array> ownColumns(const StorePtr& store, const Layout& layout, const Group& group) {
    std::vector<Array> columns{picturesAt("images", store, group.pictures)};
    columns.push_back(*columns[0].pictures()->paths);
    if (group.labels.empty())
        return columns;
    Block codes = Block::allocate(DType::Int64, {std::ssize(group.pictures)});
    const std::span<int64_t> values = codes.writable<int64_t>();
    std::fill(std::ranges::copy(group.labels, values.begin()).out, values.end(), 0);
    Array& labels = columns.emplace_back(*arrayOf("labels", codes));
    labels.categories = layout.classes;
    if (group.labels.size() < group.pictures.size())
        setMissingRows(labels, [known = std::ssize(group.labels)](int64_t row) { return row < known; });
    return columns;
}

} // namespace tg::picture_folder
