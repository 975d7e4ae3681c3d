#include "core/render/gaps.h"

namespace tg {

Block doublesWithGaps(const Block& block, ComplexPart part) {
    Block result = Block::allocate(DType::Float64, block.shape);
    const std::span<double> values = result.writable<double>();
    toDoubles(block.dtype, block.data.data(), values, part);
    for (int64_t i = 0; i < block.validity.size(); ++i)
        values[i] = block.isMissing(i) ? gapValue : values[i];
    return result;
}

} // namespace tg
