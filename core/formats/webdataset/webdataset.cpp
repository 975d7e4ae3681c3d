#include "core/formats/webdataset/webdataset.h"

namespace tg {

const Format webDatasetFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
