#include "core/formats/zarr/node.h"

#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::zarr {

std::string folderOf(const std::string& key) {
    return key.substr(0, key.rfind('/') + 1);
}

Node describeNode(Json metadata, const std::string& key, const FindDocument& find) {
    Node node{folderOf(key), key};
    const auto outcome = attempt([&] {
        const int64_t version = metadata.at("zarr_format").integer();
        if (version != 2 && version != 3)
            fail(ErrorKind::Unsupported, "Zarr version {} is not supported, only 2 and 3", version);
        node.version = static_cast<int>(version);
        if (version == 2) {
            node.isGroup = !key.ends_with(".zarray") && !metadata.find("shape");
            return;
        }
        const Json type = metadata.at("node_type");
        if (type.text() != "array" && type.text() != "group")
            type.failNot("array or group");
        node.isGroup = type.text() == "group";
        node.attributes = Attributes::ofMembers(metadata.find("attributes").value_or(Json()));
    });
    if (!outcome)
        node.problem = outcome.error();
    if (node.version == 2) { // Attributes that cannot be read spoil no values.
        const auto attributes = attempt([&] { return find(node.folder + ".zattrs"); });
        node.attributes = attributes ? Attributes::ofMembers(attributes->value_or(Json()))
                                     : Attributes{{".zattrs", attributes.error().message()}};
    }
    node.metadata = std::move(metadata);
    return node;
}

std::optional<Json> readJson(const Store& store, const std::string& key, Job& job) {
    const std::optional<Bytes> text = store.readWhole(key, limits::headerBytes, job);
    return text ? std::optional(Json::parse(text->text(), inQuotes(key))) : std::nullopt;
}

Node nodeFrom(Json metadata, const Store& store, const std::string& key, Job& job) {
    Node node = describeNode(std::move(metadata), key,
                             [&](const std::string& other) { return readJson(store, other, job); });
    job.checkCancelled();
    return node;
}

std::optional<Node> readNode(const Store& store, const std::string& folder, Job& job) {
    std::optional<Node> spoilt;
    for (const std::string name : {"zarr.json", ".zarray", ".zgroup"}) {
        auto document = attempt([&] { return readJson(store, folder + name, job); });
        job.checkCancelled();
        if (!document) {
            spoilt = {.folder = folder, .key = folder + name, .problem = document.error()};
            if (!isRefusal(store, document.error()))
                break;
        } else if (*document && (name.starts_with('.') || (*document)->find("zarr_format") ||
                                 (*document)->find("node_type"))) {
            // Anyone might call a file zarr.json, so there the content must agree.
            return nodeFrom(std::move(**document), store, folder + name, job);
        }
    }
    return spoilt;
}

bool isRefusal(const Store& store, const Error& error) {
    return !store.canList() && error.kind() == ErrorKind::Io;
}

bool isPlainPath(std::string_view path) {
    const std::string framed = fmt::format("/{}/", path);
    return std::ranges::none_of(
        std::array<std::string_view, 4>{"//", "/./", "/../", {"\0", 1}},
        [&](std::string_view part) { return framed.find(part) != std::string::npos; });
}

Extension extensionOf(const Json& json) {
    if (json.isString())
        return {json.text(), {}};
    return {json.at("name").text(), json.find("configuration").value_or(Json())};
}

} // namespace tg::zarr
