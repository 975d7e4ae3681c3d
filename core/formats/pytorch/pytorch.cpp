#include "core/formats/pytorch/pytorch.h"

namespace tg {

const Format pytorchFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
