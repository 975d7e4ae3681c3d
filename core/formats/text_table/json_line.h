#pragma once

#include "core/formats/text_table/text_file.h"

namespace tg::text_table {

/// A value of a line. What a list or an object holds follows it directly.
struct JsonNode {
    Json::Kind kind = Json::Kind::Null;
    /// How many nodes it takes, with itself.
    uint32_t extent = 1;
    uint32_t children = 0;
    std::string_view key; ///< If it is a member.
    std::string_view written;
    std::string_view string; ///< Without quotes and escapes.

    const JsonNode* first() const { return this + 1; }
    const JsonNode* next() const { return this + extent; }
};

/// Reads text line by line, and passes over blank ones. It also takes NaN, Infinity and integers of any
/// length.
class JsonLines {
public:
    explicit JsonLines(std::string_view text);
    ~JsonLines();

    /// Null at the end. The value lives until the next call. Throws LineError.
    const JsonNode* next();
    /// From 0.
    int64_t line() const { return m_lines - 1; }

private:
    struct Parser;

    std::string_view m_rest;
    int64_t m_lines = 0;
    std::unique_ptr<Parser> m_parser;
};

} // namespace tg::text_table
