#include "app/hdf5/chunks.h"

#include "app/hdf5/confinement.h"
#include "app/hdf5/dataset.h"
#include "app/hdf5/parent.h"
#include "app/hdf5/tasks.h"
#include "app/hdf5/types.h"
#include "core/base/limits.h"

#include <map>
#include <set>

namespace tg::hdf5 {
namespace {

/// H5Dread_chunk finds a chunk through the index, where H5Dget_chunk_info walks through all of them.
/// Its read is only noted, so that the program can fetch chunks side by side, and without a copy.
void locate(hid_t dataset, const std::vector<hsize_t>& corner, wire::StoredChunk& out) {
    bool isAbsent = false;
    uint32_t skipped = 0;
    const wire::Extent extent = extentReadBy([&] {
        char unused = 0;
        if (H5Dread_chunk(dataset, H5P_DEFAULT, corner.data(), &skipped, &unused) >= 0)
            return;
        // Only its words tell an absent chunk from a damaged index.
        const std::string complaint = libraryComplaint();
        isAbsent = complaint == "chunk address isn't defined" || complaint == "storage is not initialized";
        if (!isAbsent)
            failInLibrary();
    });
    if (!isAbsent && extent.size() == 0)
        fail(ErrorKind::Damaged, "it is damaged: its index gives it no bytes");
    out.set_offset(extent.offset());
    out.set_size(extent.size());
    out.set_skipped_filters(skipped);
}

struct ChunkGrid {
    ChunkGrid(hid_t chunked, hid_t creation)
        : dataset(chunked), shape(shapeOfSpace(Handle(H5Dget_space(dataset)))),
          chunk(chunkShapeIn(creation)) {
        checked(H5Pget_chunk_opts(creation, &options));
    }

    /// The chunk that comes `number`th in a box of `counts` chunks, which begins with the chunk `first`.
    Index cornerOf(int64_t number, const Shape& counts, const Index& first) const {
        Index corner = unravel(number, counts);
        for (size_t axis = 0; axis < shape.size(); ++axis)
            corner[axis] = (first[axis] + corner[axis]) * chunk[axis];
        return corner;
    }

    bool touches(hid_t selection, const Index& corner) const {
        std::vector<hsize_t> last = toLengths(corner);
        for (size_t axis = 0; axis < shape.size(); ++axis)
            last[axis] += chunk[axis] - 1;
        return checked(H5Sselect_intersect_block(selection, toLengths(corner).data(), last.data())) > 0;
    }

    wire::StoredChunk storedAt(const Index& corner) const {
        wire::StoredChunk stored;
        locate(dataset, toLengths(corner), stored);
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            if (corner[axis] > shape[axis] - chunk[axis] &&
                (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0)
                stored.set_skipped_filters(UINT32_MAX);
        }
        return stored;
    }

    hid_t dataset;
    Shape shape;
    Shape chunk;
    unsigned options = 0;
};

int64_t addressSizeIn(hid_t object) {
    size_t size = 0;
    checked(H5Pget_sizes(Handle(H5Fget_create_plist(Handle(H5Iget_file_id(object)))), &size, nullptr));
    return static_cast<int64_t>(size);
}

/// Each chunk is checked once, as looking it up also drops it from libhdf5's cache.
bool checkIfStored(const ChunkGrid& grid, haddr_t address, const Index& corner, wire::ChunkCheck& check) {
    constexpr size_t mostKept = 1 << 16;
    static std::map<std::tuple<std::string, haddr_t, Index>, bool> known;
    const std::tuple key(check.file(), address, corner);
    if (const auto found = known.find(key); found != known.end())
        return found->second;
    *check.mutable_stored() = grid.storedAt(corner);
    if (check.stored().size() > 0)
        haveChecked(check);
    if (known.size() >= mostKept)
        known.clear();
    return known[key] = check.stored().size() > 0;
}

} // namespace

std::vector<Index> checkChunks(hid_t dataset, hid_t creation, hid_t selection) {
    const ChunkGrid grid(dataset, creation);
    const Handle type(H5Dget_type(dataset));
    wire::ChunkCheck check;
    check.set_file(fileOf(dataset));
    check.set_size(checkedMultiply(elementCount(grid.chunk), storedSizeOf(type, addressSizeIn(dataset))));
    addFilters(creation, check.mutable_filters());
    if (check.size() > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "its {} bytes are over the limit of 2 GiB for one chunk", check.size());
    if (check.filters().empty() && !holdsPointers(type))
        return {};

    std::vector<hsize_t> low(grid.shape.size());
    std::vector<hsize_t> high(grid.shape.size());
    checked(H5Sget_select_bounds(selection, low.data(), high.data()));
    Index first;
    Shape counts;
    for (size_t axis = 0; axis < low.size(); ++axis) {
        first.push_back(static_cast<int64_t>(low[axis]) / grid.chunk.at(axis));
        counts.push_back(static_cast<int64_t>(high[axis]) / grid.chunk[axis] - first[axis] + 1);
    }
    const haddr_t address = infoOf(dataset).addr;
    std::vector<Index> absent;
    for (int64_t number = 0, count = elementCount(counts); number < count; ++number) {
        const Index corner = grid.cornerOf(number, counts, first);
        if (!grid.touches(selection, corner))
            continue;
        noteProgress();
        if (!checkIfStored(grid, address, corner, check))
            absent.push_back(corner);
    }
    return absent;
}

wire::Reply locateChunks(const wire::Request& request) {
    const hid_t dataset = objectAt(request.place());
    const ChunkGrid grid(dataset, Handle(H5Dget_create_plist(dataset)));
    const Shape counts = toShape(request.grid());
    if (counts.size() != grid.shape.size() || counts.size() != grid.chunk.size())
        fail(ErrorKind::Changed, "the dataset changed while it was open; open the file again");

    wire::Reply reply;
    for (int64_t i = 0; i < request.count(0); ++i) {
        const Index corner =
            grid.cornerOf(request.start(0) + i * request.count(1), counts, Index(counts.size()));
        wire::StoredChunk& stored = *reply.add_chunks();
        if (const auto outcome = capture([&] { stored = grid.storedAt(corner); }); !outcome)
            pack(outcome.error(), stored.mutable_failure());
    }
    return reply;
}

wire::Reply listChunks([[maybe_unused]] const wire::Request& request) {
    wire::Reply unknown;
    unknown.set_chunk_count(-1);
#if H5_VERSION_GE(1, 14, 0)
    const hid_t dataset = objectAt(request.place());
    const ChunkGrid grid(dataset, Handle(H5Dget_create_plist(dataset)));
    const Shape counts = toShape(request.grid());
    if (counts.size() != grid.shape.size() || counts.size() != grid.chunk.size())
        return unknown;
    struct Found {
        size_t rank;
        int64_t most;
        std::vector<Index> corners;
    } found{counts.size(), request.count(0), {}};
    const auto add = [](const hsize_t* corner, unsigned, haddr_t, hsize_t, void* context) -> int {
        auto& all = *static_cast<Found*>(context);
        all.corners.emplace_back(corner, corner + all.rank);
        return std::ssize(all.corners) > all.most ? H5_ITER_STOP : H5_ITER_CONT;
    };
    expectToDecode(limits::headerBytes);
    if (H5Dchunk_iter(dataset, H5P_DEFAULT, add, &found) < 0 || std::ssize(found.corners) > found.most)
        return unknown;

    // A wrong corner would pass stored values off as the fill, so each must lead to a chunk of its own.
    std::set<int64_t> numbers;
    for (const Index& corner : found.corners) {
        noteProgress();
        int64_t number = 0;
        for (size_t axis = 0; axis < counts.size(); ++axis) {
            if (corner[axis] < 0 || corner[axis] / grid.chunk[axis] >= counts[axis])
                return unknown;
            number = number * counts[axis] + corner[axis] / grid.chunk[axis];
        }
        const Result<wire::StoredChunk> stored = capture([&] { return grid.storedAt(corner); });
        if (!stored || stored->size() == 0 || !numbers.insert(number).second)
            return unknown;
    }
    wire::Reply reply;
    reply.set_chunk_count(std::ssize(numbers));
    reply.mutable_offsets()->Add(numbers.begin(), numbers.end());
    return reply;
#else
    return unknown;
#endif
}

wire::Reply surveyChunks(const wire::Request& request) {
    const hid_t dataset = objectAt(request.place());
    expectToDecode(limits::headerBytes);
    hsize_t count = 0;
    checked(H5Dget_num_chunks(dataset, Handle(H5Dget_space(dataset)), &count));
    wire::Reply reply;
    reply.set_chunk_count(static_cast<int64_t>(count));
    reply.set_size(static_cast<int64_t>(H5Dget_storage_size(dataset)));
    return reply;
}

} // namespace tg::hdf5
