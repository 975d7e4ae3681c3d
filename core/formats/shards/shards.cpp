#include "core/formats/shards/shards.h"

namespace tg {

const Format shardsFormat{[](const Input&, Job&) { return false; }, nullptr};

} // namespace tg
