#include "core/formats/zarr/variables.h"

#include "core/formats/support/python_loader.h"
#include "core/formats/zarr/describe.h"
#include "core/formats/zarr/values.h"

#include <QByteArray>
#include <QtEndian>

#include <algorithm>

namespace tg::zarr {
namespace {

constexpr std::string_view dimensionsKey = "_ARRAY_DIMENSIONS";
constexpr std::string_view fillKey = "_FillValue";

/// xarray masks version 2's own fill value. For version 3 it writes an attribute, with a float in Base64.
std::optional<AttributeValue> maskedValueOf(const Node& node, const Array& array) {
    const std::optional<AttributeValue> attribute = node.attributes.find(fillKey);
    if (node.version == 3) {
        const QByteArray bytes = QByteArray::fromBase64(
            QByteArray::fromStdString(std::string(attribute ? attribute->string().value_or("") : "")));
        const bool isEncoded = dtypeKind(array.dtype) == DTypeKind::Float && bytes.size() == sizeof(double);
        return isEncoded ? qFromLittleEndian<double>(bytes.data()) : attribute;
    }
    const DTypeKind kind = dtypeKind(array.dtype);
    if (node.metadata.find("fill_value").value_or(Json()).isNull() ||
        (kind != DTypeKind::Signed && kind != DTypeKind::Unsigned && kind != DTypeKind::Float))
        return attribute;
    return scalarOf(node.metadata.at("fill_value"), array.dtype);
}

cf::Variable variableOf(const Node& node, Array array) {
    for (const Attribute& attribute : std::exchange(array.attributes, {})) {
        const bool isOwn = attribute.name == dimensionsKey ||
                           QByteArray::fromStdString(attribute.name).toLower().startsWith("_nc");
        if (attribute.name != fillKey)
            (isOwn ? array.bookkeeping : array.attributes).push_back(attribute);
    }
    if (const std::optional<AttributeValue> fill = maskedValueOf(node, array))
        array.attributes.emplace_back(fillKey, *fill);
    const bool isCharacters =
        array.dtype == DType::String && itemLayoutOf(node, parsePipeline(node, array.shape).chunk).size == 1;
    return {std::move(array), isCharacters};
}

std::string xarrayArguments(PythonLoader& loader) {
    const std::string& key = loader.array.origin.key;
    const std::string store = key.empty() ? "" : openStoreInPython(loader);
    if (store.empty())
        return {};
    const size_t slash = key.rfind('/');
    return fmt::format(R"({}, engine="zarr"{})", store,
                       slash == key.npos ? "" : ", group=" + pythonString(key.substr(0, slash)));
}

} // namespace

std::vector<Axis> namedAxesOf(const Node& node, size_t rank) {
    const std::optional<AttributeValue> attribute = node.attributes.find(dimensionsKey);
    const std::optional<Json> names = node.version == 3                ? node.metadata.find("dimension_names")
                                      : attribute && attribute->json() ? std::optional(*attribute->json())
                                                                       : std::nullopt;
    std::vector<Axis> axes;
    if (names && names->isArray() && names->items().size() == rank) {
        for (const Json name : names->items())
            axes.push_back({name.isString() ? std::string(name.text()) : ""});
    }
    return axes;
}

void Variables::addLast(const Node& node, const Listing& listing) {
    const Array& array = listing.arrays.back();
    if (!listing.tables.empty() && array.name.starts_with(listing.tables.back()->name + "/"))
        return;
    // Version 3 gives a scalar no names, so xarray takes each for a variable.
    const bool hasNames =
        array.shape.empty()
            ? node.version == 3 || node.attributes.find(dimensionsKey)
            : !array.axes.empty() && std::ranges::none_of(array.axes, &std::string::empty, &Axis::name);
    if (array.problem() || !hasNames)
        return;
    Members& members =
        m_groups[node.folder.empty() ? "" : folderOf(node.folder.substr(0, node.folder.size() - 1))];
    members.group.variables.push_back(variableOf(node, array));
    members.positions.push_back(listing.arrays.size() - 1);
}

void Variables::decode(Listing& listing, Job& job) {
    std::map<std::string, std::map<std::string, ArrayPtr>> coordinatesIn;
    for (auto& [folder, members] : m_groups) {
        std::map<std::string, ArrayPtr>& coordinates = coordinatesIn[folder];
        for (std::string outer = folder; !outer.empty() && coordinates.empty();) {
            outer = folderOf(outer.substr(0, outer.size() - 1));
            coordinates = coordinatesIn[outer];
        }
        members.group.outerCoordinates = coordinates;
        members.group.xarrayArguments = xarrayArguments;
        for (auto position = members.positions.begin();
             Array & array : cf::decoded(std::move(members.group), job)) {
            if (cf::givesCoordinates(array))
                coordinates[array.axes[0].name] = array.axes[0].coordinates;
            listing.arrays[*position++] = std::move(array);
        }
    }
}

} // namespace tg::zarr
