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
    /// Tables of records (see recordTable), each named as the group of its fields.
    std::vector<ArrayPtr> tables;
    std::vector<Error> warnings;
    FileKinds passedOver;
};

/// A source whose arrays are all known when it opens. They come in the order of their NameTree. A name
/// that is already taken gets " (2)", " (3)" and so on, so that no array hides another.
SourcePtr listedSource(Listing listing);

} // namespace tg
