#include "core/formats/hpt/hpt_header.h"

#include "core/base/limits.h"
#include "core/formats/support/lone_array.h"
#include "core/source/text_budget.h"
#include "core/text/json.h"
#include "core/text/text.h"

#include <algorithm>
#include <unordered_map>

namespace tg {
namespace {

Json parseHeaderJson(std::string_view text) {
    return Json::parse(text, "the text, which is truncated or damaged,");
}

/// A user's struct may have fields called shape or indices, but hardly all of these.
bool isTensor(const Json& element) {
    int marks = element.find("compress_algo") || element.find("compression_algo") ? 1 : 0;
    for (const std::string_view key : {"begin", "shape", "strides", "size", "dtype", "endian", "indices"})
        marks += element.find(key) ? 1 : 0;
    return marks >= 6;
}

HptEntry entryOf(std::string name, const Json& json) {
    HptEntry entry{std::move(name)};
    const auto outcome = attempt([&] {
        const std::string_view codecKey = json.find("compress_algo") ? "compress_algo" : "compression_algo";
        entry.dtype = json.at("dtype").string();
        entry.shape = json.at("shape").sizes();
        entry.strides = json.at("strides").sizes();
        entry.size = json.at("size").integer();
        entry.codec = json.at(codecKey).string();
        entry.endian = json.at("endian").string();
        for (const Json& chunk : json.at("indices").list()) {
            const Shape numbers = chunk.sizes();
            if (numbers.size() != 4)
                fail(ErrorKind::Damaged, "its header entry is damaged: a chunk has {} numbers, not 4",
                     numbers.size());
            entry.firstRows.push_back(numbers[0]);
            entry.chunks.push_back({numbers[1], numbers[2], numbers[3]});
        }
    });
    if (!outcome)
        entry.fault = outcome.error();
    return entry;
}

void collect(const Json& json, const std::string& path, bool isRoot, HptHeader& header, TextBudget& names) {
    names.spend(path.size());
    const auto below = [&](std::string_view key) {
        return isRoot ? std::string(key) : fmt::format("{}/{}", path, key);
    };
    const auto isContainer = [](const Json& item) { return item.isObject() || item.isArray(); };
    if (isTensor(json)) {
        header.isMap = json.find("compress_algo").has_value();
        header.entries.push_back(entryOf(isRoot ? std::string(unnamedArray) : path, json));
    } else if (json.isObject()) {
        for (const Json& field : json.items())
            collect(field, below(field.key()), false, header, names);
    } else if (std::ranges::any_of(json.items(), isContainer)) {
        for (size_t i = 0; const Json& item : json.items())
            collect(item, below(std::to_string(i++)), false, header, names);
    } else {
        header.values.emplace_back(path, MinifiedJson{json});
    }
}

/// TensorSaver pastes names into a template without escaping them, so its header need not be
/// JSON. The template is fixed, though, and each name stands in it twice.
std::optional<HptHeader> parseSaverTemplate(std::string_view text) {
    constexpr std::string_view beforeBegin = R"(":{"begin":)";
    constexpr std::string_view beforeName = R"(,"name":")";
    HptHeader header{.isMap = true};
    for (char separator = '{'; text != "}"; separator = ',') {
        const size_t nameEnd = text.find(beforeBegin, 2);
        if (!text.starts_with(std::string{separator, '"'}) || nameEnd == std::string_view::npos)
            return std::nullopt;
        const std::string_view name = text.substr(2, nameEnd - 2);
        const size_t padded = nameEnd + beforeBegin.size();
        text.remove_prefix(std::min(text.size(), padded + 20));
        const std::string repeat = fmt::format(R"({}{}",)", beforeName, name);
        const size_t entryEnd = text.find("]]}", repeat.size());
        if (!text.starts_with(repeat) || entryEnd == std::string_view::npos)
            return std::nullopt;
        const std::string rest = "{" + std::string(text.substr(repeat.size(), entryEnd + 3 - repeat.size()));
        const auto json = attempt([&] { return parseHeaderJson(rest); });
        header.entries.push_back(json ? entryOf(std::string(name), *json)
                                      : HptEntry{std::string(name), json.error().within("its header entry")});
        text.remove_prefix(entryEnd + 3);
    }
    return header;
}

/// As in Hpt's loader, a name means the last tensor saved under it. Earlier ones follow the others.
void renameReplaced(HptHeader& header) {
    std::unordered_map<std::string, size_t> positions;
    std::vector<HptEntry> kept;
    std::vector<HptEntry> replaced;
    for (HptEntry& entry : header.entries) {
        const auto [position, isNew] = positions.try_emplace(entry.name, kept.size());
        if (isNew)
            kept.push_back(std::move(entry));
        else
            replaced.emplace_back(std::exchange(kept[position->second], std::move(entry))).name +=
                " (replaced)";
    }
    std::ranges::move(replaced, std::back_inserter(kept));
    header.entries = std::move(kept);
}

} // namespace

HptHeader parseHptHeader(std::string_view text) {
    HptHeader header =
        parseSaverTemplate(text.substr(0, text.find_last_not_of(" \r\n") + 1)).value_or(HptHeader{});
    if (!header.isMap) {
        TextBudget names("the names of its fields");
        collect(parseHeaderJson(text), {}, true, header, names);
    }
    if (header.isMap)
        renameReplaced(header);
    return header;
}

} // namespace tg
