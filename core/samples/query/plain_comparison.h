#pragma once

#include "core/samples/query/values.h"

namespace tg::query {

/// One side of a comparison, as it is stored: a column with one value for each row, or else a constant.
struct PlainOperand {
    const Block* column = nullptr;
    const Values* constant = nullptr;
};

/// What `compared` gives for the rows from `firstRow` on, as a byte for each, without making Values of them.
/// False, with nothing done, unless both are numbers that an int64 or a double holds.
bool comparePlainly(std::string_view sign, const PlainOperand& a, const PlainOperand& b, int64_t firstRow,
                    std::span<uint8_t> marks);

/// Leaves in `marks` those that both have, or else those that either has.
void combineMarks(bool needsBoth, std::span<uint8_t> marks, std::span<const uint8_t> others);

} // namespace tg::query
