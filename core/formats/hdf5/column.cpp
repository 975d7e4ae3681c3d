#include "core/formats/hdf5/column.h"

#include "core/engine/strided_reader.h"

namespace tg::hdf5 {

bool Column::fillsItem() const {
    return field().shape().empty() && field().size() == dataset->facts.item_size();
}

Shape Column::shapeFor(Shape items) const {
    items.insert(items.end(), field().shape().begin(), field().shape().end());
    return items;
}

Strided Column::layoutIn(ByteSourcePtr source, int64_t offset, Shape strides) const {
    strides.insert(strides.end(), field().strides().begin(), field().strides().end());
    const Encoding numbers = field().big_endian() ? Encoding::BigEndian : Encoding::LittleEndian;
    return {std::move(source), offset + field().offset(), std::move(strides), field().size(),
            dtype == DType::String ? Encoding::PaddedBytes : numbers};
}

ArrayPtr Column::arrayIn(ByteSourcePtr source, int64_t offset, const Shape& items) const {
    const Shape strides = rowMajorStrides(items, dataset->facts.item_size());
    return std::make_shared<const Array>(Array{.name = dataset->name,
                                               .dtype = dtype,
                                               .shape = shapeFor(items),
                                               .layout = layoutIn(std::move(source), offset, strides)});
}

Block Column::decode(Bytes values, const Shape& items) const {
    return decodeItems(dtype, shapeFor(items), layoutIn(nullptr, 0, {}), std::move(values), false);
}

std::vector<AxisCuts> Column::gridOf(const Shape& piece) const {
    const Shape sizes = shapeFor(piece);
    const Shape lengths = shapeFor(dataset->shape);
    std::vector<AxisCuts> grid;
    for (size_t axis = 0; axis < lengths.size(); ++axis)
        grid.push_back(AxisCuts::every(std::max<int64_t>(1, sizes[axis]), lengths[axis]));
    return grid;
}

Chunk Column::fill(const Shape& items) const {
    const std::string& item = dataset->facts.fill();
    if (!item.empty() && !field().shape().empty()) {
        const Strided repeated = layoutIn(memorySource(Bytes::from(item)), 0, Shape(items.size(), 0));
        return std::make_shared<const Array>(
            Array{.name = dataset->name, .dtype = dtype, .shape = shapeFor(items), .layout = repeated});
    }
    if (item.empty() && dtype == DType::String)
        return AbsentChunk{Block::ofStrings({}, std::array{std::string_view()})};
    const Bytes value = Bytes::from(item.empty() ? std::string(field().size(), '\0')
                                                 : item.substr(field().offset(), field().size()));
    return AbsentChunk{decodeItems(dtype, {}, layoutIn(nullptr, 0, {}), value, false)};
}

} // namespace tg::hdf5
