#include "core/array/array.h"

#include "core/text/text.h"

namespace tg {

std::string Array::typeName() const {
    if (table())
        return "table";
    if (pictures())
        return "image";
    if (items())
        return fmt::format("list of {}", dtypeName(dtype));
    const auto* unreadable = std::get_if<Unreadable>(&layout);
    return unreadable && !unreadable->typeName.empty() ? unreadable->typeName : std::string(dtypeName(dtype));
}

std::optional<int64_t> Array::byteSize() const {
    if (const auto* strided = std::get_if<Strided>(&layout); strided && !strided->conversion)
        return elementCount(shape) * strided->itemSize;
    if (dtype == DType::String || problem() || items())
        return std::nullopt;
    return elementCount(shape) * dtypeSize(dtype);
}

const Error* Array::problem() const {
    const auto* unreadable = std::get_if<Unreadable>(&layout);
    return unreadable ? &unreadable->reason : nullptr;
}

std::string Array::place() const {
    return "array " + inQuotes(name);
}

ArrayPtr arrayOf(std::string name, const Block& values) {
    Chunked whole;
    for (const int64_t length : values.shape)
        whole.grid.push_back(AxisCuts::every(length, length));
    whole.chunkAt = [values](const Index&, Job&) -> Chunk {
        return EncodedChunk{0, [values](Job&) { return values; }};
    };
    return std::make_shared<Array>(Array{
        .name = std::move(name), .dtype = values.dtype, .shape = values.shape, .layout = std::move(whole)});
}

Array tableOf(Array like, const std::vector<ArrayPtr>& columns) {
    Table table;
    for (const ArrayPtr& column : columns)
        table.columns.push_back({column->name.substr(like.name.size() + 1), column});
    like.dtype = DType::String; // That of its cells, for whoever must take them as text.
    like.shape.push_back(std::ssize(columns));
    if (!like.axes.empty())
        like.axes.emplace_back();
    like.layout = std::move(table);
    like.origin.recipe = nullptr; // Its columns have their own.
    return like;
}

} // namespace tg
