#pragma once

#include "core/array/shape.h"

#include <optional>
#include <string_view>

namespace tg {

/// `count` evenly spaced indices along one axis.
struct Range {
    int64_t start = 0;
    int64_t step = 1;
    int64_t count = 0;

    static Range all(int64_t length) { return {0, 1, length}; }
    static Range only(int64_t index) { return {index, 1, 1}; }

    int64_t at(int64_t position) const { return start + position * step; }
    /// `length` of these indices, from the `first` on, taking each `every`th.
    Range part(int64_t first, int64_t length, int64_t every = 1) const {
        return {at(first), length > 1 ? step * every : 1, length};
    }
    bool operator==(const Range&) const = default;
};

/// One Range for each axis of an array.
using Box = std::vector<Range>;

Box wholeBox(const Shape& shape);
Box boxAt(const Index& index);
Shape shapeOf(const Box& box);

/// NumPy's basic indexing, resolved against one shape.
struct Slice {
    Box box;
    /// Per axis: it was given an integer, so the result lacks it.
    std::vector<bool> dropped;
    /// For each `None`, the axis that it stands before.
    std::vector<size_t> newAxes;

    static Slice all(const Shape& shape) { return of(wholeBox(shape)); }
    /// Keeps every axis.
    static Slice of(Box box);

    /// The shape of the result.
    Shape shape() const;
    /// For each axis of the result, the array's, or nothing where `None` made it.
    std::vector<std::optional<size_t>> arrayAxes() const;
    bool operator==(const Slice&) const = default;
};

/// Reads text such as "3, ::-1, 10:-10:2" or "[..., 0]". Throws Usage with the reason.
Slice parseSlice(std::string_view text, const Shape& shape);
/// The shortest text that `parseSlice` reads back to the same selection.
std::string formatSlice(const Slice& slice, const Shape& shape);

} // namespace tg
