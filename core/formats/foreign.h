#pragma once

#include <string>
#include <string_view>

namespace tg {

/// Says, from its first bytes, what a file that no format recognises seems to be.
std::string describeForeignFile(std::string_view head);

} // namespace tg
