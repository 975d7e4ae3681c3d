#include "core/formats/cifar/cifar.h"

namespace tg {

const Format cifarFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
