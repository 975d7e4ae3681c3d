#include "core/engine/sparse_reader.h"

#include "core/array/block_builder.h"
#include "core/work/job.h"

#include <algorithm>
#include <cstring>

namespace tg {
namespace {

struct Hit {
    int64_t position; ///< Row-major in the box.
    int64_t entry;
    auto operator<=>(const Hit&) const = default;
};

std::vector<Hit> hitsIn(const SparseEntries& entries, const Box& box) {
    std::vector<Hit> hits;
    const int64_t* index = entries.indices.values<int64_t>().data();
    for (int64_t entry = 0, count = entries.values.count(); entry < count; ++entry, index += box.size()) {
        int64_t position = 0;
        size_t axis = 0;
        for (; axis < box.size(); ++axis) {
            const Range& range = box[axis];
            const int64_t distance = index[axis] - range.start;
            const int64_t steps = range.step == 1 ? distance : distance / range.step;
            if (steps < 0 || steps >= range.count || steps * range.step != distance)
                break;
            position = position * range.count + steps;
        }
        if (axis == box.size())
            hits.push_back({position, entry});
    }
    return hits;
}

Block sumOf(const Block& values, std::span<const Hit> repeats) {
    if (values.dtype == DType::String)
        fail(ErrorKind::Damaged, "entries {} and {} are strings with the same index", repeats[0].entry,
             repeats[1].entry);
    Block sum = Block::allocate(values.dtype, {1});
    visitNumeric(values.dtype, [&]<typename T>(T total) {
        for (const Hit& hit : repeats) {
            const T value = values.values<T>()[hit.entry];
            if constexpr (isSmallFloat<T> || std::is_same_v<T, Ticks>) {
                fail(ErrorKind::Unsupported, "{} entries with the same index cannot be added up",
                     dtypeName(values.dtype));
            } else if constexpr (std::is_integral_v<T>) {
                if (values.dtype == DType::Bool)
                    total |= value;
                else if (__builtin_add_overflow(total, value, &total))
                    fail(ErrorKind::Damaged,
                         "the entries with the index of entry {} add up to more than {} holds", hit.entry,
                         dtypeName(values.dtype));
            } else {
                total += value;
            }
        }
        sum.writable<T>()[0] = total;
    });
    return sum;
}

void visitMerged(const Array& array, const Box& box, Job& job,
                 const std::function<void(const SparsePart&)>& visit) {
    array.sparse()->forEachPart(box, job, [&](const SparseEntries& entries) {
        job.checkCancelled();
        std::vector<Hit> hits = hitsIn(entries, box);
        std::ranges::sort(hits);
        SparsePart part;
        BlockBuilder values(array.dtype);
        for (auto hit = hits.begin(), end = hit; hit != hits.end(); hit = end) {
            end = std::find_if(hit, hits.end(),
                               [&](const Hit& next) { return next.position != hit->position; });
            part.positions.push_back(hit->position);
            if (end - hit == 1)
                values.add(entries.values, hit->entry);
            else
                values.add(sumOf(entries.values, {hit, end}), 0);
        }
        part.values = values.finish();
        visit(part);
    });
}

} // namespace

void forEachSparsePart(const Array& array, const Box& box, Job& job,
                       const std::function<void(const SparsePart&)>& visit) {
    within(array.place(), [&] { visitMerged(array, box, job, visit); });
}

Block readSparse(const Array& array, const Box& box, Job& job) {
    const Shape shape = shapeOf(box);
    if (array.dtype == DType::String) {
        std::vector<std::string_view> strings(elementCount(shape));
        std::vector<Block> owners;
        visitMerged(array, box, job, [&](const SparsePart& part) {
            owners.push_back(part.values);
            for (int64_t i = 0; i < std::ssize(part.positions); ++i)
                strings[part.positions[i]] = part.values.stringAt(i);
        });
        return Block::ofStrings(shape, strings);
    }
    Block dense = Block::allocate(array.dtype, shape);
    const std::span<uint8_t> out = dense.data.writable();
    std::ranges::fill(out, 0);
    const int64_t size = dtypeSize(array.dtype);
    visitMerged(array, box, job, [&](const SparsePart& part) {
        for (size_t i = 0; i < part.positions.size(); ++i)
            std::memcpy(&out[part.positions[i] * size], part.values.data.data() + i * size, size);
    });
    return dense;
}

SparseEntries storedEntries(const Array& array, Job& job, int64_t limit) {
    const auto rank = std::ssize(array.shape);
    BlockBuilder indices(DType::Int64);
    BlockBuilder values(array.dtype);
    within(array.place(), [&] {
        array.sparse()->forEachPart(wholeBox(array.shape), job, [&](const SparseEntries& entries) {
            job.checkCancelled();
            const int64_t count = std::min(entries.values.count(), limit);
            indices.addPacked(entries.indices.data.text().substr(0, count * rank * sizeof(int64_t)));
            for (int64_t entry = 0; entry < count; ++entry)
                values.add(entries.values, entry);
            limit -= count;
        });
    });
    SparseEntries all{indices.finish(), values.finish()};
    all.indices.shape = {all.values.count(), rank};
    return all;
}

Sparse sparseLayout(const SparseEntries& entries) {
    return {entries.values.count(), [entries](const Box&, Job&, const auto& visit) { visit(entries); }};
}

} // namespace tg
