#pragma once

#include "core/array/array.h"

#include <map>

namespace tg {

/// The last stands for a missing one.
using Label = std::variant<int64_t, std::string, std::monostate>;

/// Numbers the distinct labels of one or more arrays, in the order in which they turn up.
using LabelNumbers = std::map<Label, int32_t>;

/// The number of each sample's label. It reads whole numbers of any dtype, one-hot rows, strings,
/// and QMNIST's rows of eight, and throws for anything else.
std::vector<int32_t> readLabels(const Array& labels, LabelNumbers& numbers, Job& job);

/// Rows of eight int32, of which the first is the class.
bool hasQmnistForm(const Array& labels);

} // namespace tg
