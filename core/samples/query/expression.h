#pragma once

#include "core/base/error.h"

namespace tg::query {

/// What is wrong with an expression, and where.
class ExpressionError : public Error {
public:
    ExpressionError(size_t position, const std::string& cause)
        : Error(ErrorKind::Usage, cause), m_position(position) {}
    /// In bytes from the start of the text.
    size_t position() const { return m_position; }

private:
    size_t m_position;
};

/// A condition as pandas' `query` takes it, parsed.
struct Expression {
    enum class Kind {
        Number,
        Text,
        Truth,
        Name,
        List,
        /// `text` is an operator, or the name of a function or a method. A method's object is the first
        /// operand.
        Operation,
    };

    Kind kind = Kind::Name;
    /// The literal's value, the name, or the operation.
    std::string text;
    size_t position = 0;
    std::vector<Expression> operands;
};

/// Throws ExpressionError. "a < b < c" comes as "a < b and b < c", and "&", "|" and "~" as "and", "or" and
/// "not".
Expression parseExpression(std::string_view text);

} // namespace tg::query
