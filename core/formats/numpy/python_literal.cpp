#include "core/formats/numpy/python_literal.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <QString>

#include <algorithm>
#include <charconv>

namespace tg {
namespace {

using Kind = PythonLiteral::Kind;

class Parser {
public:
    explicit Parser(std::string_view text) : m_text(text) {}

    PythonLiteral whole() {
        PythonLiteral result = value(0);
        if (next() != '\0')
            failExpecting("the end");
        return result;
    }

private:
    /// The next character that is not white space, or 0 at the end.
    char next() {
        m_at = std::min(m_text.find_first_not_of(" \t\r\n", m_at), m_text.size());
        return m_at < m_text.size() ? m_text[m_at] : '\0';
    }

    bool accept(char wanted) {
        const bool found = next() == wanted;
        m_at += found ? 1 : 0;
        return found;
    }

    [[noreturn]] void failExpecting(std::string_view what) const {
        fail(ErrorKind::Damaged, "the header is damaged: expected {} at character {}", what, m_at);
    }

    PythonLiteral value(int depth) {
        constexpr int mostValues = 1'000'000;
        if (depth > limits::nesting)
            fail(ErrorKind::OverLimit, "the header nests beyond the limit of {} levels", limits::nesting);
        if (++m_values > mostValues)
            fail(ErrorKind::OverLimit, "the header holds more than the limit of {} values", mostValues);
        if (accept('{'))
            return container(Kind::Dict, '}', depth);
        if (accept('('))
            return container(Kind::Sequence, ')', depth);
        if (accept('['))
            return container(Kind::Sequence, ']', depth);
        if (accept('u') || next() == '\'' || next() == '"') // Python 2 wrote u'text' and 3L.
            return string();
        return next() >= 'A' ? word() : integer();
    }

    PythonLiteral container(Kind kind, char closer, int depth) {
        PythonLiteral result{kind};
        while (!accept(closer)) {
            result.items.push_back(value(depth + 1));
            if (kind == Kind::Dict) {
                if (!accept(':'))
                    failExpecting("a colon");
                result.items.push_back(value(depth + 1));
            }
            if (!accept(',') && next() != closer)
                failExpecting("a comma");
        }
        return result;
    }

    PythonLiteral string() {
        const char quote = next();
        if (quote != '\'' && quote != '"')
            failExpecting("a quote");
        std::string content;
        for (++m_at; m_at < m_text.size() && m_text[m_at] != quote;) {
            if (const char c = m_text[m_at++]; c == '\\' && m_at < m_text.size())
                content += escaped();
            else
                content += c;
        }
        if (m_at++ >= m_text.size())
            failExpecting("a closing quote");
        return {Kind::String, std::move(content)};
    }

    /// What follows a backslash, in any of the forms that `repr` writes.
    std::string escaped() {
        const char letter = m_text[m_at++];
        if (const size_t control = std::string_view("nrt").find(letter); control != std::string_view::npos)
            return {"\n\r\t"[control]};
        const size_t form = std::string_view("xuU").find(letter);
        if (form == std::string_view::npos)
            return {letter};
        const std::string_view digits = m_text.substr(m_at, 2 << form);
        uint32_t code = 0;
        if (std::from_chars(digits.begin(), digits.end(), code, 16).ptr != digits.end() ||
            code > QChar::LastValidCodePoint)
            failExpecting("the number of a character");
        m_at += digits.size();
        return QStringView(QChar::fromUcs4(code)).toString().toStdString();
    }

    PythonLiteral word() {
        for (const std::string_view known : {"True", "False", "None"}) {
            if (m_text.substr(m_at).starts_with(known)) {
                m_at += known.size();
                return {Kind::Word, std::string(known)};
            }
        }
        failExpecting("a value");
    }

    PythonLiteral integer() {
        PythonLiteral result{Kind::Integer};
        const auto [end, error] =
            std::from_chars(m_text.data() + m_at, m_text.data() + m_text.size(), result.integer);
        if (error != std::errc())
            failExpecting("a value, or a number below 2^63,");
        m_at = end - m_text.data();
        accept('L');
        return result;
    }

    std::string_view m_text;
    size_t m_at = 0;
    int m_values = 0;
};

} // namespace

const PythonLiteral* PythonLiteral::find(std::string_view key) const {
    const PythonLiteral* last = nullptr;
    for (size_t i = 0; kind == Kind::Dict && i < items.size(); i += 2) {
        if (items[i].kind == Kind::String && items[i].text == key)
            last = &items[i + 1];
    }
    return last;
}

PythonLiteral parsePythonLiteral(std::string_view text) {
    return Parser(text).whole();
}

} // namespace tg
