#include "core/formats/vineyard/objects.h"

#include "core/formats/vineyard/item_type.h"
#include "core/text/text.h"

#include <fmt/format.h>

#include <set>

namespace tg::vineyard {
namespace {

constexpr size_t mostPartitionsListed = 256;

/// A member that is an object is only named. Nothing refers to the server's reply, which may be large.
AttributeValue attributeOf(const Json& member) {
    if (member.isObject())
        return fmt::format("{} {}", typeNameOf(member), member.textAt("id"));
    if (!member.isArray())
        return member.detached();
    std::vector<std::string> items;
    for (const Json& item : member.items())
        items.push_back(attributeOf(item).displayText());
    return fmt::format("[{}]", fmt::join(items, ", "));
}

/// Leaves out what the header says, and what only the server or the reader of a tensor needs.
Attributes attributesOf(const Json& object, bool isReadable) {
    static const std::set<std::string_view> ofEveryObject{"id",     "typename",  "instance_id",
                                                          "nbytes", "signature", "transient",
                                                          "global", "__name",    "__timestamp"};
    static const std::set<std::string_view> ofTensors{"shape_", "value_type_", "value_type_meta_", "order_",
                                                      "buffer_"};
    Attributes attributes;
    for (const Json& member : object.items()) {
        const bool isLayout = ofTensors.contains(member.key()) || member.key().starts_with("partitions_-") ||
                              (member.key().starts_with("partition_") && member.text() == "[]");
        if (!ofEveryObject.contains(member.key()) && !(isReadable && isLayout))
            attributes.emplace_back(member.key(), attributeOf(member));
    }
    return attributes;
}

/// Sets `missing` to the number of missing strings.
Array readableArray(const Partitions& partitions, bool isGlobal, const ClusterPtr& cluster, int64_t& missing,
                    const Job& job) {
    Array array = valuesOf(partitions, cluster, job);
    std::set<InstanceId> instances;
    int64_t bytes = 0;
    for (const Tensor& tensor : partitions.tensors) {
        instances.insert(tensor.instance());
        bytes = checkedAdd(bytes, tensor.bytes);
        missing = checkedAdd(missing, tensor.strings ? std::max<int64_t>(0, tensor.strings->missing) : 0);
    }
    array.storage.storedBytes = bytes;
    array.header = {
        {instances.size() > 1 ? "instances" : "instance", fmt::to_string(fmt::join(instances, ", "))}};
    if (missing > 0) {
        array.header.emplace_back("missing strings, shown as empty", ItemCount{missing});
        array.omission = fmt::format("its missing strings ({}) read as empty ones", formatCount(missing));
    }
    if (!isGlobal)
        return array;
    array.storage.chunks = fmt::format("{} partitions", fmt::join(gridShape(partitions.grid), " × "));
    for (const Tensor& tensor :
         std::span(partitions.tensors).first(std::min(partitions.tensors.size(), mostPartitionsListed)))
        array.header.emplace_back("chunk " + formatIndex(tensor.partitionIndex),
                                  fmt::format("{} on instance {}", idText(tensor.id), tensor.instance()));
    return array;
}

Array unreadableArray(const Json& object, Unreadable why) {
    Array array{.layout = std::move(why),
                .header = {{"instance", std::string(object.textAt("instance_id"))}}};
    // Whatever of these the object has in the usual form.
    attempt([&] { array.storage.storedBytes = object.at("nbytes").size(); });
    attempt([&] {
        const Shape shape = integersAt(object, "shape_");
        validateShape(shape, 1);
        array.shape = shape;
    });
    return array;
}

Array arrayFor(const Json& object, const ClusterPtr& cluster, int64_t& missingStrings, const Job& job) {
    if (isGlobalTensor(object))
        return readableArray(Partitions::of(object), true, cluster, missingStrings, job);
    const auto parsed = Tensor::parse(object);
    if (const auto* tensor = std::get_if<Tensor>(&parsed))
        return readableArray(Partitions::only(*tensor), false, cluster, missingStrings, job);
    return unreadableArray(object, std::get<Unreadable>(parsed));
}

} // namespace

DescribedObject describeObject(const std::string& name, bool isNameInStore, const Json& object,
                               const ClusterPtr& cluster, const Job& job) {
    int64_t missingStrings = 0;
    Result<Array> described = attempt([&] { return arrayFor(object, cluster, missingStrings, job); });
    Array array = described ? std::move(*described)
                            : unreadableArray(object, {described.error(),
                                                       isGlobalTensor(object) ? "GlobalTensor" : "Tensor"});
    array.name = name;
    // The Python client gives a GlobalTensor as a list, and reaches only one instance.
    if (!isGlobalTensor(object))
        array.origin = {.recipe = clientRecipe(!isNameInStore),
                        .key = isNameInStore ? name : std::string(object.textAt("id"))};
    Attributes header{{"id", object.textAt("id")}, {"typename", typeNameOf(object)}};
    header.append(array.header);
    array.header = std::move(header);
    array.attributes = attributesOf(object, !array.problem());
    return {std::make_shared<const Array>(std::move(array)), described ? missingStrings : 0};
}

} // namespace tg::vineyard
