#pragma once

#include "core/samples/dataset.h"

namespace tg::test {

/// The bytes of an IDX file of uint8.
std::string idxFile(const Shape& shape, std::string_view values);
/// `count` images of 28 x 28, all different and none blank. Pixel p of image i is (i + p) % 251.
std::string idxImages(int64_t count);
/// From text such as "0120".
std::string idxLabels(std::string_view digits);

/// Writes the blocks as an .npz, and gives its path.
std::string writeNpz(const std::string& path, const std::vector<std::pair<std::string, Block>>& arrays);

/// Every pair of the source at `location`.
Dataset datasetAt(const std::string& location);

} // namespace tg::test
