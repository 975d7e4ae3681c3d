#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tg {

/// The part of Python's literal syntax that .npy headers use. Nothing is evaluated.
struct PythonLiteral {
    enum class Kind { Word, Integer, String, Sequence, Dict };

    Kind kind = Kind::Word;
    /// A word such as True, or the content of a string.
    std::string text;
    int64_t integer = 0;
    /// For a dict: key, value, key, value.
    std::vector<PythonLiteral> items;

    /// Null unless this is a dict with that key.
    const PythonLiteral* find(std::string_view key) const;
};

PythonLiteral parsePythonLiteral(std::string_view text);

} // namespace tg
