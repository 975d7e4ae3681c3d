#include "core/engine/slicer.h"
#include "core/formats/scipy/entries.h"
#include "core/formats/scipy/layouts.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg::scipy {
namespace {

/// A place where the entries can be divided, since the index along an axis rises there and never falls.
struct Cut {
    int64_t entry;
    int64_t axis;
    int64_t index; ///< The least from here on.
};

struct Coordinates {
    Shape shape;
    Array data;
    std::vector<Array> members;
    CacheOwner cacheOwner;

    std::vector<int64_t> along(size_t axis, const Range& entries, Job& job) const {
        const bool isStacked = members[0].shape.size() == 2;
        const Array& member = members[isStacked ? 0 : axis];
        const Range row = Range::only(static_cast<int64_t>(axis));
        std::vector<int64_t> indices =
            readIntegers(member, isStacked ? Box{row, entries} : Box{entries}, job);
        requireBelow(indices, shape[axis], member);
        return indices;
    }

    SparseEntries read(const Range& wanted, Job& job) const {
        SparseEntries entries{Block::allocate(DType::Int64, {wanted.count, std::ssize(shape)}),
                              readBox(data, {wanted}, job)};
        const std::span<int64_t> out = entries.indices.writable<int64_t>();
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            for (size_t at = axis; const int64_t index : along(axis, wanted, job))
                out[std::exchange(at, at + shape.size())] = index;
        }
        return entries;
    }

    /// About one for each read, or only the start if the entries are not sorted along `axis`.
    std::vector<Cut> cutsAlong(size_t axis, Job& job) const {
        const Cut start{0, static_cast<int64_t>(axis), 0};
        std::vector<Cut> cuts{start};
        int64_t last = 0;
        for (int64_t entry = 0; entry < data.shape[0];) {
            for (const int64_t index :
                 along(axis, {entry, 1, std::min(entriesPerRead, data.shape[0] - entry)}, job)) {
                if (index < last)
                    return {start};
                if (index > last && entry - cuts.back().entry >= entriesPerRead)
                    cuts.push_back({entry, start.axis, index});
                last = index;
                ++entry;
            }
        }
        return cuts;
    }

    /// The cuts of the axis that has the most, packed for the cache.
    Block bestCuts(Job& job) const {
        std::vector<Cut> best;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            if (std::vector<Cut> cuts = cutsAlong(axis, job); cuts.size() > best.size())
                best = std::move(cuts);
        }
        Block packed = Block::allocate(DType::Int64, {std::ssize(best), sizeof(Cut) / sizeof(int64_t)});
        std::ranges::copy(best, packed.writable<Cut>().begin());
        return packed;
    }

    void forEachPart(const Box& box, Job& job, const Visit& visit) const {
        const Block packed =
            job.runtime().cache().get({cacheOwner, 0}, 0, job, [&] { return bestCuts(job); });
        const std::span<const Cut> cuts = packed.values<Cut>();
        const auto [low, high] = extentOf(box[cuts[0].axis]);
        const auto readSome = [&](const Range& wanted) { return read(wanted, job); };
        for (size_t i = 0; i < cuts.size(); ++i) {
            const Cut next = i + 1 < cuts.size() ? cuts[i + 1] : Cut{data.shape[0], 0, INT64_MAX};
            if (cuts[i].index <= high && next.index > low)
                visitRun({cuts[i].entry, 1, next.entry - cuts[i].entry}, box, readSome, job, visit);
        }
        for (const Array& member : members)
            verifyMembers({&data, &member}, box, shape, job);
    }
};

} // namespace

Sparse coordinateLayout(const Shape& shape, const Array& data, const std::vector<Array>& coordinates) {
    const int64_t count = elementCount(data.shape);
    const bool isStacked = coordinates.size() == 1;
    if (shape.empty() || (!isStacked && coordinates.size() != shape.size()))
        fail(ErrorKind::Damaged, "it is damaged: its coordinates do not match the shape {}",
             formatShape(shape));
    requireShape(data, {count});
    for (const Array& member : coordinates)
        requireShape(member, isStacked ? Shape{std::ssize(shape), count} : Shape{count});
    return {count, std::bind_front(&Coordinates::forEachPart, Coordinates{shape, data, coordinates})};
}

} // namespace tg::scipy
