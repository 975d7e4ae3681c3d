#include "core/samples/curation/edit_file.h"

#include "core/text/json.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <QByteArray>
#include <fmt/format.h>

#include <charconv>

namespace tg {
namespace {

constexpr std::string_view editFormat = "tensorglass-edits";
constexpr int64_t editVersion = 1;

/// JSON has no string for bytes that are not UTF-8, which names and labels may hold.
std::string exactJson(const std::string& text) {
    return isUtf8(text)
               ? jsonString(text)
               : jsonObject({{"hex", jsonString(QByteArray::fromStdString(text).toHex().toStdString())}});
}

std::string exactText(const Json& json) {
    if (!json.isObject())
        return std::string(json.string());
    return QByteArray::fromHex(QByteArray::fromStdString(std::string(json.at("hex").string()))).toStdString();
}

std::string listJson(const auto& texts) {
    std::vector<std::string> items;
    std::ranges::transform(texts, std::back_inserter(items), exactJson);
    return jsonArray(items);
}

std::vector<std::string> listIn(const Json& object, std::string_view key) {
    std::vector<std::string> texts;
    if (const std::optional<Json> list = object.find(key)) {
        for (const Json& item : list->list())
            texts.push_back(exactText(item));
    }
    return texts;
}

SamplePrint printIn(const Json& json) {
    const std::string_view digits = json.string();
    const auto read = [&](size_t first, auto& number) {
        const char* end = digits.data() + first + 2 * sizeof(number);
        return std::from_chars(digits.data() + first, end, number, 16).ptr == end;
    };
    SamplePrint print;
    if (digits.size() != 32 || !read(0, print.content) || !read(16, print.path) || !read(24, print.copies))
        json.failNot("32 hexadecimal digits");
    return print;
}

SavedGroup groupIn(const Json& json, int64_t count) {
    SavedGroup group;
    if (const std::optional<Json> flag = json.find("excluded"); flag && !json.boolAt("excluded"))
        flag->failNot("true or false");
    group.edit.isExcluded = json.boolAt("excluded").value_or(false);
    for (std::string& tag : listIn(json, "tags"))
        group.edit.tags.insert(std::move(tag));
    if (const std::optional<Json> corrections = json.find("labels")) {
        for (const Json& each : corrections->list()) {
            const std::string array = exactText(each.at("array"));
            if (!group.edit.labels.emplace(array, exactText(each.at("label"))).second)
                fail(ErrorKind::Damaged, "an edit has two labels for {}", inQuotes(array));
            if (const std::optional<Json> name = each.find("class"))
                group.classNames[array] = exactText(*name);
        }
    }
    if (group.edit == SampleEdit())
        fail(ErrorKind::Damaged, "an edit has neither 'excluded', 'labels' nor 'tags'");
    for (const int64_t index : json.at("indices").sizes()) {
        if (index >= count)
            fail(ErrorKind::Damaged, "it edits sample {} of {}", index, formatCount(count, "sample"));
        group.samples.push_back({index});
    }
    const Json::Items prints = json.at("fingerprints").list();
    if (prints.size() != group.samples.size())
        fail(ErrorKind::Damaged, "an edit's indices and fingerprints differ in number");
    for (size_t place = 0; const Json& print : prints)
        group.samples[place++].print = print.isNull() ? std::nullopt : std::optional(printIn(print));
    return group;
}

void appendGroup(std::string& text, const SavedGroup& group) {
    const auto out = std::back_inserter(text);
    text += group.edit.isExcluded ? R"({"excluded": true, )" : "{";
    std::vector<std::string> corrections;
    for (const auto& [array, label] : group.edit.labels) {
        const auto name = group.classNames.find(array);
        corrections.push_back(
            fmt::format(R"({{"array": {}, "label": {}{}}})", exactJson(array), exactJson(label),
                        name != group.classNames.end() ? R"(, "class": )" + exactJson(name->second) : ""));
    }
    if (!corrections.empty())
        fmt::format_to(out, R"("labels": {}, )", jsonArray(corrections));
    if (!group.edit.tags.empty())
        fmt::format_to(out, R"("tags": {}, )", listJson(group.edit.tags));
    text += R"("indices": [)";
    for (const char* comma = ""; const SavedSample& sample : group.samples)
        text.append(std::exchange(comma, ",")).append(fmt::format_int(sample.index).c_str());
    text += "],\n     \"fingerprints\": [";
    for (const char* comma = ""; const auto& [index, print] : group.samples) {
        text += std::exchange(comma, ",");
        if (print)
            fmt::format_to(out, R"("{:016x}{:08x}{:08x}")", print->content, print->path, print->copies);
        else
            text += "null";
    }
    text += "]}";
}

} // namespace

int64_t countOf(const std::vector<SavedSet>& sets) {
    int64_t count = 0;
    for (const SavedSet& set : sets) {
        for (const SavedGroup& group : set.groups)
            count += std::ssize(group.samples);
    }
    return count;
}

EditFile parseEditFile(std::string_view text) {
    const Json json = Json::parse(text, "the file");
    if (json.textAt("format") != editFormat)
        fail(ErrorKind::Damaged, "it is not a file of edits");
    if (const int64_t version = json.at("version").size(); version != editVersion)
        fail(ErrorKind::Unsupported, "it has version {}, and this Tensorglass reads only version {}", version,
             editVersion);
    EditFile file{exactText(json.at("source")), json.at("modified").integer()};
    for (const Json& each : json.at("sets").list()) {
        SavedSet& set = file.sets.emplace_back();
        set.array = exactText(each.at("array"));
        set.count = each.at("count").size();
        set.columns = listIn(each, "columns");
        set.openedAt = each.at("opened").integer();
        for (const Json& group : each.at("edits").list())
            set.groups.push_back(groupIn(group, set.count));
    }
    return file;
}

std::string textOf(const EditFile& file) {
    std::string text =
        fmt::format(R"({{"format": "{}", "version": {}, "source": {}, "modified": {}, "sets": [)", editFormat,
                    editVersion, exactJson(file.source), file.modified);
    for (const char* comma = ""; const SavedSet& set : file.sets) {
        text += fmt::format(R"({}{}{{"array": {}, "count": {}, {}"opened": {}, "edits": [)",
                            std::exchange(comma, ","), "\n  ", exactJson(set.array), set.count,
                            set.columns.empty() ? "" : R"("columns": )" + listJson(set.columns) + ", ",
                            set.openedAt);
        for (const SavedGroup& group : set.groups) {
            text += &group == set.groups.data() ? "\n    " : ",\n    ";
            appendGroup(text, group);
        }
        text += "]}";
    }
    text += "]}\n";
    return text;
}

bool EditOrder::operator()(const SampleEdit& first, const SampleEdit& second) const {
    return std::tie(first.isExcluded, first.labels, first.tags) <
           std::tie(second.isExcluded, second.labels, second.tags);
}

} // namespace tg
