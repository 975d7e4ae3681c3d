#include "core/formats/pickle/pickle_file.h"

namespace tg {

const Format pickleFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
