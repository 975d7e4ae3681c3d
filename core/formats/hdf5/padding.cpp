#include "core/engine/region.h"
#include "core/formats/hdf5/column.h"

// A NetCDF-4 variable is stored only as far as it was written, while its unlimited dimensions are as long as
// their longest variable.
namespace tg::hdf5 {
namespace {

/// netCDF-C's NC_FILL_BYTE and the like.
Block defaultFillOf(DType dtype) {
    if (dtype == DType::String)
        return Block::ofStrings({}, std::array{std::string_view()});
    Block fill = Block::allocate(dtype, {});
    std::ranges::fill(fill.data.writable(), 0);
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_floating_point_v<T>)
            fill.writable<T>()[0] = 0x1.ep122;
        else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>)
            fill.writable<T>()[0] = std::numeric_limits<T>::min() + (sizeof(T) == 8 ? 2 : 1);
        else if constexpr (std::is_integral_v<T>)
            fill.writable<T>()[0] =
                dtype == DType::Bool ? 0 : std::numeric_limits<T>::max() - (sizeof(T) == 8 ? 1 : 0);
    });
    return fill;
}

Block fillOfVariable(const Array& stored) {
    for (const std::optional<AttributeValue>& given :
         {stored.header.find("fill value"), stored.attributes.find("_FillValue")}) {
        if (const auto text = given ? given->string() : std::nullopt; text && stored.dtype == DType::String)
            return Block::ofStrings({}, std::array{*text});
        if (const Block* value = given ? given->block() : nullptr;
            value && value->dtype == stored.dtype && value->count() == 1)
            return {value->dtype, {}, value->data};
    }
    return defaultFillOf(stored.dtype);
}

} // namespace

Chunked paddedLayout(const Array& stored, const Shape& shape) {
    Chunked layout{.remote = isRemote(stored)};
    const bool isEmpty = elementCount(stored.shape) == 0;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        layout.grid.push_back(isEmpty || stored.shape[axis] == shape[axis]
                                  ? AxisCuts::every(shape[axis], shape[axis])
                                  : AxisCuts::at({0, stored.shape[axis], shape[axis]}));
    layout.chunkAt = [values = isEmpty ? nullptr : std::make_shared<const Array>(stored),
                      fill = fillOfVariable(stored)](const Index& position, Job&) -> Chunk {
        if (values && position == Index(position.size()))
            return values;
        return AbsentChunk{fill};
    };
    return layout;
}

} // namespace tg::hdf5
