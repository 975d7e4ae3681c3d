#pragma once

#include "core/analysis/diff/array_pair.h"
#include "core/source/source.h"

namespace tg {

/// Drops any of `prefixes` from the start of the name, and from after each "/".
std::string withoutPrefixes(std::string_view name, const std::vector<std::string>& prefixes);

/// In A's order, and then what only B has. Equal names pair first, and then those that are equal
/// without the prefixes, under that shorter name.
std::vector<ArrayPair> pairByName(const std::vector<ArrayPtr>& a, const std::vector<ArrayPtr>& b,
                                  const std::vector<std::string>& prefixes);

/// Two tables are compared column by column. Beside an array, a table is the text of its cells.
std::vector<ArrayPair> pairColumns(const ArrayPair& pair);

/// The array of that name, with or without the prefixes. A file with one unnamed array answers to any
/// name. Throws Usage if there is none.
ArrayPtr counterpartIn(const Source& source, const std::string& name,
                       const std::vector<std::string>& prefixes, Job& job);

struct PrefixSuggestion {
    std::vector<std::string> prefixes; ///< Of one side, or one of each. Empty if none would help.
    int64_t gain = 0;                  ///< How many more arrays would pair.
};

/// What to ignore besides `prefixes`, with which `pairs` were made, if that pairs most of the model with
/// arrays of the same shapes.
PrefixSuggestion suggestPrefixes(const std::vector<ArrayPair>& pairs,
                                 const std::vector<std::string>& prefixes);

/// What stands for `source` in a comparison with `other`: its arrays, and a picture also as it is seen, since
/// a palette or a turn is in no stored value. Beside one unnamed array, a CSV of numbers is its matrix.
std::vector<ArrayPtr> comparedArrays(const Source& source, const Source& other, Job& job);

} // namespace tg
