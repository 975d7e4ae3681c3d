#pragma once

#include "core/array/array.h"
#include "core/io/output/output_folder.h"

// Writes encoded pictures as the very files that their source holds.
namespace tg {

/// Whether the name ends as one of a picture format that no Writer writes, such as ".jpg".
bool isNamedAsPictureFile(const std::string& path);

/// Throws Usage if the name ends as that of another format of pictures.
void exportPictureFile(const Array& pictures, int64_t index, const std::string& path, Job& job);

/// Throws Usage unless the folder at `path`, which `out` writes, is new or empty.
void requireEmptyFolder(const OutputFolder& out, const std::string& path);

/// A file keeps its name as far as that is safe and not taken, and one
/// that has none is numbered. It lies in the subfolder that `folderOf` gives for its index or, without that,
/// in those of its path. A missing picture has no file.
void writePictureFiles(const Array& pictures, std::span<const int64_t> indices, const OutputFolder& out,
                       Job& job, const std::function<std::string(int64_t)>& folderOf = {});

/// The same, as all that a new or empty folder holds.
void exportPictureFiles(const Array& pictures, std::span<const int64_t> indices, const std::string& folder,
                        Job& job);

} // namespace tg
