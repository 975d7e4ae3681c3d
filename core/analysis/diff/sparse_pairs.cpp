#include "core/analysis/diff/tile_pairs.h"

#include "core/array/block_builder.h"
#include "core/engine/sparse_reader.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg {
namespace {

/// What one array stores inside a box.
struct Stored {
    int64_t count = 0;
    /// Each position in the box, in rising order, with its number in `values`.
    std::vector<std::pair<int64_t, int64_t>> places;
    Block values;
};

/// Past `most` entries, it only counts.
Stored gather(const Array& array, const Box& box, int64_t most, Job& job) {
    Stored stored;
    BlockBuilder values(array.dtype);
    forEachSparsePart(array, box, job, [&](const SparsePart& part) {
        stored.count += std::ssize(part.positions);
        for (int64_t i = 0; i < std::ssize(part.positions) && stored.count <= most; ++i) {
            stored.places.emplace_back(part.positions[i], std::ssize(stored.places));
            values.add(part.values, i);
        }
    });
    std::ranges::sort(stored.places);
    stored.values = values.finish();
    return stored;
}

Block valuesAt(const Stored& stored, const std::vector<int64_t>& positions) {
    const DType dtype = stored.values.dtype;
    const std::string zero(dtypeSize(dtype), '\0');
    BlockBuilder values(dtype);
    auto next = stored.places.begin();
    for (const int64_t position : positions) {
        if (next != stored.places.end() && next->first == position)
            values.add(stored.values, next++->second);
        else if (dtype == DType::String)
            values.addString({});
        else
            values.addPacked(zero);
    }
    return values.finish();
}

SparsePair aligned(const Stored& a, const Stored& b, const Box& box) {
    std::vector<int64_t> positions;
    for (const Stored* side : {&a, &b}) {
        for (const auto& place : side->places)
            positions.push_back(place.first);
    }
    std::ranges::inplace_merge(positions, positions.begin() + a.count);
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());

    Block indices = Block::allocate(DType::Int64, {std::ssize(positions), std::ssize(box)});
    int64_t* index = indices.writable<int64_t>().data();
    for (int64_t position : positions) {
        for (size_t axis = box.size(); axis-- > 0; position /= box[axis].count)
            index[axis] = box[axis].at(position % box[axis].count);
        index += box.size();
    }
    return {indices, valuesAt(a, positions), valuesAt(b, positions)};
}

} // namespace

void forEachSparsePair(const Array& a, const Array& b, const Box& box, Job& job,
                       const std::function<void(const SparsePair&)>& visit) {
    // Entries come in any order, so all of a box must be held. Each split may read the arrays again.
    const int64_t bytesPerEntry = 64 + 8 * std::ssize(box);
    const int64_t most = std::max(job.runtime().memoryBudget() / 2, MiB) / bytesPerEntry;
    int64_t count = 0;
    {
        const Stored storedA = gather(a, box, most, job);
        const Stored storedB = gather(b, box, most - storedA.count, job);
        count = storedA.count + storedB.count;
        if (count <= most)
            return visit(aligned(storedA, storedB, box));
    }
    const auto axis =
        std::ranges::find_if(box, [](const Range& range) { return range.count > 1; }) - box.begin();
    const int64_t length = box[axis].count;
    const AxisCuts cuts = AxisCuts::every(divideUp(length, divideUp(count + count / 4, most)), length);
    for (int64_t part = 0; part < cuts.parts(); ++part) {
        Box smaller = box;
        smaller[axis] = box[axis].part(cuts.begin(part), cuts.end(part) - cuts.begin(part));
        forEachSparsePair(a, b, smaller, job, visit);
    }
}

} // namespace tg
