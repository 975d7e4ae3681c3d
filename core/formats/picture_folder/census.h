#pragma once

#include "core/formats/format.h"

// Whether a folder is one of pictures at all.
namespace tg::picture_folder {

/// Whether the file is a TIFF that holds more than one picture can: pages, series, or many bands.
bool isTiffStack(const Input& input, const std::string& key, Job& job);

struct Census {
    /// It opens a few of the TIFF files, and no other.
    Census(const Input& input, const std::vector<std::string>& keys, Job& job);

    bool isOfPictures() const;

    /// Otherwise most are stacks, and all are listed as the arrays that they hold.
    bool areTiffsPictures = true;
    int64_t pictures = 0;
    int64_t tiffs = 0; ///< Among the pictures.
    int64_t notes = 0;
    int64_t checkpoints = 0;
    int64_t others = 0;  ///< That are named as files of arrays.
    int64_t unknown = 0; ///< Such as a Makefile, or a shard without an extension.
};

} // namespace tg::picture_folder
