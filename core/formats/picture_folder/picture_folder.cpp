#include "core/formats/picture_folder/picture_folder.h"

namespace tg {

const Format pictureFolderFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
