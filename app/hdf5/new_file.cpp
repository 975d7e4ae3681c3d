#include "app/hdf5/confinement.h"
#include "app/hdf5/dimension_scales.h"
#include "app/hdf5/driver.h"
#include "app/hdf5/new_values.h"
#include "app/hdf5/tasks.h"
#include "core/base/limits.h"
#include "core/formats/hdf5/netcdf_marks.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace tg::hdf5 {
namespace {

/// A file of which only the metadata is written. The program streams the values into the gaps.
struct Skeleton final : Medium {
    static constexpr int64_t pageSize = 512;
    std::map<int64_t, std::string> pages;
    /// While libhdf5 is being told of a chunk: where the program has put that. Only the index is written.
    std::optional<int64_t> chunkOffset;

    int64_t allocate(int64_t length, bool isRaw) override {
        return isRaw && chunkOffset ? *chunkOffset : Medium::allocate(length, isRaw);
    }

    /// Visits the stored bytes of a range, page by page, with how far into the range they lie.
    template <typename Visit> void forEachPart(int64_t offset, int64_t length, Visit&& visit) {
        for (int64_t done = 0; done < length;) {
            const int64_t inside = (offset + done) % pageSize;
            const int64_t count = std::min(pageSize - inside, length - done);
            std::string& page = pages.try_emplace(offset + done - inside, pageSize, '\0').first->second;
            visit(std::span(page).subspan(inside, count), done);
            done += count;
        }
    }

    void read(int64_t offset, std::span<char> out, bool) override {
        forEachPart(offset, std::ssize(out),
                    [&](std::span<char> part, int64_t at) { std::ranges::copy(part, out.begin() + at); });
    }

    void write(int64_t offset, std::string_view bytes) override {
        if (offset == chunkOffset)
            return chunkOffset.reset();
        forEachPart(offset, std::ssize(bytes),
                    [&](std::span<char> part, int64_t at) { bytes.copy(part.data(), part.size(), at); });
    }
};

std::shared_ptr<Skeleton> skeleton;

constexpr unsigned inCreationOrder = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

/// The oldest format has no room for a large attribute, and searches through all of them for each new one.
bool outgrowsOldestFormat(const wire::NewDataset& wanted) {
    return wanted.attributes_size() > 100 ||
           std::ranges::any_of(wanted.attributes(), [](const wire::Fact& fact) {
               constexpr int64_t bytesPerString = 16;
               return fact.name().size() + fact.values().numbers().size() +
                          bytesPerString * fact.values().strings_size() >
                      60 * KiB;
           });
}

class NewFile {
public:
    explicit NewFile(const wire::Request& request)
        : m_datasets(request.datasets()), m_isNetcdf(!request.netcdf_properties().empty()) {
        const Handle access =
            accessThrough([](const std::string&) -> std::shared_ptr<Medium> { return skeleton; });
        // So that old readers open it, whatever this libhdf5 would choose.
        checked(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
        m_file = Handle(H5Fcreate("new", H5F_ACC_TRUNC, groupCreation(H5P_FILE_CREATE), access));
        reserveChunks();
        checked(H5Pset_char_encoding(m_linking, H5T_CSET_UTF8));
        for (const wire::NewDataset& wanted : m_datasets)
            create(wanted);
        // Strings of varying length share their space with chunks, so they come after all of those.
        std::map<int, std::vector<ScaleUser>> users;
        for (int number = 0; number < m_datasets.size(); ++number) {
            for (int axis = 0; const int dimension : m_datasets[number].dimensions())
                users[dimension].push_back({m_addresses[number], axis++});
        }
        for (int number = 0; number < m_datasets.size(); ++number)
            complete(number, users[number]);
        if (m_isNetcdf)
            writeMark(m_file, marks::properties, request.netcdf_properties());
        checked(H5Fflush(m_file, H5F_SCOPE_LOCAL));
    }

    /// For each dataset, where the program is to write its values.
    std::vector<int64_t> offsets;

private:
    /// netCDF-C adds to a file only if that keeps the order of creation.
    Handle groupCreation(hid_t kind) const {
        Handle creation(H5Pcreate(kind));
        if (m_isNetcdf) {
            checked(H5Pset_obj_track_times(creation, false));
            checked(H5Pset_link_creation_order(creation, inCreationOrder));
            checked(H5Pset_attr_creation_order(creation, inCreationOrder));
        }
        return creation;
    }

    void reserveChunks() const {
        int64_t end = 0;
        for (const wire::NewDataset& wanted : m_datasets) {
            const wire::NewChunks& chunks = wanted.chunks();
            if (wanted.has_chunks() && chunks.offset() < skeleton->allocated)
                fail(ErrorKind::Internal, "libhdf5 needs more room at the start of a file than was left");
            end =
                std::max(end, std::accumulate(chunks.sizes().begin(), chunks.sizes().end(), chunks.offset()));
        }
        // No page may hold a part of a chunk.
        if (end > 0)
            skeleton->allocated = (end / Skeleton::pageSize + 1) * Skeleton::pageSize;
    }

    void createGroupsAbove(const std::string& path) {
        for (size_t end = path.find('/', 1); end != path.npos; end = path.find('/', end + 1)) {
            if (const auto [group, isNew] = m_groups.insert(path.substr(0, end)); isNew)
                const Handle made(H5Gcreate2(m_file, group->c_str(), m_linking,
                                             groupCreation(H5P_GROUP_CREATE), H5P_DEFAULT));
        }
    }

    Handle datasetCreation(const wire::NewDataset& wanted) const {
        Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        checked(H5Pset_obj_track_times(creation, false));
        if (m_isNetcdf || outgrowsOldestFormat(wanted))
            checked(H5Pset_attr_creation_order(creation, inCreationOrder));
        if (wanted.has_chunks()) {
            const std::vector<hsize_t> chunk = toLengths(toShape(wanted.chunks().shape()));
            checked(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
            checked(H5Pset_shuffle(creation));
            checked(H5Pset_deflate(creation, wanted.chunks().level()));
        } else if (!wanted.has_texts() && wanted.role() != wire::NewDataset::DIMENSION) {
            checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
            checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
        }
        return creation;
    }

    void create(const wire::NewDataset& wanted) {
        noteProgress();
        createGroupsAbove(wanted.name());
        const Handle type =
            typeFor(wanted.dtype(), wanted.has_texts() ? H5T_VARIABLE : wanted.item_size(), wanted.utf8());
        const Handle dataset(H5Dcreate2(m_file, wanted.name().c_str(), type,
                                        spaceFor(toShape(wanted.shape())), m_linking, datasetCreation(wanted),
                                        H5P_DEFAULT));
        m_addresses.push_back(infoOf(dataset).addr);
        offsets.push_back(static_cast<int64_t>(H5Dget_offset(dataset)));
        if (wanted.has_chunks())
            indexChunks(dataset, wanted);
    }

    static void indexChunks(hid_t dataset, const wire::NewDataset& wanted) {
        const wire::NewChunks& chunks = wanted.chunks();
        Shape grid;
        for (int axis = 0; axis < wanted.shape_size(); ++axis)
            grid.push_back(divideUp(wanted.shape(axis), chunks.shape(axis)));
        int64_t offset = chunks.offset();
        for (int64_t number = 0; const int64_t size : chunks.sizes()) {
            noteProgress();
            Index corner = unravel(number++, grid);
            std::ranges::transform(corner, chunks.shape(), corner.begin(), std::multiplies());
            skeleton->chunkOffset = std::exchange(offset, offset + size);
            const char unused = 0;
            checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, toLengths(corner).data(), size, &unused));
            if (skeleton->chunkOffset)
                fail(ErrorKind::Internal, "libhdf5 has put a chunk in another place than it was given");
        }
    }

    void complete(int number, const std::vector<ScaleUser>& users) {
        const wire::NewDataset& wanted = m_datasets[number];
        if (!m_isNetcdf && wanted.attributes().empty())
            return;
        expectToDecode(static_cast<int64_t>(wanted.ByteSizeLong()) + 64 * wanted.texts().strings_size());
        const Handle dataset(H5Oopen_by_addr(m_file, m_addresses[number]));
        if (!wanted.texts().strings().empty())
            checked(H5Dwrite(dataset, typeFor(wanted.dtype(), H5T_VARIABLE, true), H5S_ALL, H5S_ALL,
                             H5P_DEFAULT, pointersTo(wanted.texts()).data()));
        if (wanted.role() != wire::NewDataset::VALUES)
            markAsDimension(dataset, wanted, users);
        std::vector<hvl_t> scales;
        for (const int dimension : wanted.dimensions())
            scales.push_back({1, &m_addresses.at(dimension)});
        if (!scales.empty())
            writeAttribute(dataset, marks::dimensionList, Handle(H5Tvlen_create(H5T_STD_REF_OBJ)),
                           {std::ssize(scales)}, scales.data());
        for (const wire::Fact& fact : wanted.attributes())
            writeAttribute(dataset, fact);
    }

    void markAsDimension(hid_t dataset, const wire::NewDataset& wanted, const std::vector<ScaleUser>& users) {
        writeMark(dataset, marks::objectClass, marks::scaleClass);
        writeMark(dataset, marks::scaleName,
                  wanted.role() == wire::NewDataset::COORDINATES
                      ? wanted.name().substr(wanted.name().rfind('/') + 1)
                      : fmt::format("{}{:10}", marks::withoutVariable, wanted.shape(0)));
        writeAttribute(dataset, marks::dimensionId, H5T_NATIVE_INT32, {}, &m_nextDimensionId);
        ++m_nextDimensionId;
        if (!users.empty())
            writeAttribute(dataset, marks::referenceList, ScaleUser::type(), {std::ssize(users)},
                           users.data());
    }

    const google::protobuf::RepeatedPtrField<wire::NewDataset>& m_datasets;
    bool m_isNetcdf;
    Handle m_file;
    Handle m_linking{H5Pcreate(H5P_LINK_CREATE)};
    std::set<std::string> m_groups;
    std::vector<hobj_ref_t> m_addresses;
    int32_t m_nextDimensionId = 0;
};

} // namespace

wire::Reply layOutFile(const wire::Request& request) {
    skeleton = std::make_shared<Skeleton>();
    wire::Reply reply;
    const std::vector<int64_t> offsets = NewFile(request).offsets;
    reply.mutable_offsets()->Add(offsets.begin(), offsets.end());
    reply.set_size(skeleton->size);
    for (const auto& [offset, bytes] : skeleton->pages) {
        if (offset >= skeleton->size)
            break;
        wire::Page& page = *reply.add_pages();
        page.set_offset(offset);
        page.set_data(bytes.substr(0, skeleton->size - offset));
    }
    skeleton.reset();
    return reply;
}

} // namespace tg::hdf5
