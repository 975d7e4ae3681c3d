#include "core/samples/query/expression.h"

#include "core/base/limits.h"
#include "core/text/text.h"

#include <algorithm>
#include <array>

namespace tg::query {
namespace {

using Kind = Expression::Kind;

struct Token {
    /// An operator, a bracket or a keyword is an Operation. So is the end, whose text is empty.
    Kind kind = Kind::Operation;
    std::string text;
    size_t position = 0;
};

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isInName(char c) {
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           static_cast<uint8_t>(c) > 127;
}

class Lexer {
public:
    explicit Lexer(std::string_view text) : m_text(text) {}

    Token next() {
        m_at = std::min(m_text.find_first_not_of(" \t\r\n", m_at), m_text.size());
        const size_t begin = m_at;
        const std::string_view rest = m_text.substr(m_at);
        if (rest.empty())
            return {.position = begin};
        if (rest[0] == '"' || rest[0] == '\'' || rest[0] == '`')
            return {rest[0] == '`' ? Kind::Name : Kind::Text, quoted(true), begin};
        if (rest.starts_with("r'") || rest.starts_with("r\"")) {
            ++m_at;
            return {Kind::Text, quoted(false), begin};
        }
        if (isDigit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && isDigit(rest[1])))
            return {Kind::Number, number(), begin};
        if (isInName(rest[0]))
            return word();
        constexpr auto signs =
            std::to_array<std::string_view>({"==", "!=", "<=", ">=", "**", "//", "<", ">", "+", "-", "*",
                                             "/",  "%",  "(",  ")",  "[",  "]",  ",", ".", "&", "|", "~"});
        const auto* sign =
            std::ranges::find_if(signs, [&](std::string_view each) { return rest.starts_with(each); });
        if (sign == signs.end())
            throw ExpressionError(begin, rest[0] == '='
                                             ? "write == to compare"
                                             : inQuotes(rest.substr(0, 1)) + " has no meaning here");
        m_at += sign->size();
        return {Kind::Operation, std::string(*sign == "&" ? "and" : *sign == "|" ? "or" : *sign), begin};
    }

private:
    std::string quoted(bool hasEscapes) {
        const size_t begin = m_at;
        const char quote = m_text[m_at++];
        std::string text;
        // As in pandas, two backticks in a name stand for one.
        for (; m_at < m_text.size() && (m_text[m_at] != quote || m_text.substr(m_at).starts_with("``"));
             ++m_at) {
            m_at += m_text[m_at] == quote ? 1 : 0;
            constexpr std::string_view escapes = "\\'\"nrt";
            const size_t escape =
                hasEscapes && quote != '`' && m_text[m_at] == '\\' && m_at + 1 < m_text.size()
                    ? escapes.find(m_text[m_at + 1])
                    : escapes.npos;
            text += escape == escapes.npos ? m_text[m_at] : "\\'\"\n\r\t"[escape];
            m_at += escape == escapes.npos ? 0 : 1;
        }
        if (m_at++ == m_text.size())
            throw ExpressionError(begin, "the quote is not closed");
        return text;
    }

    std::string number() {
        std::string text;
        for (; m_at < m_text.size(); ++m_at) {
            const char c = m_text[m_at];
            const bool isExponentSign =
                (c == '-' || c == '+') && (text.ends_with('e') || text.ends_with('E'));
            if (!isInName(c) && c != '.' && !isExponentSign)
                break;
            text.append(c == '_' ? 0 : 1, c);
        }
        return text;
    }

    Token word() {
        const size_t begin = m_at;
        while (m_at < m_text.size() && isInName(m_text[m_at]))
            ++m_at;
        const std::string text(m_text.substr(begin, m_at - begin));
        const bool isKeyword = text == "and" || text == "or" || text == "not" || text == "in";
        return {isKeyword                           ? Kind::Operation
                : text == "True" || text == "False" ? Kind::Truth
                                                    : Kind::Name,
                text, begin};
    }

    std::string_view m_text;
    size_t m_at = 0;
};

/// A function for each of Python's levels of precedence, from the loosest on.
class Parser {
public:
    explicit Parser(std::string_view text) : m_lexer(text), m_token(m_lexer.next()) {}

    Expression whole() {
        Expression all = disjunction();
        if (!isAt({""}))
            throw ExpressionError(m_token.position, "a name with spaces needs `backticks`; otherwise an "
                                                    "operator, such as == or 'and', must come before " +
                                                        inQuotes(m_token.text));
        return all;
    }

private:
    using Signs = std::initializer_list<std::string_view>;

    bool isAt(Signs signs) const {
        return m_token.kind == Kind::Operation && std::ranges::count(signs, m_token.text) > 0;
    }
    Token take() { return std::exchange(m_token, m_lexer.next()); }
    void expect(std::string_view sign) {
        if (!isAt({sign}))
            throw ExpressionError(m_token.position, inQuotes(sign) + " is missing");
        take();
    }

    /// Evaluating and freeing the tree recurse, so its size is bounded. Lists are flat, and may be long.
    Expression operation(Token token, std::vector<Expression> operands) {
        if (++m_operations > 4 * limits::nesting)
            throw ExpressionError(token.position,
                                  "it has too many operations; a list, as in x in [1, 2], may be long");
        return {Kind::Operation, std::move(token.text), token.position, std::move(operands)};
    }
    Expression operation(Token token, Expression left, Expression right) {
        std::vector<Expression> operands;
        operands.push_back(std::move(left));
        operands.push_back(std::move(right));
        return operation(std::move(token), std::move(operands));
    }

    Expression nested(Expression (Parser::*level)()) {
        if (++m_depth > limits::nesting)
            throw ExpressionError(m_token.position, "it is nested too deeply");
        Expression inner = (this->*level)();
        --m_depth;
        return inner;
    }

    Expression series(Signs signs, Expression (Parser::*tighter)()) {
        Expression left = (this->*tighter)();
        while (isAt(signs)) {
            Token sign = take();
            left = operation(std::move(sign), std::move(left), (this->*tighter)());
        }
        return left;
    }

    Expression disjunction() { return series({"or"}, &Parser::conjunction); }
    Expression conjunction() { return series({"and"}, &Parser::negation); }
    Expression sum() { return series({"+", "-"}, &Parser::product); }
    Expression product() { return series({"*", "/", "//", "%"}, &Parser::signedPower); }

    Expression negation() {
        if (!isAt({"not"}))
            return comparison();
        Token sign = take();
        return operation(std::move(sign), {nested(&Parser::negation)});
    }

    Expression comparison() {
        Expression all = sum();
        for (int count = 0; isAt({"==", "!=", "<", "<=", ">", ">=", "in", "not"}); ++count) {
            Token sign = take();
            if (sign.text == "not") {
                expect("in");
                sign.text = "not in";
            }
            if (count == 0) {
                all = operation(std::move(sign), std::move(all), sum());
                continue;
            }
            // The middle is copied, so chains inside chains would double it at each level.
            Expression middle = (count == 1 ? all : all.operands[1]).operands[1];
            m_operations += static_cast<int>(sizeOf(middle));
            const Token both{.text = "and", .position = sign.position};
            all = operation(both, std::move(all), operation(std::move(sign), std::move(middle), sum()));
        }
        return all;
    }

    static int64_t sizeOf(const Expression& expression) {
        int64_t size = 1;
        for (const Expression& operand : expression.operands)
            size += sizeOf(operand);
        return size;
    }

    Expression signedPower() {
        if (isAt({"-", "+", "~"})) {
            Token sign = take();
            Expression operand = nested(&Parser::signedPower);
            if (sign.text == "-" && operand.kind == Kind::Number && !operand.text.starts_with('-'))
                return {Kind::Number, "-" + operand.text, sign.position};
            sign.text = sign.text == "~" ? "not" : sign.text == "-" ? "negative" : "positive";
            return operation(std::move(sign), {std::move(operand)});
        }
        Expression base = trailed();
        if (!isAt({"**"}))
            return base;
        Token sign = take();
        return operation(std::move(sign), std::move(base), nested(&Parser::signedPower));
    }

    std::vector<Expression> listUpTo(std::string_view closing, std::vector<Expression> items = {}) {
        while (!isAt({closing})) {
            items.push_back(nested(&Parser::disjunction));
            if (!isAt({","}))
                break;
            take();
        }
        expect(closing);
        return items;
    }

    Expression trailed() {
        Expression object = atom();
        while (isAt({".", "["})) {
            Token sign = take();
            if (sign.text == "[") {
                object =
                    operation({.text = "[]", .position = sign.position}, listUpTo("]", {std::move(object)}));
                continue;
            }
            Token method = take();
            if (method.kind == Kind::Name && method.text == "str") {
                expect(".");
                method.text += "." + take().text;
            }
            if (method.kind != Kind::Name || !isAt({"("}))
                throw ExpressionError(sign.position,
                                      "a method, such as .isna(), must follow the dot; put a name "
                                      "that has a dot in `backticks`");
            take();
            object = operation(std::move(method), listUpTo(")", {std::move(object)}));
        }
        return object;
    }

    Expression atom() {
        Token token = take();
        if (token.kind == Kind::Name && isAt({"("})) {
            take();
            return operation(std::move(token), listUpTo(")"));
        }
        if (token.kind != Kind::Operation)
            return {token.kind, std::move(token.text), token.position};
        if (token.text == "[")
            return {Kind::List, {}, token.position, listUpTo("]")};
        if (token.text != "(")
            throw ExpressionError(token.position, token.text.empty()
                                                      ? "it ends where a value should come"
                                                      : "a value must come before " + inQuotes(token.text));
        Expression inner = nested(&Parser::disjunction);
        if (!isAt({","})) {
            expect(")");
            return inner;
        }
        take();
        return {Kind::List, {}, token.position, listUpTo(")", {std::move(inner)})};
    }

    Lexer m_lexer;
    Token m_token;
    int m_depth = 0;
    int m_operations = 0;
};

} // namespace

Expression parseExpression(std::string_view text) {
    return Parser(text).whole();
}

} // namespace tg::query
