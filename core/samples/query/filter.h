#pragma once

#include "core/samples/query/expression.h"
#include "core/samples/table/sample_table.h"

namespace tg::query {

/// A condition on the columns of a table. Several threads may use it at once.
class Filter {
public:
    /// Reads nothing. Throws ExpressionError for a wrong name or type, as for bad syntax.
    Filter(std::string_view text, const SampleTable& table);

    /// Those that it reads, each once.
    const std::vector<ArrayPtr>& columns() const { return m_columns; }
    /// Marks each sample of `rows` with 1 if it holds, or else 0. `blocks` begins with those rows of each of
    /// `columns`.
    void mark(const Range& rows, const std::vector<Block>& blocks, std::span<uint8_t> marks) const;

private:
    class Evaluation;

    void findColumns(const Expression& expression, const SampleTable& table);

    Expression m_expression;
    std::vector<ArrayPtr> m_columns;
    std::map<std::string, size_t> m_places;
};

} // namespace tg::query
