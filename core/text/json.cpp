#include "core/text/json.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/text/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>

namespace tg {
namespace {

constexpr std::string_view numberMark{"\0#", 2};

/// Turns each number into a marked string. simdjson would refuse some of Python's, and respell others.
std::string withNumbersQuoted(std::string_view document) {
    std::string quoted;
    while (!document.empty()) {
        size_t length = document.find_first_of("\"-0123456789NI");
        const bool isNumber = length == 0 && document[0] != '"';
        if (isNumber) {
            length = document.find_first_not_of("+-.0123456789EINaefinty");
        } else if (length == 0) {
            for (length = 1; length < document.size() && document[length] != '"';)
                length += document[length] == '\\' ? 2 : 1;
            ++length;
        }
        const std::string_view token = document.substr(0, length);
        quoted.append(isNumber ? "\"\\u0000#" : "").append(token).append(isNumber ? "\"" : "");
        document.remove_prefix(token.size());
    }
    return quoted;
}

Json copyOf(simdjson::dom::element element, std::string_view key) {
    Json json{.key = std::string(key)};
    if (simdjson::dom::object members; element.get(members) == simdjson::SUCCESS) {
        json.kind = Json::Kind::Object;
        json.items.reserve(members.size());
        for (const auto [name, member] : members)
            json.items.push_back(copyOf(member, name));
    } else if (simdjson::dom::array items; element.get(items) == simdjson::SUCCESS) {
        json.kind = Json::Kind::Array;
        constexpr size_t longestRepeatedKey = 80;
        for (const simdjson::dom::element item : items)
            json.items.push_back(copyOf(item, key.substr(0, longestRepeatedKey)));
    } else if (std::string_view text; element.get(text) == simdjson::SUCCESS) {
        const bool isNumber = text.starts_with(numberMark);
        json.kind = isNumber ? Json::Kind::Scalar : Json::Kind::String;
        json.text = text.substr(isNumber ? numberMark.size() : 0);
    } else {
        json.text = simdjson::to_string(element);
    }
    return json;
}

template <typename T, typename... Base> T numberIn(const Json& json, size_t prefix, Base... base) {
    T value = 0;
    const char* last = json.text.data() + json.text.size();
    if (const auto [end, error] = std::from_chars(json.text.data() + prefix, last, value, base...);
        error != std::errc() || end != last)
        json.failNot(std::is_integral_v<T> ? "a whole number" : "a number");
    return value;
}

} // namespace

Json Json::parse(std::string_view document, std::string_view name) {
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    const std::string text =
        withNumbersQuoted(document.substr(document.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    simdjson::error_code error = parser.allocate(text.size(), limits::nesting + 1);
    if (error == simdjson::SUCCESS)
        error = parser.parse(text).get(root);
    if (error == simdjson::MEMALLOC)
        throw std::bad_alloc();
    if (error == simdjson::DEPTH_ERROR)
        fail(ErrorKind::OverLimit, "the metadata nests deeper than the limit of {}", limits::nesting);
    if (error != simdjson::SUCCESS)
        fail(ErrorKind::Damaged, "{} is not JSON", name);
    return copyOf(root, name);
}

const Json* Json::find(std::string_view name) const {
    const auto found = std::ranges::find(items, name, &Json::key);
    return kind == Kind::Object && found != items.end() ? &*found : nullptr;
}

const Json& Json::at(std::string_view name) const {
    if (const Json* member = find(name))
        return *member;
    fail(ErrorKind::Damaged, "the metadata is damaged: it has no '{}'", name);
}

std::string_view Json::textAt(std::string_view name) const {
    const Json* member = find(name);
    return member ? member->text : std::string_view();
}

int64_t Json::integer() const {
    return numberIn<int64_t>(*this, 0);
}

int64_t Json::size() const {
    const int64_t value = integer();
    if (value < 0)
        failNot("a size");
    return value;
}

uint64_t Json::bits(size_t prefix, int base) const {
    return numberIn<uint64_t>(*this, prefix, base);
}

double Json::real() const {
    return numberIn<double>(*this, 0);
}

const std::vector<Json>& Json::list() const {
    if (kind != Kind::Array)
        failNot("a list");
    return items;
}

std::vector<int64_t> Json::integers() const {
    if (kind != Kind::Array)
        failNot("a list of whole numbers");
    std::vector<int64_t> values;
    std::ranges::transform(items, std::back_inserter(values), &Json::integer);
    return values;
}

std::string Json::written() const {
    if (kind == Kind::Scalar || kind == Kind::String)
        return kind == Kind::String ? '"' + text + '"' : text;
    std::vector<std::string> parts;
    for (const Json& item : items)
        parts.push_back(kind == Kind::Object ? fmt::format("\"{}\": {}", item.key, item.written())
                                             : item.written());
    return kind == Kind::Object ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                                : fmt::format("[{}]", fmt::join(parts, ", "));
}

void Json::failNot(std::string_view wanted) const {
    fail(ErrorKind::Damaged, "the metadata is damaged: {} holds {}, which is not {}", inQuotes(key),
         inQuotes((kind == Kind::String ? text : written()).substr(0, 80)), wanted);
}

} // namespace tg
