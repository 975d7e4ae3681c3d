#include "core/formats/zarr/zarr.h"

namespace tg {

const Format zarrFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
