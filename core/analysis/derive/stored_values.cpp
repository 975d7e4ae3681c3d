#include "core/analysis/derive/stored_values.h"

#include "core/engine/sparse_reader.h"
#include "core/engine/tiles.h"
#include "core/work/job.h"

#include <algorithm>
#include <map>

namespace tg {

void forEachStoredBlock(const Array& array, const Box& box, Job& job,
                        const std::function<void(const Block&, int64_t)>& visit) {
    std::map<std::string, int64_t> fills; // By their bytes.
    if (array.sparse()) {
        const int64_t count = elementCount(shapeOf(box));
        job.expect(count);
        int64_t& zeros = fills[std::string(dtypeSize(array.dtype), '\0')] = count;
        forEachSparsePart(array, box, job, [&](const SparsePart& part) {
            zeros -= std::ssize(part.positions);
            visit(part.values, 1);
        });
        job.advance(count);
    } else {
        std::mutex mutex;
        forEachStoredTile(
            array, box, TileOrder::Unplaced, job, [&](const Tile& tile) { visit(tile.block, 1); },
            [&](const FillTile& tile) {
                const std::scoped_lock lock(mutex);
                fills[std::string(tile.block.data.text())] += elementCount(tile.shape);
            });
    }
    for (const auto& [bytes, times] : fills) {
        if (times == 0 || array.dtype == DType::String)
            continue;
        Block value = Block::allocate(array.dtype, {1});
        std::copy_n(bytes.begin(), value.data.size(), value.writable<char>().begin());
        visit(value, times);
    }
}

} // namespace tg
