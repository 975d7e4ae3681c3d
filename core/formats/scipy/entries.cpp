#include "core/formats/scipy/entries.h"

#include "core/array/block_builder.h"
#include "core/engine/slicer.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg::scipy {
namespace {

/// Keeps the entries inside `box` whose indices hash to `share` of `shares`, but no more than `most`.
/// Gives how many there are.
int64_t gather(const Range& run, const Box& box, const ReadEntries& read, uint64_t share, uint64_t shares,
               int64_t most, Job& job, const Visit& visit) {
    std::vector<std::pair<int64_t, int64_t>> extents;
    std::ranges::transform(box, std::back_inserter(extents), extentOf);
    const auto isBetween = [](int64_t index, const auto& extent) {
        return index >= extent.first && index <= extent.second;
    };
    BlockBuilder indices(DType::Int64);
    std::optional<BlockBuilder> values;
    int64_t found = 0;
    for (int64_t done = 0; done < run.count; done += entriesPerRead) {
        job.checkCancelled();
        const SparseEntries some = read(run.part(done, std::min(entriesPerRead, run.count - done)));
        if (!values)
            values.emplace(some.values.dtype);
        for (int64_t entry = 0, count = some.values.count(); entry < count; ++entry) {
            const auto index = some.indices.values<int64_t>().subspan(entry * box.size(), box.size());
            if (!std::ranges::equal(index, extents, isBetween))
                continue;
            const std::string_view packed(reinterpret_cast<const char*>(index.data()), index.size_bytes());
            if ((shares > 1 && std::hash<std::string_view>()(packed) % shares != share) || ++found > most)
                continue;
            indices.addPacked(packed);
            values->add(some.values, entry);
        }
    }
    if (found > 0 && found <= most) {
        SparseEntries kept{indices.finish(), values->finish()};
        kept.indices.shape = {found, std::ssize(box)};
        visit(kept);
    }
    return found;
}

} // namespace

void requireShape(const Array& member, const Shape& shape) {
    if (member.shape != shape)
        fail(ErrorKind::Damaged, "it is damaged: {} has the shape {}, where {} belongs",
             inQuotes(member.name), formatShape(member.shape), formatShape(shape));
}

std::vector<int64_t> readIntegers(const Array& member, const Box& box, Job& job) {
    const DTypeKind kind = dtypeKind(member.dtype);
    if (kind != DTypeKind::Signed && kind != DTypeKind::Unsigned)
        fail(ErrorKind::Damaged, "it is damaged: {} holds {}, not integers", inQuotes(member.name),
             member.typeName());
    const Block block = readBox(member, box, job);
    return visitNumeric(block.dtype, [&]<typename T>(T) -> std::vector<int64_t> {
        if constexpr (std::is_integral_v<T>)
            return {block.values<T>().begin(), block.values<T>().end()};
        else
            return {};
    });
}

void requireBelow(std::span<const int64_t> values, int64_t length, const Array& member) {
    const auto stray =
        std::ranges::find_if(values, [&](int64_t value) { return value < 0 || value >= length; });
    if (stray != values.end())
        fail(ErrorKind::Damaged, "it is damaged: {} holds {}, which lies outside 0 to {}",
             inQuotes(member.name), *stray, length - 1);
}

std::pair<int64_t, int64_t> extentOf(const Range& range) {
    if (range.count == 0)
        return {0, -1};
    return std::minmax({range.start, range.at(range.count - 1)});
}

void visitRun(const Range& run, const Box& box, const ReadEntries& read, Job& job, const Visit& visit) {
    job.checkCancelled();
    constexpr int64_t bytesPerEntry = 64;
    const int64_t most = std::max(4 * entriesPerRead, job.runtime().tileBudget() / bytesPerEntry);
    if (run.count <= 2 * entriesPerRead)
        return visit(read(run));
    // Entries that share an index must come together, and may lie anywhere. If they do not all fit,
    // each further pass takes a share of the indices.
    const int64_t found = gather(run, box, read, 0, 1, most, job, visit);
    const int64_t shares = found > most ? divideUp(found, most) : 0;
    for (int64_t share = 0; share < shares; ++share)
        gather(run, box, read, share, shares, INT64_MAX, job, visit);
}

void verifyMembers(std::initializer_list<const Array*> members, const Box& box, const Shape& shape,
                   Job& job) {
    for (const Array* member : members)
        verifyAfterReading(*member, shapeOf(box) == shape ? wholeBox(member->shape) : Box(), job);
}

} // namespace tg::scipy
