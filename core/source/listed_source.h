#pragma once

#include "core/source/source.h"

namespace tg {

/// Everything that a format learns from a header.
struct Listing {
    std::string format;
    std::vector<Array> arrays;
    Attributes attributes;
    std::vector<Error> problems;
    std::map<std::string, Attributes> groupAttributes;
    /// Each is named as the group of its columns, which are among the arrays.
    std::vector<ArrayPtr> tables;
    std::vector<Error> warnings;
    FileKinds passedOver;
    /// See Source::derivedArrays. A table among them is that of the columns at the root.
    std::vector<Array> derived;
};

/// A source whose arrays are all known when it opens. They come in the order of their NameTree. A name
/// that is already taken gets " (2)", " (3)" and so on, so that no array hides another.
SourcePtr listedSource(Listing listing);

} // namespace tg
