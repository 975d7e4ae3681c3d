#pragma once

#include <string_view>
#include <vector>

namespace tg {

/// The positions of the slashes that divide a name into groups, none of which has an empty label.
std::vector<size_t> groupingSlashes(std::string_view name);

/// The positions, from `begin` on, of the dots that divide a name as in "layers.2.weight". Those in
/// a file's name, or in a number as in "lr_0.001", do not.
std::vector<size_t> groupingDots(std::string_view name, size_t begin);

/// Whether `name` goes on from `group` with a dot that divides it.
bool continuesWithDot(std::string_view name, std::string_view group);

} // namespace tg
