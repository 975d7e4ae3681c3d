#include "app/hdf5/dimension_scales.h"

#include "app/hdf5/confinement.h"
#include "app/hdf5/parent.h"
#include "app/hdf5/references.h"
#include "app/hdf5/tasks.h"
#include "app/hdf5/value_text.h"
#include "core/formats/hdf5/netcdf_marks.h"

#include <cstring>
#include <deque>
#include <span>

namespace tg::hdf5 {
namespace {

bool hasAttribute(hid_t object, const char* name) {
    return H5Aexists(object, name) > 0;
}

/// None unless the object has such an attribute, of strings.
std::vector<std::string> stringsOf(hid_t object, const char* name) {
    if (!hasAttribute(object, name))
        return {};
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    const Handle space(H5Aget_space(attribute));
    const int64_t count = elementCount(shapeOfSpace(space));
    if (H5Tget_class(type) != H5T_STRING || count == 0 || count > H5S_MAX_RANK)
        return {};
    Items items(type, space);
    checked(H5Aread(attribute, type, items.data()));
    std::vector<std::string> strings;
    for (int64_t i = 0; i < count; ++i)
        strings.push_back(textOf(type, items.data() + i * sizeOf(type)));
    return strings;
}

/// The axis and the address of each.
std::vector<std::pair<int, haddr_t>> attachedScales(hid_t dataset, int rank) {
    if (rank == 0 || !hasAttribute(dataset, marks::dimensionList))
        return {};
    const Handle attribute(H5Aopen(dataset, marks::dimensionList, H5P_DEFAULT));
    const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
    const Handle space(H5Aget_space(attribute));
    if (shapeOfSpace(space) != Shape{rank})
        return {};
    Items lists(type, space);
    checked(H5Aread(attribute, type, lists.data()));
    std::vector<std::pair<int, haddr_t>> scales;
    for (int axis = 0; axis < rank; ++axis) {
        hvl_t list{};
        std::memcpy(&list, lists.data() + axis * sizeof list, sizeof list);
        for (const hobj_ref_t address : std::span(static_cast<const hobj_ref_t*>(list.p), list.len))
            scales.emplace_back(axis, address);
    }
    return scales;
}

bool isOnlyDimension(hid_t scale) {
    const std::vector<std::string> names = stringsOf(scale, marks::scaleName);
    return !names.empty() && names[0].starts_with(marks::withoutVariable);
}

bool tracksAttributeOrder(hid_t creation) {
    unsigned flags = 0;
    checked(H5Pget_attr_creation_order(creation, &flags));
    return flags != 0;
}

/// Tells NetCDF-4 from plain HDF5 by the first few datasets, where the root does not say which it is.
class NetcdfProbe {
public:
    /// netCDF-C has always tracked the order of creation, and few others do. So only such a file is worth a
    /// long look.
    explicit NetcdfProbe(hid_t root)
        : m_isOrdered(tracksAttributeOrder(Handle(H5Gget_create_plist(root)))),
          m_left(m_isOrdered ? 256 : 8) {
        for (m_groups.push_back(infoOf(root).addr); !m_groups.empty() && !isDone(); m_groups.pop_front())
            checked(H5Literate(Handle(H5Oopen_by_addr(root, m_groups.front())), H5_INDEX_NAME, H5_ITER_NATIVE,
                               nullptr, step, this));
    }

    bool isNetcdf() const { return m_hasMark && !m_hasBareAxis; }

private:
    bool isDone() const { return m_left <= 0 || m_hasBareAxis; }

    static herr_t step(hid_t group, const char* name, const H5L_info_t* link, void* context) {
        auto& probe = *static_cast<NetcdfProbe*>(context);
        --probe.m_left;
        noteProgress();
        if (link->type == H5L_TYPE_HARD) // A member that does not open tells nothing.
            capture([&] { probe.look(Handle(H5Oopen_by_addr(group, link->u.address)), name); });
        return probe.isDone() ? 1 : 0;
    }

    void look(hid_t object, const std::string& link) {
        if (H5Iget_type(object) == H5I_GROUP)
            m_groups.push_back(infoOf(object).addr);
        if (H5Iget_type(object) != H5I_DATASET)
            return;
        const bool isScale =
            stringsOf(object, marks::objectClass) == std::vector{std::string(marks::scaleClass)};
        const bool hasIds = hasAttribute(object, marks::dimensionIds);
        const int rank = checked(H5Sget_simple_extent_ndims(Handle(H5Dget_space(object))));
        m_hasBareAxis = !isScale && !hasIds && !hasAttribute(object, marks::dimensionList) && rank > 0;
        m_hasMark =
            m_hasMark || hasIds || hasAttribute(object, marks::dimensionId) || isOnlyDimension(object);
        // Early versions wrote no ids.
        m_hasMark = m_hasMark ||
                    (isScale && m_isOrdered && stringsOf(object, marks::scaleName) == std::vector{link} &&
                     tracksAttributeOrder(Handle(H5Dget_create_plist(object))));
        if (m_hasMark)
            return;
        // The scales may come after more variables than are examined.
        for (const auto& [axis, address] : attachedScales(object, rank)) {
            const Handle scale(H5Oopen_by_addr(object, address));
            m_hasMark = m_hasMark || isOnlyDimension(scale) || hasAttribute(scale, marks::dimensionId);
        }
    }

    bool m_isOrdered;
    int m_left;
    std::deque<haddr_t> m_groups;
    bool m_hasMark = false;
    bool m_hasBareAxis = false;
};

} // namespace

Handle ScaleUser::type() {
    Handle made(H5Tcreate(H5T_COMPOUND, sizeof(ScaleUser)));
    checked(H5Tinsert(made, "dataset", offsetof(ScaleUser, dataset), H5T_STD_REF_OBJ));
    checked(H5Tinsert(made, "dimension", offsetof(ScaleUser, axis), H5T_NATIVE_INT32));
    return made;
}

void addLabels(hid_t dataset, wire::Dataset& out) {
    const std::vector<std::string> labels = stringsOf(dataset, marks::dimensionLabels);
    for (int axis = 0; std::ssize(labels) == out.dimensions_size() && axis < out.dimensions_size(); ++axis)
        out.mutable_dimensions(axis)->set_label(labels[axis]);
}

void addScales(hid_t dataset, wire::Dataset& out) {
    for (const auto& [axis, address] : attachedScales(dataset, out.dimensions_size())) {
        // One that has been deleted has no path.
        if (const std::string path = pathOfObject(dataset, address); path.starts_with('/')) {
            wire::Scale& scale = *out.mutable_dimensions(axis)->add_scales();
            scale.set_address(address);
            scale.set_path(path);
        }
    }
}

wire::Reply findNetcdf(const wire::Request& request) {
    wire::Reply reply;
    reply.set_netcdf(NetcdfProbe(objectAt(request.place())).isNetcdf());
    return reply;
}

wire::Reply measureUsers(const wire::Request& request) {
    wire::Reply reply;
    const hid_t scale = objectAt(request.place());
    if (!hasAttribute(scale, marks::referenceList))
        return reply;
    const Handle attribute(H5Aopen(scale, marks::referenceList, H5P_DEFAULT));
    std::vector<ScaleUser> users(elementCount(shapeOfSpace(Handle(H5Aget_space(attribute)))));
    checked(H5Aread(attribute, ScaleUser::type(), users.data()));
    for (const ScaleUser& user : users) {
        noteProgress();
        const Result<int64_t> length = capture([&] {
            return shapeOfSpace(Handle(H5Dget_space(Handle(H5Oopen_by_addr(scale, user.dataset)))))
                .at(user.axis);
        });
        reply.set_size(std::max(reply.size(), length ? *length : 0));
    }
    return reply;
}

} // namespace tg::hdf5
