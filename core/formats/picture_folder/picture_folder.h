#pragma once

#include "core/formats/format.h"

namespace tg {

/// A folder, zip or tar of pictures, with classes, splits, masks and metadata from the names in it.
extern const Format pictureFolderFormat;

/// A growing source, if the folder is large and begins as one of pictures. Otherwise null. It ends as
/// whatever `openInput` makes of the folder.
SourcePtr openFirstPictures(const std::string& path, Job& job);

} // namespace tg
