#pragma once

#include "core/array/array.h"

namespace tg {

/// An array whose values are worked out from those of others when they are read.
struct Computation {
    struct Input {
        ArrayPtr array;
        Box box; ///< What all the chunks together read of it.
    };

    std::vector<Input> inputs;
    int64_t workingBytesPerValue = 0;
    /// The values in a box of the result. Several workers may call it at once.
    std::function<Block(const Box&, Job&)> compute;
};

/// The one way in which arrays are computed: a chunk for each cell of `grid`. A chunk may read too little of
/// an input to reach its checksum, so the last one compares them all, unless it is wanted for a picture.
Chunked computedLayout(std::vector<AxisCuts> grid, Computation computation);

/// An array like `input`, but of `dtype`, in which each value is worked out from the one at its index.
Array mapped(const ArrayPtr& input, DType dtype, const std::function<Block(const Box&, Job&)>& compute);

/// The same where each value follows from its own alone. `apply` turns a block of `input` into one of
/// `dtype`. The result keeps the layout of `input`, and so is read in the same order and from the same cached
/// chunks.
Array converted(const ArrayPtr& input, DType dtype, const std::function<Block(const Block&)>& apply);

/// The axes that a slice of `array` has, with their coordinates cut to match. None if the array has none.
std::vector<Axis> axesOf(const Array& array, const Slice& slice);

} // namespace tg
