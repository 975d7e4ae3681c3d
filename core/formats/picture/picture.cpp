#include "core/formats/picture/picture.h"

namespace tg {

const Format pictureFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
