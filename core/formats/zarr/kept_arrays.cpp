#include "core/formats/zarr/kept_arrays.h"

#include "core/formats/collection/kept_listing.h"

namespace tg::zarr {
namespace {

/// At most, with those of its metadata.
Result<int64_t> filesOf(const Node& node) {
    return attempt([&] {
        const Shape shape = lengthsIn(node.metadata.at("shape"));
        const Pipeline pipeline = parsePipeline(node, shape);
        int64_t files = 1;
        for (size_t axis = 0; axis < shape.size(); ++axis)
            files = checkedMultiply(files, pipeline.cutsAt(0, axis, shape[axis]).parts());
        return checkedAdd(files, 2);
    });
}

} // namespace

Listing KeptArrays::list(const Node& node, const std::string& name, const Origin& origin, Job& job) {
    const auto describe = [&](const Input& input) {
        StoreContext context = m_context;
        context.store = input.store;
        Listing listing;
        listArray(listing, node, name, origin, context);
        return listing;
    };
    const Input input{.store = m_context.store, .kept = m_kept};
    Listing listing = describe(input);
    if (!m_kept || !node.consolidatedKey.empty() || std::ranges::any_of(listing.arrays, &Array::problem))
        return listing;
    const Result<int64_t> files = filesOf(node);
    if (!files || *files > m_filesLeft)
        return listing;
    m_filesLeft -= *files;
    // The metadata was read before the files are looked at, and may have changed in between.
    std::string inputs =
        fmt::format("{} {} {} {}", name, origin.key, origin.files.size(), node.metadata.written());
    for (const Attribute& attribute : node.attributes)
        inputs += attribute.name + attribute.value.displayText();
    return keptOr<Listing>(input, {"zarr", node.folder, inputs, true}, job, describe, prepareToKeep);
}

} // namespace tg::zarr
