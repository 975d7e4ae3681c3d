#include "core/formats/picture_folder/census.h"

#include "core/formats/collection/other_files.h"
#include "core/formats/picture_folder/names.h"
#include "core/work/job.h"

namespace tg::picture_folder {

bool isTiffStack(const Input& input, const std::string& key, Job& job) {
    const Result<bool> isStack = attempt([&] {
        const StoredFile file = input.store->open(key, job);
        if (!file.bytes)
            return false;
        // A broken file is a broken picture.
        const SourcePtr source = openStoredFile(file, input.store, key, input.depth + 1, job);
        const std::vector<ArrayPtr> arrays = source->allArrays(job);
        if (arrays.size() != 1 || !source->problems(job).empty())
            return true;
        const Array& data = *arrays[0];
        int64_t values = 1;
        for (size_t axis = 0; axis < data.axes.size(); ++axis) {
            const std::string& name = data.axes[axis].name;
            const bool isColour = name == "sample" && data.shape[axis] <= 4;
            values = checkedMultiply(values, name == "y" || name == "x" || isColour ? 1 : data.shape[axis]);
        }
        return source->format() == "tiff" && values > 1;
    });
    return isStack && *isStack;
}

Census::Census(const Input& input, const std::vector<std::string>& keys, Job& job) {
    std::vector<const std::string*> tiffKeys;
    for (const std::string& key : keys) {
        job.checkCancelled();
        const FileKind kind = kindOf(key);
        if (kind == FileKind::Tiff)
            tiffKeys.push_back(&key);
        pictures += kind == FileKind::Picture ? 1 : 0;
        notes += kind == FileKind::Note ? 1 : 0;
        checkpoints += kind == FileKind::Checkpoint ? 1 : 0;
        if (kind == FileKind::Other)
            ++(isNamedAsData(key) ? others : unknown);
    }
    const size_t tried = std::min<size_t>(tiffKeys.size(), 16);
    size_t stacks = 0;
    for (size_t i = 0; i < tried; ++i)
        stacks += isTiffStack(input, *tiffKeys[i * tiffKeys.size() / tried], job) ? 1 : 0;
    areTiffsPictures = tried == 0 || 2 * stacks < tried;
    (areTiffsPictures ? tiffs : others) += std::ssize(tiffKeys);
    pictures += tiffs;
}

bool Census::isOfPictures() const {
    // A training run leaves figures and samples beside its checkpoints, and a document has a few among its
    // many parts.
    return pictures > unknown + 4 * others + 500 * checkpoints && (5 * pictures >= notes || pictures >= 100);
}

} // namespace tg::picture_folder
