#include "core/text/json.h"

#include "core/base/limits.h"
#include "core/text/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstring>

// A parsed document is a tape of records, about as long as its text. simdjson's own tree would take 16 bytes
// for each number, and refuses some that Python writes.
//
// A record is a tag and then its content. The tag holds the kind and the content's length, or else says that
// a 32-bit length comes first. A scalar's content is its text, and an array's is the records of its items.
// In an object, each member's record follows one for its key.
namespace tg {
namespace {

constexpr int lengthBits = 5;
constexpr size_t longLength = (1 << lengthBits) - 1;

char tagOf(Json::Kind kind, size_t length) {
    return static_cast<char>(static_cast<size_t>(kind) << lengthBits | std::min(length, longLength));
}

Json::Kind kindOfRecord(const char* record) {
    return static_cast<Json::Kind>(static_cast<uint8_t>(*record) >> lengthBits);
}

std::string_view contentOf(const char* record) {
    uint32_t length = static_cast<uint8_t>(*record) & longLength;
    if (length < longLength)
        return {record + 1, length};
    std::memcpy(&length, record + 1, sizeof length);
    return {record + 1 + sizeof length, length};
}

const char* endOf(std::string_view content) {
    return content.data() + content.size();
}

const char* nextRecord(const char* record) {
    return endOf(contentOf(record));
}

/// For any token but a string or a bracket. simdjson only finds where such a token lies.
Json::Kind kindOfToken(std::string_view token) {
    const std::string_view digits = token.substr(token.starts_with('-') ? 1 : 0);
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    if (!digits.empty() && std::ranges::all_of(digits, isDigit)) {
        if (digits[0] != '0' || digits.size() == 1)
            return Json::Kind::Integer;
    } else if (token == "true" || token == "false") {
        return Json::Kind::Bool;
    } else if (token == "null") {
        return Json::Kind::Null;
    } else if (double number = 0; token.find_first_of("-0123456789NI") == 0 &&
                                  std::from_chars(token.data(), endOf(token), number).ptr == endOf(token)) {
        return Json::Kind::Real;
    }
    throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
}

void appendRecord(std::string& tape, Json::Kind kind, std::string_view content) {
    tape += tagOf(kind, content.size());
    if (const auto length = static_cast<uint32_t>(content.size()); length >= longLength)
        tape.append(reinterpret_cast<const char*>(&length), sizeof length);
    tape += content;
}

/// `depth` counts the arrays and objects around the value.
void appendValue(std::string& tape, simdjson::ondemand::value value, int depth) {
    std::string_view token = value.raw_json_token();
    if (token.starts_with('"'))
        return appendRecord(tape, Json::Kind::String, value.get_string().value());
    const bool isObject = token.starts_with('{');
    if (!isObject && !token.starts_with('[')) {
        while (token.ends_with(' ') || token.ends_with('\n') || token.ends_with('\r') ||
               token.ends_with('\t'))
            token.remove_suffix(1);
        return appendRecord(tape, kindOfToken(token), token);
    }
    if (depth >= limits::nesting)
        fail(ErrorKind::OverLimit, "its nesting is over the limit of {} levels", limits::nesting);

    const size_t start = tape.size();
    uint32_t length = 0;
    tape.append(1 + sizeof length, '\0');
    if (isObject) {
        for (simdjson::ondemand::field member : value.get_object()) {
            // Most keys have no escape, and so need no copy in the parser's buffer.
            const char* key = member.key().raw();
            const char* end = std::strpbrk(key, "\"\\");
            appendRecord(tape, Json::Kind::String,
                         *end == '"' ? std::string_view(key, end) : member.unescaped_key().value());
            appendValue(tape, member.value(), depth + 1);
        }
    } else {
        for (simdjson::ondemand::value item : value.get_array())
            appendValue(tape, item, depth + 1);
    }
    length = static_cast<uint32_t>(tape.size() - start - 1 - sizeof length);
    tape[start] = tagOf(isObject ? Json::Kind::Object : Json::Kind::Array, length);
    if (length < longLength)
        tape.erase(start + 1, sizeof length);
    else
        std::memcpy(&tape[start + 1], &length, sizeof length);
}

void appendDocument(std::string& tape, std::string_view document, std::string_view name) {
    // simdjson reads beyond the end, so an object without spaces after it, and any other value, is copied.
    // Inside brackets, a lone scalar needs no code of its own.
    const size_t trimmed = document.find_last_not_of(' ') + 1;
    const bool isInPlace =
        document.starts_with('{') && document.size() - trimmed >= simdjson::SIMDJSON_PADDING;
    std::string copy;
    if (!isInPlace) {
        copy.reserve(document.size() + 2 + simdjson::SIMDJSON_PADDING);
        copy.append("[").append(document).append("]").append(simdjson::SIMDJSON_PADDING, ' ');
    }
    const std::string_view text = isInPlace ? document : copy;
    const size_t length = isInPlace ? trimmed : document.size() + 2;

    simdjson::ondemand::parser parser;
    simdjson::ondemand::document parsed;
    std::optional<int64_t> line;
    const simdjson::error_code error = parser.iterate(text.data(), length, text.size()).get(parsed);
    if (error == simdjson::MEMALLOC)
        throw std::bad_alloc();
    if (error == simdjson::SUCCESS) {
        try {
            int64_t values = 0;
            if (isInPlace) {
                appendValue(tape, parsed.get_value(), 0);
                ++values;
            } else {
                for (simdjson::ondemand::value value : parsed.get_array()) {
                    if (++values > 1)
                        break;
                    appendValue(tape, value, 0);
                }
            }
            if (values == 1 && parsed.current_location().error() == simdjson::OUT_OF_BOUNDS)
                return;
        } catch (const simdjson::simdjson_error&) { // Reported below.
        }
        const char* place = nullptr;
        if (parsed.current_location().get(place) != simdjson::SUCCESS)
            place = endOf(text);
        line = 1 + std::count(text.data(), place, '\n');
    }
    throw JsonSyntaxError(fmt::format("{} is not JSON", name), line);
}

template <typename T, typename... Base> std::optional<T> numberSpelt(std::string_view text, Base... base) {
    T value = 0;
    const auto [end, error] = std::from_chars(text.data(), endOf(text), value, base...);
    return error == std::errc() && end == endOf(text) ? std::optional(value) : std::nullopt;
}

void appendText(std::string& text, const char* record, std::string_view space, size_t enough) {
    const Json::Kind kind = kindOfRecord(record);
    const std::string_view content = contentOf(record);
    if (kind < Json::Kind::Array) {
        const std::string_view quote = kind == Json::Kind::String ? "\"" : "";
        text.append(quote).append(content.substr(0, enough)).append(quote);
        return;
    }
    text += kind == Json::Kind::Array ? '[' : '{';
    for (const char* at = content.data(); at != endOf(content) && text.size() < enough; at = nextRecord(at)) {
        if (at != content.data())
            text.append(",").append(space);
        if (kind == Json::Kind::Object) {
            appendText(text, std::exchange(at, nextRecord(at)), space, enough);
            text.append(":").append(space);
        }
        appendText(text, at, space, enough);
    }
    text += kind == Json::Kind::Array ? ']' : '}';
}

std::string textOfRecord(const char* record, std::string_view space, size_t enough) {
    if (!record)
        return "null";
    std::string text;
    appendText(text, record, space, enough);
    return text;
}

} // namespace

Json Json::parse(std::string_view document, std::string_view name) {
    if (constexpr std::string_view byteOrderMark = "\xef\xbb\xbf"; document.starts_with(byteOrderMark))
        document.remove_prefix(byteOrderMark.size());
    if (std::ssize(document) > GiB) // So that every record's length fits 32 bits.
        fail(ErrorKind::OverLimit, "{} is over the limit of 1 GiB", name);
    // A pair of brackets takes at most 5 bytes. Room that is never used costs nothing, but growing would.
    const auto tape = std::make_shared<std::string>();
    tape->reserve(name.size() + document.size() * 5 / 2 + 8);
    appendDocument(tape->append(name), document, name);
    return {{tape, tape->data() + name.size()}, {tape->data(), name.size()}};
}

Json Json::detached() const {
    if (!m_record)
        return {};
    const auto tape = std::make_shared<std::string>(m_key);
    tape->append(m_record.get(), nextRecord(m_record.get()));
    return {{tape, tape->data() + m_key.size()}, {tape->data(), m_key.size()}};
}

Json::Kind Json::kind() const {
    return m_record ? kindOfRecord(m_record.get()) : Kind::Null;
}

std::optional<Json> Json::find(std::string_view name) const {
    const std::string_view members = isObject() ? contentOf(m_record.get()) : std::string_view();
    for (const char* record = members.data(); record != endOf(members);) {
        const std::string_view memberKey = contentOf(record);
        if (memberKey == name)
            return Json({m_record, endOf(memberKey)}, memberKey);
        record = nextRecord(endOf(memberKey));
    }
    return std::nullopt;
}

Json Json::at(std::string_view name) const {
    if (std::optional<Json> member = find(name))
        return std::move(*member);
    fail(ErrorKind::Damaged, "the metadata is damaged: '{}' is missing", name);
}

std::string_view Json::textAt(std::string_view name) const {
    const std::optional<Json> member = find(name);
    return member ? member->text() : std::string_view();
}

std::optional<bool> Json::boolAt(std::string_view name) const {
    const std::optional<Json> member = find(name);
    return member && member->kind() == Kind::Bool ? std::optional(member->text() == "true") : std::nullopt;
}

Json::Items Json::items() const {
    return Items(*this);
}

Json::Items Json::list() const {
    if (!isArray())
        failNot("a list");
    return items();
}

std::string_view Json::text() const {
    if (!m_record)
        return "null";
    return kind() < Kind::Array ? contentOf(m_record.get()) : std::string_view();
}

std::string_view Json::string() const {
    if (!isString())
        failNot("a string");
    return text();
}

int64_t Json::integer() const {
    if (const auto value = numberSpelt<int64_t>(text()))
        return *value;
    failNot("a whole number");
}

int64_t Json::size() const {
    const int64_t value = integer();
    if (value < 0)
        failNot("a size");
    return value;
}

uint64_t Json::unsignedInteger(size_t prefix, int base) const {
    if (const auto value = numberSpelt<uint64_t>(text().substr(std::min(prefix, text().size())), base))
        return *value;
    failNot("a whole number");
}

double Json::real() const {
    if (const auto value = numberSpelt<double>(text()))
        return *value;
    failNot("a number");
}

std::vector<int64_t> Json::integers() const {
    if (!isArray())
        failNot("a list of whole numbers");
    std::vector<int64_t> values;
    for (const Json& item : items())
        values.push_back(item.integer());
    return values;
}

std::vector<int64_t> Json::sizes() const {
    if (!isArray())
        failNot("a list of sizes");
    // It reads the records themselves, as a header may have two such lists for each of a million tensors.
    std::vector<int64_t> values;
    values.reserve(4);
    const std::string_view content = contentOf(m_record.get());
    for (const char* record = content.data(); record != endOf(content); record = nextRecord(record)) {
        values.push_back(numberSpelt<int64_t>(contentOf(record)).value_or(-1));
        if (kindOfRecord(record) != Kind::Integer || values.back() < 0)
            failNot("a list of sizes, none of them negative");
    }
    return values;
}

std::string Json::written(size_t enough) const {
    return textOfRecord(m_record.get(), " ", enough);
}

std::string Json::minified(size_t enough) const {
    return textOfRecord(m_record.get(), "", enough);
}

void Json::failNot(std::string_view wanted) const {
    constexpr size_t longest = 80;
    const std::string shown = isString() ? std::string(text().substr(0, longest)) : written(longest);
    fail(ErrorKind::Damaged, "the metadata is damaged: {} holds {}, which is not {}",
         inQuotes(m_key.substr(0, longest)), inQuotes(shown.substr(0, longest)), wanted);
}

Json Json::Items::Iterator::operator*() const {
    if (m_parent->isArray())
        return {{m_parent->m_record, m_record}, m_parent->m_key};
    return {{m_parent->m_record, nextRecord(m_record)}, contentOf(m_record)};
}

Json::Items::Iterator& Json::Items::Iterator::operator++() {
    m_record = nextRecord(m_parent->isArray() ? m_record : nextRecord(m_record));
    return *this;
}

Json::Items::Iterator Json::Items::begin() const {
    return {&m_parent, m_parent.kind() < Kind::Array ? nullptr : contentOf(m_parent.m_record.get()).data()};
}

Json::Items::Iterator Json::Items::end() const {
    return {&m_parent, m_parent.kind() < Kind::Array ? nullptr : nextRecord(m_parent.m_record.get())};
}

size_t Json::Items::size() const {
    return static_cast<size_t>(std::ranges::distance(begin(), end()));
}

Json Json::Items::operator[](size_t position) const {
    const Iterator item = std::ranges::next(begin(), static_cast<std::ptrdiff_t>(position), end());
    return item != end() ? *item : Json();
}

} // namespace tg
