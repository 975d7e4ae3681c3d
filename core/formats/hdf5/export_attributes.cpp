#include "core/array/block_builder.h"
#include "core/array/convert.h"
#include "core/array/time_text.h"
#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/export_plan.h"
#include "core/formats/hdf5/netcdf_marks.h"
#include "core/formats/hdf5/plain_datasets.h"
#include "core/text/text.h"

#include <QStringList>

namespace tg::hdf5 {
namespace {

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

bool countsFromEpoch(std::string_view units) {
    return units.find(" since ") != units.npos;
}

/// Nothing for a list, for nothing, and for an integer that int64 cannot hold.
std::optional<DType> dtypeOfScalar(const AttributeValue& value) {
    const Json* json = value.json();
    if (value.string())
        return DType::String;
    if (json ? json->kind() == Json::Kind::Bool : value == true || value == false)
        return DType::Bool;
    if (value.integer())
        return DType::Int64;
    const std::optional<double> real = value.real();
    return real && (json ? json->kind() == Json::Kind::Real : value == *real) ? std::optional(DType::Float64)
                                                                              : std::nullopt;
}

/// What is neither a scalar nor a list of like scalars becomes its text.
Block blockOfAttribute(const AttributeValue& value) {
    if (value.block())
        return *value.block();
    const bool isList = value.json() && value.json()->isArray();
    std::vector<AttributeValue> scalars(isList ? 0 : 1, value);
    for (const Json item : isList ? value.json()->items() : Json().items())
        scalars.emplace_back(item);
    std::set<std::optional<DType>> dtypes;
    std::ranges::transform(scalars, std::inserter(dtypes, dtypes.end()), dtypeOfScalar);
    if (dtypes.contains(DType::Float64))
        dtypes.erase(DType::Int64);
    const std::optional<DType> dtype = dtypes.size() == 1 ? *dtypes.begin() : std::nullopt;
    if (!dtype)
        return Block::ofStrings({}, std::array<std::string_view, 1>{value.displayText()});
    BlockBuilder builder(*dtype);
    for (const AttributeValue& one : scalars) {
        if (dtype == DType::String)
            builder.addString(one.string().value_or(""));
        else if (dtype == DType::Bool)
            builder.addNumber<uint8_t>(one == true || (one.json() && one.json()->text() == "true") ? 1 : 0);
        else if (dtype == DType::Int64)
            builder.addNumber(one.integer().value_or(0));
        else
            builder.addNumber(one.real().value_or(0));
    }
    Block block = builder.finish();
    if (!isList)
        block.shape = {};
    return block;
}

/// NetCDF has only lists of real numbers or of strings, and its libraries refuse a file with anything else.
Block storableBlock(const AttributeValue& value, bool isNetcdf) {
    Block block = blockOfAttribute(value);
    const DTypeKind kind = dtypeKind(block.dtype);
    if (isNetcdf && (kind == DTypeKind::Complex || kind == DTypeKind::Time))
        return blockOfAttribute(value.displayText());
    if (kind == DTypeKind::Float && dtypeSize(block.dtype) < (isNetcdf ? 4 : 2))
        block = widened(block, DType::Float32);
    if (isNetcdf && kind == DTypeKind::Bool)
        block.dtype = DType::Int8;
    if (block.shape.size() > (isNetcdf ? 1 : 32))
        block.shape = {block.count()};
    return block;
}

/// A zero byte would end it.
std::string storableText(std::string_view text) {
    return isUtf8(text) && text.find('\0') == text.npos ? std::string(text) : printable(text);
}

void addAttribute(const std::string& name, const Block& block, wire::NewDataset& out) {
    wire::Fact& fact = *out.add_attributes();
    fact.set_name(name);
    wire::Values& values = *fact.mutable_values();
    values.set_dtype(std::string(dtypeName(block.dtype)));
    values.set_item_size(dtypeSize(block.dtype));
    values.mutable_shape()->Add(block.shape.begin(), block.shape.end());
    if (block.dtype != DType::String)
        values.set_numbers(std::string(block.data.text()));
    for (int64_t i = 0; block.dtype == DType::String && i < block.count(); ++i)
        values.add_strings(storableText(block.stringAt(i)));
}

class AttributeChooser {
public:
    AttributeChooser(const PlannedDataset& planned, const ExportPlan& plan)
        : m_planned(planned), m_plan(plan), m_array(*planned.array),
          m_isCounted(planned.isVariable && !cfUnitOf(m_array.dtype).empty()) {}

    /// Of two with one name, the first counts.
    Attributes chosen() const {
        Attributes all = aboutType();
        for (const Attribute& attribute : m_array.attributes) {
            if (holds(attribute))
                all.emplace_back(newName(attribute.name), newValue(attribute));
        }
        all.append(aboutUnit());
        if (const std::string names = coordinateNames(); !names.empty())
            all.emplace_back("coordinates", names);
        return all;
    }

private:
    /// What makes xarray give the array its dtype again.
    Attributes aboutType() const {
        const std::string_view unit = cfUnitOf(m_array.dtype);
        if (m_isCounted && m_array.dtype < DType::TimeDelta)
            return {{"units", fmt::format("{} since 1970-01-01", unit)}, {"calendar", "proleptic_gregorian"}};
        if (m_isCounted)
            return {{"units", unit}, {"dtype", dtypeName(m_array.dtype)}};
        return m_planned.isVariable && m_array.dtype == DType::Bool ? Attributes{{"dtype", "bool"}}
                                                                    : Attributes{};
    }

    /// For a unit that is not among the attributes. A count from a date means nothing without its calendar,
    /// which bounds have from their axis.
    Attributes aboutUnit() const {
        if (m_array.unit.empty() || m_array.attributes.find("units"))
            return {};
        if (!countsFromEpoch(m_array.unit))
            return {{"units", m_array.unit}};
        for (const Axis& axis : m_array.axes) {
            if (axis.coordinates && axis.unit == m_array.unit)
                return {{"units", m_array.unit},
                        {"calendar", axis.coordinates->attributes.find("calendar").value_or("standard")}};
        }
        return {};
    }

    bool isApplied(const char* name) const { return m_array.bookkeeping.find(name).has_value(); }
    bool isUnpacked() const { return isApplied("scale_factor") || isApplied("add_offset"); }
    bool followsCf() const { return m_planned.isVariable || m_array.raw; }

    bool isBeside(const QString& name) const {
        return m_plan.paths.contains(m_planned.path.substr(0, m_planned.path.rfind('/') + 1) +
                                     name.toStdString());
    }

    /// An extended grid mapping has a colon after some.
    static QStringList namesIn(std::string_view text) {
        return QString::fromUtf8(text).replace(u':', u' ').split(u' ', Qt::SkipEmptyParts);
    }

    std::string coordinateNames() const {
        QStringList names = namesIn(followsCf() ? stringAttribute(m_array.attributes, "coordinates") : "");
        names.removeIf([&](const QString& name) { return !isBeside(name); });
        std::ranges::transform(m_planned.scalarCoordinates, std::back_inserter(names),
                               QString::fromStdString);
        names.removeDuplicates();
        return names.join(u' ').toStdString();
    }

    /// CF wants it in the stored numbers, but some files give it as floats, in the unpacked ones.
    bool isInStoredNumbers(const AttributeValue& limit) const {
        const auto isFloat = [](DType dtype) { return dtypeKind(dtype) == DTypeKind::Float; };
        if (isUnpacked())
            return !m_array.raw || isFloat(m_array.raw->dtype) || !isFloat(blockOfAttribute(limit).dtype);
        return isApplied("_Unsigned");
    }

    bool holds(const Attribute& attribute) const {
        const std::string& name = attribute.name;
        const std::optional<std::string_view> text = attribute.value.string();
        if (marks::isReserved(name))
            return !m_plan.isNetcdf && isOneOf(name, {marks::objectClass, marks::scaleName}) &&
                   text != marks::scaleClass;
        if (isOneOf(name, {"valid_range", "valid_min", "valid_max"}))
            return !isApplied("units") && !isInStoredNumbers(attribute.value);
        if (name == "actual_range")
            return !isApplied("units");
        if (name == "units") // A scale that is not a number has left the values without one.
            return !isUnpacked() || !m_array.unit.empty();
        if (isOneOf(name, {"_Encoding", "_FillValue", "missing_value"}) && m_array.dtype == DType::String)
            return !m_plan.isNetcdf;
        if (!followsCf() || !text)
            return true;
        if (isOneOf(name, {"bounds", "climatology", "grid_mapping", "ancillary_variables"}))
            return std::ranges::all_of(namesIn(*text), [&](const QString& each) { return isBeside(each); });
        return name != "coordinates";
    }

    /// In a NetCDF file, these would change the values of an array whose own file does not follow CF.
    std::string newName(const std::string& name) const {
        const bool isForeign = !m_planned.isVariable || m_array.header.find(unappliedField);
        const bool isPacking = std::ranges::count(packingAttributes, name) > 0;
        return m_plan.isNetcdf && isForeign && isPacking ? "unapplied_" + name : name;
    }

    /// A number from JSON has no dtype, and as a float64 it would equal no float32.
    AttributeValue newValue(const Attribute& attribute) const {
        if (attribute.value.block() || m_array.dtype != DType::Float32 ||
            !isOneOf(attribute.name, {"_FillValue", "missing_value"}))
            return attribute.value;
        const Block given = blockOfAttribute(attribute.value);
        if (given.dtype != DType::Float64)
            return attribute.value;
        Block narrow = Block::allocate(DType::Float32, given.shape);
        std::ranges::transform(given.values<double>(), narrow.writable<float>().begin(),
                               [](double number) { return static_cast<float>(number); });
        return narrow;
    }

    const PlannedDataset& m_planned;
    const ExportPlan& m_plan;
    const Array& m_array;
    bool m_isCounted; ///< Its times are written as numbers.
};

} // namespace

std::string_view cfUnitOf(DType dtype) {
    static const std::map<std::string_view, std::string_view> names{
        {"D", "days"},          {"h", "hours"},         {"m", "minutes"},     {"s", "seconds"},
        {"ms", "milliseconds"}, {"us", "microseconds"}, {"ns", "nanoseconds"}};
    const auto found = dtypeKind(dtype) == DTypeKind::Time ? names.find(timeUnitOf(dtype)) : names.end();
    return found != names.end() ? found->second : "";
}

void addExportedAttributes(const PlannedDataset& planned, const ExportPlan& plan, wire::NewDataset& out) {
    // HDF5 counts attributes, and the bytes of a name, in 16 bits.
    constexpr size_t mostAttributes = 65'000;
    constexpr size_t longestName = 65'000;
    std::set<std::string> names;
    for (const Attribute& attribute : AttributeChooser(planned, plan).chosen()) {
        const std::string name = attribute.name.empty() ? "_" : storableText(attribute.name);
        if (names.size() >= mostAttributes || name.size() > longestName)
            fail(ErrorKind::OverLimit, "HDF5's limit is {} attributes, with names of {} bytes",
                 formatCount(mostAttributes), formatCount(longestName));
        if (names.insert(name).second)
            addAttribute(name, storableBlock(attribute.value, plan.isNetcdf), out);
    }
}

} // namespace tg::hdf5
