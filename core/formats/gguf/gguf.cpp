#include "core/formats/gguf/gguf.h"

namespace tg {

const Format ggufFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
