#pragma once

#include "tests/fuzz/targets/seeds.h"

namespace tg::fuzz {

/// The first byte chooses the frame and the size of pieces, and the rest is the stream.
int64_t runInflate(std::string_view input);
Seeds inflateSeeds();

} // namespace tg::fuzz
