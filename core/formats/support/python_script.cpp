#include "core/formats/support/python_script.h"

#include "core/text/text.h"

#include <QList>
#include <QString>
#include <fmt/format.h>

#include <algorithm>

namespace tg {
namespace {

std::string inBrackets(const Slice& slice, const Shape& shape) {
    std::string terms = formatSlice(slice, shape);
    while (terms.ends_with(", :"))
        terms.resize(terms.size() - 3);
    return terms == ":" || terms == "..." ? "" : "[" + terms + "]";
}

} // namespace

std::string pythonString(std::string_view text) {
    std::string literal = "\"";
    while (!text.empty()) {
        size_t length = 1;
        while (length <= 4 && !isUtf8(text.substr(0, length)))
            ++length;
        const std::string character(text.substr(0, length <= 4 ? length : 1));
        // After a space, or Qt would drop a U+FEFF.
        const char32_t code = length <= 4 ? QString::fromStdString(" " + character).toUcs4().last()
                                          : 0xdc00 + static_cast<uint8_t>(text[0]);
        if (code == '"' || code == '\\')
            literal += "\\" + character;
        else if (code == '\n')
            literal += "\\n";
        else if (code == ' ' || (QChar::isPrint(code) && !QChar::isSpace(code)))
            literal += character;
        else if (code <= 0xffff)
            literal += fmt::format("\\u{:04x}", uint32_t{code});
        else
            literal += fmt::format("\\U{:08x}", uint32_t{code});
        text.remove_prefix(character.size());
    }
    return literal + '"';
}

void PythonScript::import(const std::string& module) {
    m_imports.insert(module.starts_with("from ") ? module : "import " + module);
}

std::string PythonScript::text() const {
    return fmt::format("{}\n\n{}", fmt::join(m_imports, "\n"), m_body);
}

SplitIndex splitIndex(const Slice& slice, const Shape& shape, LazyIndexing library) {
    Slice lazy = Slice::all(shape);
    Slice rest;
    for (size_t axis = 0; axis <= shape.size(); ++axis) {
        rest.newAxes.insert(rest.newAxes.end(), std::ranges::count(slice.newAxes, axis), rest.box.size());
        if (axis == shape.size())
            break;
        Range wanted = slice.box[axis];
        if (axis < library.axes) {
            Range& read = lazy.box[axis] = wanted;
            if (wanted.count > 1) {
                const auto [low, high] = std::minmax({wanted.start, wanted.at(wanted.count - 1)});
                read = library.takesSteps ? Range{low, std::abs(wanted.step), wanted.count}
                                          : Range{low, 1, high - low + 1};
            }
            wanted = {wanted.step > 0 ? 0 : read.count - 1, wanted.step / read.step, wanted.count};
            lazy.dropped[axis] = slice.dropped[axis] && library.takesIntegers;
        }
        if (!lazy.dropped[axis]) {
            rest.box.push_back(wanted);
            rest.dropped.push_back(slice.dropped[axis]);
        }
    }
    return {inBrackets(lazy, shape), inBrackets(rest, lazy.shape())};
}

} // namespace tg
