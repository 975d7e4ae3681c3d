#include "core/formats/scipy/scipy.h"

namespace tg {

const Format scipyFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
