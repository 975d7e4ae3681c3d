#include "app/hdf5/chunks.h"
#include "app/hdf5/confinement.h"
#include "app/hdf5/dataset.h"
#include "app/hdf5/parent.h"
#include "app/hdf5/tasks.h"
#include "app/hdf5/types.h"
#include "app/hdf5/value_text.h"
#include "app/hdf5/virtual_sources.h"
#include "core/base/limits.h"

#include <cstring>
#include <numeric>

namespace tg::hdf5 {
namespace {

/// Where each of a field's values lies in an item.
std::vector<int64_t> offsetsOf(const wire::Field& field) {
    const Shape shape = toShape(field.shape());
    std::vector<int64_t> offsets;
    for (int64_t i = 0, count = elementCount(shape); i < count; ++i) {
        const Index at = unravel(i, shape);
        offsets.push_back(std::inner_product(at.begin(), at.end(), field.strides().begin(), field.offset()));
    }
    return offsets;
}

wire::Reply gather(const Member& member, const char* items, int64_t count, int64_t itemSize, hid_t dataset) {
    wire::Reply reply;
    std::string& values = *reply.mutable_values();
    const std::vector<int64_t> offsets = offsetsOf(member.field);
    const bool converts = member.reading == Member::Reading::Convert;
    const int64_t size = converts ? sizeOf(member.type) : member.field.size();
    for (const char* item = items; item < items + count * itemSize; item += itemSize) {
        for (const int64_t offset : offsets) {
            if (member.reading == Member::Reading::Text) {
                values += textOf(member.type, item + offset, dataset);
                reply.add_offsets(std::ssize(values));
            } else if (member.field.ragged()) {
                hvl_t list{};
                std::memcpy(&list, item + offset, sizeof list);
                if (list.len > 0)
                    values.append(static_cast<const char*>(list.p), list.len * size);
                reply.add_offsets(std::ssize(values) / size);
            } else {
                values.append(item + offset, size);
            }
        }
    }
    if (converts && !values.empty()) {
        const int64_t total = std::ssize(values) / size;
        values.resize(total * std::max(size, member.field.size()));
        checked(H5Tconvert(member.type, member.target, total, values.data(), nullptr, H5P_DEFAULT));
        values.resize(total * member.field.size());
    }
    return reply;
}

wire::Reply addressesIn(hid_t type, const char* items, int64_t count) {
    if (H5Tequal(type, H5T_STD_REF_OBJ) <= 0)
        fail(ErrorKind::Damaged, "it is damaged: it holds no references to objects");
    wire::Reply reply;
    for (int64_t i = 0; i < count; ++i) {
        haddr_t address = 0;
        std::memcpy(&address, items + i * sizeof address, sizeof address);
        reply.add_offsets(static_cast<int64_t>(address));
    }
    return reply;
}

void select(hid_t space, H5S_seloper_t how, const Index& start, const Shape& count) {
    checked(
        H5Sselect_hyperslab(space, how, toLengths(start).data(), nullptr, toLengths(count).data(), nullptr));
}

/// To fill an absent chunk with strings of varying length, libhdf5 would write them to the file, and fail.
/// So such chunks are filled here, and taken out of both selections.
void fillAbsent(const std::vector<Index>& corners, hid_t creation, hid_t type, hid_t inFile, hid_t inMemory,
                const Index& start, char* items) {
    const Handle one(H5Screate(H5S_SCALAR));
    Items fill(type, one);
    checked(H5Pget_fill_value(creation, type, fill.data()));
    const Shape chunk = chunkShapeIn(creation);
    const Shape shape = shapeOfSpace(inMemory);
    for (const Index& corner : corners) {
        Index first;
        Shape count;
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            first.push_back(std::max<int64_t>(0, corner[axis] - start[axis]));
            count.push_back(std::min(shape[axis], corner[axis] - start[axis] + chunk[axis]) - first[axis]);
        }
        const Handle part(H5Scopy(inMemory));
        select(part, H5S_SELECT_SET, first, count);
        checked(H5Dfill(fill.data(), type, items, type, part));
        select(inMemory, H5S_SELECT_NOTB, first, count);
        select(inFile, H5S_SELECT_NOTB, corner, chunk);
    }
}

/// A virtual dataset keeps each source that it has read open, with its cache of chunks.
void shedSources(int64_t bytesRead) {
    static int64_t total = 0;
    total += bytesRead;
    if (total > 128 * MiB) {
        total = 0;
        closeObject();
    }
}

/// libhdf5 reads an attribute only whole. The box is one run of its items.
wire::Reply readAttribute(const wire::Request& request) {
    const hid_t owner = objectAt(request.place());
    const Handle attribute(H5Aopen(owner, request.place().attribute().c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    const Handle space(H5Aget_space(attribute));
    const Shape shape = shapeOfSpace(space);
    const int64_t bytes = checkedMultiply(elementCount(shape), sizeOf(type));
    if (bytes > limits::headerBytes)
        fail(ErrorKind::OverLimit, "it is over the limit of 256 MiB for a header");
    expectToDecode(bytes);
    Items items(type, space);
    checked(H5Aread(attribute, type, items.data()));
    const Shape strides = rowMajorStrides(shape, sizeOf(type));
    const int64_t first =
        std::inner_product(strides.begin(), strides.end(), request.start().begin(), int64_t{0});
    return gather(membersOf(type).at(request.field()), items.data() + first,
                  elementCount(toShape(request.count())), sizeOf(type), owner);
}

} // namespace

wire::Reply readValues(const wire::Request& request) {
    if (request.place().has_attribute())
        return readAttribute(request);
    const hid_t dataset = objectAt(request.place());
    const Handle type(H5Dget_type(dataset));
    const Handle creation(H5Dget_create_plist(dataset));
    const H5D_layout_t layout = checked(H5Pget_layout(creation));
    const Shape shape = toShape(request.count());
    const int64_t bytes = checkedMultiply(elementCount(shape), sizeOf(type));
    const int64_t chunkBytes = layout == H5D_CHUNKED
                                   ? checkedMultiply(elementCount(chunkShapeIn(creation)), sizeOf(type))
                               : layout == H5D_VIRTUAL ? 128 * MiB
                                                       : 0;
    if (std::max(bytes, chunkBytes) > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "it is over the limit of 2 GiB for one chunk");
    expectToDecode(bytes + chunkBytes);

    const Handle selection(H5Dget_space(dataset));
    const Index start = toShape(request.start());
    if (!shape.empty())
        select(selection, H5S_SELECT_SET, start, shape);
    const Handle space(H5Screate_simple(static_cast<int>(shape.size()), toLengths(shape).data(), nullptr));
    const Handle unread(H5Scopy(space));
    Items items(type, space);
    std::vector<Handle> sources;
    if (layout == H5D_VIRTUAL) {
        sources = requireSources(dataset, creation, selection);
    } else if (layout == H5D_CHUNKED) {
        const std::vector<Index> absent = checkChunks(dataset, creation, selection);
        if (!absent.empty() && holdsPointers(type) && hasFillValue(creation))
            fillAbsent(absent, creation, type, selection, unread, start, items.data());
    }
    takeCause(); // A pattern of sources is followed until a file is missing, which is no fault.
    checked(H5Dread(dataset, type, unread, selection, H5P_DEFAULT, items.data()));
    wire::Reply reply = request.as_addresses() ? addressesIn(type, items.data(), elementCount(shape))
                                               : gather(membersOf(type).at(request.field()), items.data(),
                                                        elementCount(shape), sizeOf(type), dataset);
    if (layout == H5D_VIRTUAL)
        shedSources(bytes);
    return reply;
}

} // namespace tg::hdf5
