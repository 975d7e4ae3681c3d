#include "core/formats/hdf5/column.h"

namespace tg::hdf5 {
namespace {

/// A stored chunk, or else whole rows, cut down to a size that is quick to read.
Shape pieceShape(const Column& column) {
    const wire::Dataset& facts = column.dataset->facts;
    const bool isChunked = facts.layout() == wire::Dataset::CHUNKED;
    int64_t room =
        (isChunked || facts.layout() == wire::Dataset::ATTRIBUTE ? 64 * MiB : 4 * MiB) / facts.item_size();
    if (column.dtype == DType::String &&
        facts.layout() != wire::Dataset::ATTRIBUTE) // Their lengths are not known yet.
        room = std::min<int64_t>(room, 4096);
    Shape piece = isChunked ? toShape(facts.chunk()) : column.dataset->shape;
    for (size_t axis = piece.size(); axis-- > 0;) {
        piece[axis] = std::max<int64_t>(1, std::min({piece[axis], column.dataset->shape[axis], room}));
        room /= piece[axis];
    }
    return piece;
}

Block toBlock(const Column& column, const Shape& items, wire::Reply reply) {
    const Shape shape = column.shapeFor(items);
    const Bytes values = Bytes::from(std::move(*reply.mutable_values()));
    const auto& ends = reply.offsets();
    if (ends.empty() && values.size() == elementCount(shape) * column.field().size())
        return column.decode(values, items);
    if (column.dtype != DType::String || ends.size() != elementCount(shape) ||
        !std::ranges::is_sorted(ends) || ends[0] < 0 || *ends.rbegin() != values.size())
        fail(ErrorKind::Damaged, "it is damaged: libhdf5 gave other values than were asked for");
    Block offsets = Block::allocate(DType::Int64, {ends.size() + 1});
    offsets.writable<int64_t>()[0] = 0;
    std::ranges::copy(ends, offsets.writable<int64_t>().begin() + 1);
    return {DType::String, shape, values, offsets.data};
}

/// `count` lists along the last axis, from `first` on.
std::vector<Block> readLists(const Column& column, const Index& first, int64_t count, Job& job) {
    wire::Request request = requestTo(wire::Request::READ, column.dataset->place);
    request.set_field(column.number);
    for (size_t axis = 0; axis < first.size(); ++axis) {
        request.add_start(first[axis]);
        request.add_count(axis + 1 == first.size() ? count : 1);
    }
    const wire::Reply reply = column.dataset->files->ask(request, job);
    const auto& ends = reply.offsets();
    const int64_t size = column.field().size();
    if (ends.size() != count || !std::ranges::is_sorted(ends) || ends[0] < 0 ||
        checkedMultiply(*ends.rbegin(), size) != std::ssize(reply.values()))
        fail(ErrorKind::Damaged, "it is damaged: libhdf5 gave other values than were asked for");
    std::vector<Block> lists;
    for (int64_t begin = 0; const int64_t end : ends) {
        lists.push_back(column.decode(Bytes::from(reply.values().substr(begin * size, (end - begin) * size)),
                                      {end - begin}));
        begin = end;
    }
    return lists;
}

} // namespace

Items listsThroughLibrary(const Column& column, const Shape& shape) {
    return {[column, shape](const Range& wanted, Job& job) {
        constexpr int64_t longestRun = 4096;
        const Shape& stored = column.dataset->shape;
        const Range rising = wanted.step < 0 ? wanted.part(wanted.count - 1, wanted.count, -1) : wanted;
        std::vector<Block> lists;
        while (std::ssize(lists) < rising.count) {
            const Index first = unravel(rising.at(std::ssize(lists)), shape);
            if (!std::ranges::equal(first, stored, std::less())) {
                lists.push_back(Block::allocate(column.dtype, {0}));
                continue;
            }
            const int64_t restOfRow = rising.step == 1 && !first.empty() ? stored.back() - first.back() : 1;
            const int64_t count = std::min({restOfRow, rising.count - std::ssize(lists), longestRun});
            std::ranges::move(readLists(column, first, count, job), std::back_inserter(lists));
        }
        if (wanted.step < 0)
            std::ranges::reverse(lists);
        return lists;
    }};
}

Chunked layoutThroughLibrary(const Column& column) {
    const Shape piece = pieceShape(column);
    const auto chunkAt = [column, piece](const Index& position, Job&) -> Chunk {
        const Dataset& dataset = *column.dataset;
        wire::Request request = requestTo(wire::Request::READ, dataset.place);
        request.set_field(column.number);
        for (size_t axis = 0; axis < piece.size(); ++axis) {
            const int64_t start = position[axis] * piece[axis];
            request.add_start(start);
            request.add_count(std::min(piece[axis], dataset.shape[axis] - start));
        }
        const Shape items = toShape(request.count());
        const int64_t bytes = elementCount(items) * dataset.facts.item_size();
        if (bytes > 64 * MiB)
            fail(ErrorKind::OverLimit, "an item of {} bytes is over the limit of 64 MiB", bytes);
        return EncodedChunk{2 * bytes, [column, request, items](Job& job) {
                                return toBlock(column, items, column.dataset->files->ask(request, job));
                            }};
    };
    return {.grid = column.gridOf(piece),
            .chunkAt = chunkAt,
            .remote = column.dataset->file.bytes->hints().remote};
}

} // namespace tg::hdf5
