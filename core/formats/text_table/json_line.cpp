#include "core/formats/text_table/json_line.h"

#include "core/formats/text_table/spelling.h"

#include <simdjson.h>

namespace tg::text_table {
namespace {

std::string_view withoutSpace(std::string_view text) {
    while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with('\r'))
        text.remove_suffix(1);
    return trimmed(text);
}

/// For any token but a string or a bracket. simdjson only finds where such a token lies.
Json::Kind kindOfScalar(std::string_view token) {
    if (token == "null")
        return Json::Kind::Null;
    if (token == "true" || token == "false")
        return Json::Kind::Bool;
    if (token == "NaN" || token == "Infinity" || token == "-Infinity")
        return Json::Kind::Real;
    const size_t first = token.starts_with('-') ? 1 : 0;
    if (first < token.size() && token[first] >= '0' && token[first] <= '9' && token.back() != '.') {
        const Spellings bits = spellingOf(token).bits;
        if ((bits & spelt::Integer) != 0)
            return Json::Kind::Integer;
        if ((bits & spelt::Real) != 0 &&
            (bits & (spelt::PointGroups | spelt::SpaceGroups | spelt::OtherMarks)) == 0)
            return Json::Kind::Real;
    }
    throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
}

} // namespace

struct JsonLines::Parser {
    /// `depth` counts the lists and objects around the value.
    void add(simdjson::ondemand::value value, std::string_view key, int depth) {
        const std::string_view token = withoutSpace(value.raw_json_token());
        const bool isObject = token.starts_with('{');
        if (token.starts_with('"')) {
            nodes.push_back({Json::Kind::String, 1, 0, key, token, value.get_string().value()});
            return;
        }
        if (!isObject && !token.starts_with('[')) {
            nodes.push_back({kindOfScalar(token), 1, 0, key, token});
            return;
        }
        if (depth >= limits::nesting)
            throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
        const size_t self = nodes.size();
        nodes.push_back({isObject ? Json::Kind::Object : Json::Kind::Array, 1, 0, key});
        const char* end = token.data() + 1;
        const auto addChild = [&](simdjson::ondemand::value child, std::string_view name) {
            const size_t at = nodes.size();
            add(child, name, depth + 1);
            end = nodes[at].written.end();
            ++nodes[self].children;
        };
        if (isObject) {
            for (simdjson::ondemand::field member : value.get_object()) {
                const std::string_view name = member.unescaped_key().value();
                addChild(member.value(), name);
            }
        } else {
            for (simdjson::ondemand::value item : value.get_array())
                addChild(item, {});
        }
        while (*end == ' ' || *end == '\t' || *end == '\r')
            ++end;
        nodes[self].written = {token.data(), end + 1};
        nodes[self].extent = static_cast<uint32_t>(nodes.size() - self);
    }

    void parse(std::string_view line) {
        // Inside brackets, a lone scalar needs no code of its own.
        const size_t length = buffer.assign("[").append(line).append("]").size();
        buffer.append(simdjson::SIMDJSON_PADDING, '\0');
        nodes.clear();
        simdjson::ondemand::document document = parser.iterate(buffer.data(), length, buffer.size());
        for (simdjson::ondemand::value value : document.get_array()) {
            if (!nodes.empty())
                throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
            add(value, {}, 0);
        }
        if (nodes.empty() || nodes[0].written.size() != line.size())
            throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }

    simdjson::ondemand::parser parser;
    std::string buffer;
    std::vector<JsonNode> nodes;
};

JsonLines::JsonLines(std::string_view text) : m_rest(text), m_parser(std::make_unique<Parser>()) {}

JsonLines::~JsonLines() = default;

const JsonNode* JsonLines::next() {
    while (!m_rest.empty()) {
        const size_t end = std::min(m_rest.find('\n'), m_rest.size());
        const std::string_view text = withoutSpace(m_rest.substr(0, end));
        m_rest.remove_prefix(std::min(end + 1, m_rest.size()));
        ++m_lines;
        if (text.empty())
            continue;
        try {
            m_parser->parse(text);
            return m_parser->nodes.data();
        } catch (const simdjson::simdjson_error& error) {
            if (error.error() == simdjson::MEMALLOC)
                throw std::bad_alloc();
            if (error.error() == simdjson::DEPTH_ERROR)
                throw LineError(ErrorKind::OverLimit, line(),
                                fmt::format("nests deeper than the limit of {} levels", limits::nesting));
            const std::string_view fault = error.error() == simdjson::UTF8_ERROR ? "is not UTF-8"
                                           : error.error() == simdjson::STRING_ERROR
                                               ? "has an escape that is no character"
                                               : "is not one whole JSON value";
            throw LineError(ErrorKind::Damaged, line(), fmt::format("{}: {}", fault, shown(text)));
        }
    }
    return nullptr;
}

} // namespace tg::text_table
