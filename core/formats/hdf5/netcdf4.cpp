#include "core/formats/hdf5/netcdf4.h"

#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/filter_ids.h"
#include "core/formats/hdf5/netcdf_marks.h"
#include "core/formats/netcdf/conventions.h"
#include "core/formats/support/python_loader.h"

#include <set>

namespace tg::hdf5 {
namespace {

/// NetCDF stores one number as a list of one, and the empty string as a list of none.
Attributes netcdfAttributesOf(const wire::Object& object) {
    Attributes attributes;
    for (Attribute attribute : toAttributes(object.attributes())) {
        if (const Block* values = attribute.value.block(); values && values->shape.size() == 1) {
            if (values->dtype == DType::String && values->count() <= 1)
                attribute.value = std::string(attribute.value.string().value_or(""));
            else if (values->count() == 1)
                attribute.value = Block{values->dtype, {}, values->data};
        }
        attributes.push_back(std::move(attribute));
    }
    return attributes;
}

/// Of the dimensions of a variable. None unless it lists them.
std::vector<int64_t> dimensionIdsIn(const Attributes& attributes) {
    const AttributeValue given = attributes.find(marks::dimensionIds).value_or(AttributeValue());
    if (!given.block() || given.block()->dtype != DType::Int32)
        return {};
    const std::span ids = given.block()->values<int32_t>();
    return {ids.begin(), ids.end()};
}

/// The columns of a table are arrays of their own, which the decoder does not see.
void shareAxesWithColumns(Array& array) {
    if (!array.table() || array.axes.empty())
        return;
    for (Table::Column& column : std::get<Table>(array.layout).columns) {
        Array values = *column.values;
        std::copy(array.axes.begin(), array.axes.end() - 1, values.axes.begin());
        column.values = std::make_shared<const Array>(std::move(values));
    }
}

class NetcdfGroupReader {
public:
    NetcdfGroupReader(FilesPtr files, std::string path, std::shared_ptr<const NetcdfScope> outer, Job& job)
        : m_files(std::move(files)), m_path(std::move(path)), m_scope{std::move(outer)}, m_job(job) {}

    std::shared_ptr<const NetcdfScope> read(std::vector<NetcdfMember>& members) {
        const bool hasGroups =
            std::ranges::any_of(members, [](const NetcdfMember& member) { return member.object.group(); });
        std::vector<NetcdfMember> listed;
        for (NetcdfMember& member : members) {
            const wire::Object& object = member.object;
            if (object.has_failure() || object.group() ||
                (object.has_dataset() && add(member, listed, hasGroups))) {
                m_links.insert(member.name);
                listed.push_back(std::move(member));
            }
        }
        members = std::move(listed);
        for (const StoredVariable& variable : m_variables)
            lengthenDimensions(members[variable.position].object, variable);
        decode(members);
        return std::make_shared<const NetcdfScope>(std::move(m_scope));
    }

private:
    struct StoredVariable {
        size_t position = 0; ///< Among the members that are listed.
        Attributes attributes;
        bool isScale = false;
    };

    /// Takes in a dataset as a dimension, as a variable, or as both. False unless it is a variable.
    bool add(const NetcdfMember& member, const std::vector<NetcdfMember>& listed, bool hasGroups) {
        const wire::Dataset& facts = member.object.dataset();
        StoredVariable variable{listed.size(), netcdfAttributesOf(member.object)};
        variable.isScale = stringAttribute(variable.attributes, marks::objectClass) == marks::scaleClass &&
                           !facts.dimensions().empty();
        if (variable.isScale) {
            const uint64_t address = member.object.place().address();
            const bool isUnlimited = facts.dimensions(0).unlimited();
            m_scope.dimensions[address] = {member.name, isUnlimited,
                                           isUnlimited && hasGroups ? longestUserOf(member.object) : 0};
            if (const auto id =
                    variable.attributes.find(marks::dimensionId).value_or(AttributeValue()).integer())
                m_scope.addressesById[*id] = address;
            if (stringAttribute(variable.attributes, marks::scaleName).starts_with(marks::withoutVariable))
                return false;
        }
        m_variables.push_back(std::move(variable));
        return true;
    }

    /// This finds the variables of the groups inside, without a walk through those.
    int64_t longestUserOf(const wire::Object& scale) const {
        const auto reply = attempt(
            [&] { return m_files->ask(requestTo(wire::Request::MEASURE_USERS, scale.place()), m_job); });
        if (!reply && !reply.error().isDamage())
            throw reply.error();
        return reply ? reply->size() : 0;
    }

    /// For each axis, the address of its dimension's scale, or 0.
    std::vector<uint64_t> scalesOf(const wire::Object& object, const StoredVariable& variable) const {
        const auto& dimensions = object.dataset().dimensions();
        const std::vector<int64_t> ids = dimensionIdsIn(variable.attributes);
        std::vector<uint64_t> addresses;
        for (int axis = 0; axis < dimensions.size(); ++axis) {
            const auto& scales = dimensions[axis].scales();
            if (axis == 0 && variable.isScale)
                addresses.push_back(object.place().address());
            else if (!scales.empty()) // Of several, netCDF-C takes the last.
                addresses.push_back(scales.rbegin()->address());
            else
                addresses.push_back(std::ssize(ids) == dimensions.size() ? scaleWithId(ids[axis]) : 0);
        }
        return addresses;
    }

    uint64_t scaleWithId(int64_t id) const {
        for (const NetcdfScope* scope = &m_scope; scope; scope = scope->outer.get()) {
            if (const auto found = scope->addressesById.find(id); found != scope->addressesById.end())
                return found->second;
        }
        return 0;
    }

    const NetcdfScope::Dimension* dimensionAt(uint64_t address) const {
        for (const NetcdfScope* scope = &m_scope; scope; scope = scope->outer.get()) {
            if (const auto found = scope->dimensions.find(address); found != scope->dimensions.end())
                return &found->second;
        }
        return nullptr;
    }

    void lengthenDimensions(const wire::Object& object, const StoredVariable& variable) {
        for (int axis = 0; const uint64_t address : scalesOf(object, variable)) {
            if (const auto own = m_scope.dimensions.find(address); own != m_scope.dimensions.end())
                own->second.length = std::max(own->second.length, object.dataset().shape().at(axis));
            ++axis;
        }
    }

    std::string fullName(const std::string& name) const {
        return m_path.empty() ? name : m_path + "/" + name;
    }

    cf::Variable variableOf(NetcdfMember& member, const StoredVariable& variable) const {
        const wire::Dataset& facts = member.object.dataset();
        Array like{.shape = toShape(facts.shape()), .attributes = variable.attributes};
        like.origin.key = fullName(member.name);
        if (member.name.starts_with(marks::nonCoordinatePrefix)) {
            if (const std::string name = member.name.substr(marks::nonCoordinatePrefix.size());
                !name.empty() && !m_links.contains(name))
                member.name = name;
        }
        like.name = fullName(member.name);
        foldAttributes(like, marks::isReserved);
        for (int axis = 0; const uint64_t address : scalesOf(member.object, variable)) {
            const NetcdfScope::Dimension* dimension = dimensionAt(address);
            const auto& scales = facts.dimensions(axis).scales();
            const std::string path = scales.empty() ? "" : scales.rbegin()->path();
            like.axes.push_back({dimension ? dimension->name : path.substr(path.rfind('/') + 1)});
            if (dimension && dimension->isUnlimited)
                like.shape.at(axis) = std::max(like.shape.at(axis), dimension->length);
            ++axis;
        }
        if (std::ranges::all_of(like.axes, &std::string::empty, &Axis::name))
            like.axes.clear();
        cf::Variable made{*arrayOfDataset(m_files, member.object, std::move(like), m_job)};
        made.isCharacters =
            made.array.dtype == DType::String && !made.array.table() && facts.item_size() == 1;
        if (made.isCharacters)
            made.array.origin.recipe = nullptr;
        // Its stored numbers could pass for its values.
        if (member.object.has_attributes_failure() && !made.array.problem()) {
            made.array.raw = std::make_shared<const Array>(made.array);
            made.array.layout = Unreadable{printableError(member.object.attributes_failure())
                                               .within("the attributes that say how to decode it")};
        }
        return made;
    }

    cf::XarrayArguments xarrayArguments(const std::vector<NetcdfMember>& members) const {
        if (m_files->isSwmr())
            return {};
        bool needsPlugin = false;
        bool needsH5py = false;
        for (const NetcdfMember& member : members) {
            const wire::Dataset& facts = member.object.dataset();
            needsPlugin = needsPlugin || needsHdf5plugin(facts);
            needsH5py =
                needsH5py || needsPlugin || std::ranges::count(facts.filters(), Lzf, &wire::Filter::id) > 0;
        }
        return [path = m_path, needsPlugin, needsH5py](PythonLoader& loader) {
            if (needsPlugin)
                loader.script.import("hdf5plugin");
            return fmt::format(
                R"({}, engine="{}"{})", loader.file().open(loader.script, PythonFile::Need::Path),
                needsH5py ? "h5netcdf" : "netcdf4", path.empty() ? "" : ", group=" + pythonString(path));
        };
    }

    /// Those of the dimensions that the variables use, and that no nearer dimension of the same name hides.
    std::map<std::string, ArrayPtr> outerCoordinatesFor(const std::vector<cf::Variable>& variables) const {
        std::set<std::string> wanted;
        for (const cf::Variable& variable : variables)
            std::ranges::transform(variable.array.axes, std::inserter(wanted, wanted.end()), &Axis::name);
        std::map<std::string, ArrayPtr> found;
        for (const NetcdfScope* scope = &m_scope; scope && !wanted.empty(); scope = scope->outer.get()) {
            for (const auto& [address, dimension] : scope->dimensions) {
                if (wanted.erase(dimension.name) > 0 && scope->coordinates.contains(dimension.name))
                    found[dimension.name] = scope->coordinates.at(dimension.name);
            }
        }
        return found;
    }

    void decode(std::vector<NetcdfMember>& members) {
        cf::Group group{.xarrayArguments = xarrayArguments(members)};
        for (const StoredVariable& variable : m_variables)
            group.variables.push_back(variableOf(members[variable.position], variable));
        group.outerCoordinates = outerCoordinatesFor(group.variables);
        std::vector<Array> arrays = cf::decoded(std::move(group), m_job);
        for (size_t i = 0; i < arrays.size(); ++i) {
            Array& array = arrays[i];
            if (cf::givesCoordinates(array))
                m_scope.coordinates[array.axes[0].name] = array.axes[0].coordinates;
            shareAxesWithColumns(array);
            members[m_variables[i].position].variable = std::make_shared<const Array>(std::move(array));
        }
    }

    FilesPtr m_files;
    std::string m_path;
    NetcdfScope m_scope;
    Job& m_job;
    std::vector<StoredVariable> m_variables;
    std::set<std::string> m_links; ///< Of the members that are listed.
};

} // namespace

bool isNetcdf(const Files& files, const wire::Object& root, Job& job) {
    for (const wire::Fact& attribute : root.attributes()) {
        if (attribute.name() == marks::properties || attribute.name() == marks::classicModel)
            return true;
    }
    const auto reply =
        attempt([&] { return files.ask(requestTo(wire::Request::FIND_NETCDF, root.place()), job); });
    if (!reply && !reply.error().isDamage() && reply.error().kind() != ErrorKind::Unsupported)
        throw reply.error();
    return reply && reply->netcdf();
}

Attributes netcdfAttributesOfGroup(const wire::Object& group) {
    Array holder{.attributes = netcdfAttributesOf(group)};
    foldAttributes(holder,
                   [](std::string_view name) { return name.starts_with('_') && marks::isReserved(name); });
    return holder.attributes;
}

std::shared_ptr<const NetcdfScope> readNetcdfGroup(const FilesPtr& files, const std::string& path,
                                                   std::vector<NetcdfMember>& members,
                                                   std::shared_ptr<const NetcdfScope> outer, Job& job) {
    return NetcdfGroupReader(files, path, std::move(outer), job).read(members);
}

} // namespace tg::hdf5
