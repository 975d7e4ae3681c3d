#include "core/formats/zarr/describe.h"

#include "core/formats/collection/collection.h"
#include "core/formats/zarr/values.h"
#include "core/formats/zarr/variables.h"
#include "core/text/text.h"

#include <set>

namespace tg::zarr {
namespace {

constexpr int64_t largestItem = 16 * MiB;

/// Version 3 forbids reading an array that has a field we do not know, unless the field allows it.
void requireUnderstood(const Json& metadata) {
    static const std::set<std::string_view> known{
        "zarr_format",         "node_type",  "shape",  "data_type",  "chunk_grid",
        "chunk_key_encoding",  "fill_value", "codecs", "attributes", "dimension_names",
        "storage_transformers"};
    for (const Json& member : metadata.items()) {
        if (!known.contains(member.key()) && member.boolAt("must_understand") != false)
            fail(ErrorKind::Unsupported, "the extension {} is not supported", inQuotes(member.key()));
        if (member.key() == "storage_transformers" && !member.items().empty())
            fail(ErrorKind::Unsupported, "the storage transformer {} is not supported",
                 inQuotes(extensionOf(member.items()[0]).name));
    }
}

Attributes headerOf(const Json& metadata) {
    Attributes header;
    for (const char* key : {"zarr_format", "dtype", "data_type", "order", "fill_value", "dimension_names"}) {
        if (const std::optional<Json> member = metadata.find(key);
            member && (!member->isNull() || member->key() == "fill_value"))
            // An empty string is shown in quotes, or the row would seem to lack its value.
            header.emplace_back(key, member->isString() && member->text().empty()
                                         ? AttributeValue(member->written())
                                         : *member);
    }
    return header;
}

/// zarr-python reads these only with a switch, or a further package.
bool needsOptionalParts(const Node& node, const Pipeline& pipeline) {
    const auto isOptional = [](const Codec& codec) {
        return codec.name == "scale_offset" || codec.name == "cast_value";
    };
    return node.version == 3 && (extensionOf(node.metadata.at("chunk_grid")).name != "regular" ||
                                 std::ranges::any_of(pipeline.chunk.codecs, isOptional));
}

/// For an array that cannot be read.
std::string typeNameOf(const Node& node) {
    const Result<ItemLayout> item = attempt([&] { return itemLayoutOf(node, {}); });
    if (!item) {
        const auto name =
            attempt([&] { return std::string(extensionOf(node.metadata.at("data_type")).name); });
        return name ? *name : "unknown";
    }
    const auto* type = std::get_if<NumpyItemType>(&item->columns[0].type);
    if (!item->records.empty())
        return "record";
    return type ? std::string(dtypeName(type->dtype)) : std::get<Unreadable>(item->columns[0].type).typeName;
}

/// Fills in `array` as it goes, so that a failure leaves what was learnt before it.
Listing describe(Array& array, const Node& node, const StoreContext& context) {
    if (node.problem)
        throw *node.problem;
    const Shape shape = lengthsIn(node.metadata.at("shape"));
    validateShape(shape, 1);
    array.shape = shape;
    if (node.version == 3)
        requireUnderstood(node.metadata);
    const Pipeline pipeline = parsePipeline(node, shape);
    array.storage = pipeline.description();

    const ItemLayout item = itemLayoutOf(node, pipeline.chunk);
    if (const auto* unreadable = std::get_if<Unreadable>(&item.columns[0].type);
        unreadable && item.records.empty())
        throw unreadable->reason;
    if (item.size == 0 && pipeline.chunk.stringCodec.empty() && node.version == 3)
        node.metadata.at("codecs").failNot("a list with a codec for its type");
    if (item.size > largestItem)
        fail(ErrorKind::OverLimit, "one item of {} bytes is over the limit of {}", item.size,
             formatBytes(largestItem));
    const auto values = std::make_shared<const Values>(
        Values{Chunks(context, node, shape, pipeline), item, fillItemOf(node, item, pipeline.chunk)});
    array.survey = [values](Job& job) { return values->chunks.survey(job); };
    array.axes = namedAxesOf(node, shape.size());
    // zarr-python gives records whole, and raw items without the axis that we add for their bytes.
    if (item.records.empty() && item.columns[0].shape.empty() && !hasUnsizedShuffle(node) &&
        !needsOptionalParts(node, pipeline))
        array.origin.recipe = loadWithZarr;
    Listing listing;
    listColumns(listing, array, item,
                [&](const Column& column) { return columnLayout(values, shape, column); });
    return listing;
}

} // namespace

void listArray(Listing& listing, const Node& node, std::string name, Origin origin,
               const StoreContext& context) {
    Array array{.name = std::move(name),
                .header = headerOf(node.metadata),
                .attributes = node.attributes,
                .origin = std::move(origin)};
    Result<Listing> described = attempt([&] { return describe(array, node, context); });
    if (described)
        return append(listing, std::move(*described));
    array.layout = Unreadable{described.error(), typeNameOf(node)};
    listing.arrays.push_back(std::move(array));
}

} // namespace tg::zarr
