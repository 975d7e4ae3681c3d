#include "core/formats/vineyard/json.h"

#include "core/array/error.h"
#include "core/array/limits.h"
#include "core/array/text.h"

#include <simdjson.h>

#include <charconv>

namespace tg::vineyard {
namespace {

Json copyOf(simdjson::dom::element element, std::string_view key) {
    Json json{.key = std::string(key)};
    if (simdjson::dom::object members; element.get(members) == simdjson::SUCCESS) {
        json.kind = Json::Kind::Object;
        json.items.reserve(members.size());
        for (const auto [name, member] : members)
            json.items.push_back(copyOf(member, name));
    } else if (simdjson::dom::array items; element.get(items) == simdjson::SUCCESS) {
        json.kind = Json::Kind::Array;
        for (const simdjson::dom::element item : items)
            json.items.push_back(copyOf(item, key));
    } else if (std::string_view text; element.get(text) == simdjson::SUCCESS) {
        json.kind = Json::Kind::String;
        json.text = text;
    } else {
        json.text = simdjson::to_string(element);
    }
    return json;
}

[[noreturn]] void failNot(const Json& json, std::string_view wanted) {
    fail(ErrorKind::Damaged, "the metadata is damaged: {} holds {}, which is not {}", inQuotes(json.key),
         inQuotes(json.text.substr(0, 80)), wanted);
}

template <typename T> T numberIn(const Json& json, std::string_view digits, int base) {
    T value = 0;
    const char* last = digits.data() + digits.size();
    if (const auto [end, error] = std::from_chars(digits.data(), last, value, base);
        error != std::errc() || end != last)
        failNot(json, "a whole number");
    return value;
}

Result<Json> parseAs(std::string_view document, std::string_view key) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    simdjson::error_code error = parser.allocate(document.size(), limits::nesting);
    if (error == simdjson::SUCCESS)
        error = parser.parse(document.data(), document.size()).get(root);
    if (error == simdjson::DEPTH_ERROR)
        return Error(ErrorKind::OverLimit,
                     fmt::format("the metadata nests deeper than the limit of {}", limits::nesting));
    if (error != simdjson::SUCCESS)
        return Error(ErrorKind::Damaged, "the server's reply is not JSON");
    return copyOf(root, key);
}

} // namespace

Json Json::parse(std::string_view document) {
    Result<Json> json = parseAs(document, {});
    if (!json)
        throw json.error();
    return std::move(*json);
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
    return numberIn<int64_t>(*this, text, 10);
}

int64_t Json::size() const {
    const int64_t value = integer();
    if (value < 0)
        failNot(*this, "a size");
    return value;
}

uint64_t Json::id() const {
    const bool isText = text.starts_with('o');
    return numberIn<uint64_t>(*this, std::string_view(text).substr(isText ? 1 : 0), isText ? 16 : 10);
}

std::vector<int64_t> Json::integersAt(std::string_view name) const {
    const Json* member = find(name);
    if (!member)
        return {};
    const Result<Json> list = member->kind == Kind::String ? parseAs(member->text, name) : *member;
    if (!list || list->kind != Kind::Array)
        failNot(*member, "a list of whole numbers");
    std::vector<int64_t> integers;
    for (const Json& item : list->items)
        integers.push_back(item.integer());
    return integers;
}

} // namespace tg::vineyard
