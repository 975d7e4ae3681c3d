#pragma once

#include "core/render/image.h"
#include "core/samples/dataset.h"

namespace tg {

/// A colour for each sample, and what the colours mean.
struct SampleColours {
    struct Entry {
        std::string name;
        Rgb colour = 0;
    };
    /// The ends of `numberColours`.
    struct Range {
        double low = 0;
        double high = 0;
        DType dtype = DType::Float64;
        /// Some values lie beyond that end, and have its colour.
        bool isLowClipped = false;
        bool isHighClipped = false;
    };
    static constexpr size_t mostEntries = 1000;

    std::vector<Rgb> colours;
    /// The first classes, and then what is missing or not finite.
    std::vector<Entry> legend;
    int64_t unlistedClasses = 0;
    std::optional<Range> range;
};

/// By a class's place. None is grey, and all can be seen on white and on black.
Rgb classColour(int64_t place);
/// From the least number to the greatest.
std::span<const Rgb> numberColours();

/// `classOf` has a place in `classes` for each sample, or is negative without one. A class whose label is
/// also among `usual` has the colour that it has there.
SampleColours coloursOfClasses(std::span<const int32_t> classOf, const std::vector<SampleClass>& classes,
                               const std::vector<SampleClass>& usual);

/// Whether it has one real number, time, bool or string for each sample.
bool canColour(const Array& column);
/// Bools, strings and named codes are classes, and any other values are numbers.
SampleColours coloursOfColumn(const Array& column, Job& job);

} // namespace tg
