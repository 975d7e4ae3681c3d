#pragma once

#include "tests/fuzz/targets/seeds.h"

#include <cstdint>

// The targets for small parsers that no format's files lead to.
namespace tg::fuzz {

int64_t runJson(std::string_view input);
Seeds jsonSeeds();

/// The input is given to each parser of a flag's value, and of the names of items and records.
int64_t runValues(std::string_view input);
Seeds valueSeeds();

/// The input is given to the parser of each of a tokenizer's files.
int64_t runTokenizer(std::string_view input);
Seeds tokenizerSeeds();

/// Each line is the key of a file in a folder that is to be a stack.
int64_t runStepNames(std::string_view input);
Seeds stepNameSeeds();

/// Each file of a Bundle is one step of a stack.
int64_t runStack(std::string_view input);
Seeds stackSeeds();

/// A Bundle: the head is the values that Python's `show` has written, and the one file their description.
int64_t runShown(std::string_view input);
Seeds shownSeeds();

} // namespace tg::fuzz
