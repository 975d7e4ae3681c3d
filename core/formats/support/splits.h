#pragma once

#include <string_view>

namespace tg {

/// "train", "validation" or "test" if the word is a usual name of that split, such as "val" or "Testing".
/// Otherwise empty.
std::string_view splitNamedBy(std::string_view word);

} // namespace tg
