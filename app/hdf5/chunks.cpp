#include "app/hdf5/confinement.h"
#include "app/hdf5/dataset.h"
#include "app/hdf5/parent.h"
#include "app/hdf5/tasks.h"
#include "core/array/limits.h"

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

} // namespace

wire::Reply locateChunks(const wire::Request& request) {
    const hid_t dataset = objectAt(request.place());
    const Handle creation(H5Dget_create_plist(dataset));
    const Shape shape = shapeOfSpace(Handle(H5Dget_space(dataset)));
    const Shape chunk = chunkShapeIn(creation);
    unsigned options = 0;
    checked(H5Pget_chunk_opts(creation, &options));
    Shape grid;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        grid.push_back(divideUp(shape[axis], chunk.at(axis)));

    wire::Reply reply;
    for (int64_t i = 0; i < request.count(0); ++i) {
        std::vector<hsize_t> corner = toLengths(unravel(request.start(0) + i, grid));
        bool isPartial = false;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            corner[axis] *= chunk[axis];
            isPartial = isPartial || static_cast<int64_t>(corner[axis]) > shape[axis] - chunk[axis];
        }
        wire::StoredChunk& stored = *reply.add_chunks();
        if (const auto outcome = attempt([&] { locate(dataset, corner, stored); }); !outcome)
            pack(outcome.error(), stored.mutable_failure());
        if (isPartial && (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0)
            stored.set_skipped_filters(UINT32_MAX);
    }
    return reply;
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
