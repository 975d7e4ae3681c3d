#pragma once

#include "core/array/array.h"

// Arrays whose items are encoded pictures.
namespace tg {

/// Its items decode as they are stored. One that is broken throws, with its index and path.
Array pictureArray(std::string name, int64_t count, PictureFiles files);

/// The same for strings of shape (N,) or (N, 1) that each hold a file. All else is as in `encoded`, which
/// becomes its `raw`.
Array picturesIn(const ArrayPtr& encoded, ArrayPtr paths = nullptr);

/// The file of one item. Throws if it is missing, or cannot be read.
Bytes pictureFileAt(const Array& pictures, int64_t index, Job& job);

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
