#pragma once

#include "core/array/array.h"

// Arrays whose items are encoded pictures.
namespace tg {

/// Its items decode as they are stored. One that is broken throws, with its index and path.
Array pictureArray(std::string name, int64_t count, PictureFiles files);

/// The layout of such an array. No picture is decoded where `validity`, which may be null, says that it is
/// missing.
Items pictureItems(PictureFiles given, const ArrayPtr& validity);

/// The array for strings of shape (N,) or (N, 1) that each hold a file. All else is as in `encoded`, which
/// becomes its `raw`.
Array picturesIn(const ArrayPtr& encoded, ArrayPtr paths = nullptr);

/// The file of one item. Throws if it is missing, or cannot be read.
Bytes pictureFileAt(const Array& pictures, int64_t index, Job& job);

/// Visits the files at `indices` on several threads at once, each with its position among those. The job
/// advances by one for each.
void forEachPictureFile(const Array& pictures, std::span<const int64_t> indices, Job& job,
                        const std::function<void(int64_t, const Result<Bytes>&)>& visit);

/// Pictures of one shape and dtype as one array of their stored values, with the same first axis. Only those
/// in `wanted` may be read, and reading one that differs from the first of them throws.
ArrayPtr stackedPictures(const ArrayPtr& pictures, const Range& wanted, Job& job);

/// Empty if it has none.
std::string picturePath(const PictureFiles& files, int64_t index, Job& job);
/// "picture 7 ('cats/7.jpg')", to begin a message.
std::string picturePlace(const PictureFiles& files, int64_t index, Job& job);

/// How a picture is to be read: see `decodePicture` and `decodeUpright`.
enum class PictureForm { Stored, Upright };

/// One item of any array of items, as an array of its own with the name "NAME[7]". An upright picture that
/// differs from the stored one has that as its `raw`.
ArrayPtr itemOf(const Array& items, int64_t index, PictureForm form, Job& job);

/// The parts of such a name.
struct ItemName {
    std::string array;
    int64_t index = 0;

    static std::optional<ItemName> parse(std::string_view name);
    std::string text() const;
};

} // namespace tg
