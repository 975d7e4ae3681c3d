#pragma once

#include "core/samples/fingerprints.h"

// Lists of samples as text, for the clipboard.
namespace tg {

struct SplitSize {
    std::string name;
    int64_t count = 0;
};

/// A Python list if all lie in the first split, and otherwise a dict of lists under the splits' names.
std::string indexListOf(const std::vector<SampleRef>& samples, const std::vector<SplitSize>& splits);

/// Takes that, what NumPy, PyTorch and pandas print for whole numbers, one column of a spreadsheet, and the
/// value of --only. An index without a split lies in the first, and one that is repeated counts once. Throws
/// Usage.
std::vector<SampleRef> parseIndexList(std::string_view text, const std::vector<SplitSize>& splits);

} // namespace tg
