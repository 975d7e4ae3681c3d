#include "core/formats/netcdf/conventions.h"

#include "core/engine/computed_layout.h"
#include "core/formats/netcdf/decoding.h"
#include "core/formats/support/python_loader.h"
#include "core/work/job.h"

#include <QStringList>

#include <algorithm>
#include <set>

namespace tg::cf {
namespace {

using Names = std::set<std::string, std::less<>>;

std::string labelOf(const Array& array) {
    return array.name.substr(array.name.rfind('/') + 1);
}

/// It is copied to every axis that the variable labels, so a text too long to be a unit is none.
std::string unitOf(const Array& array) {
    constexpr size_t longest = 256;
    std::string units = textOf(array.attributes, "units");
    return units.size() <= longest ? units : "";
}

void moveToBookkeeping(Array& array, const Names& names) {
    if (std::ranges::none_of(array.attributes,
                             [&](const Attribute& one) { return names.contains(one.name); }))
        return;
    for (const Attribute& attribute : std::exchange(array.attributes, {}))
        (names.contains(attribute.name) ? array.bookkeeping : array.attributes).push_back(attribute);
}

/// What the variables of a group say of one another.
struct Relations {
    explicit Relations(const std::vector<Variable>& variables) {
        for (const auto& [array, isCharacters] : variables) {
            unjoined.insert(labelOf(array));
            for (const Axis& axis : array.axes) {
                if (!isCharacters || axis.name != array.axes.back().name)
                    unjoined.insert(axis.name);
            }
            for (const char* role : {"bounds", "climatology", "coordinates", "grid_mapping"}) {
                for (const QString& name :
                     QString::fromStdString(textOf(array.attributes, role)).split(u' ', Qt::SkipEmptyParts))
                    auxiliaries.insert(name.toStdString());
            }
            if (const std::string units = unitOf(array); countsFromDate(units))
                timesOfBounds[textOf(array.attributes, "bounds")] = {units,
                                                                     textOf(array.attributes, "calendar")};
        }
    }

    /// The dimensions that mean more than the place in a string.
    Names unjoined;
    Names auxiliaries;
    /// The units and calendar that a variable of bounds takes from its coordinates, unless it has its own.
    std::map<std::string, std::pair<std::string, std::string>> timesOfBounds;
};

/// The steps by which one variable is decoded, and the attributes that they use up.
class Decoder {
public:
    Decoder(const Variable& variable, const Relations& relations, Job& job)
        : m_stored(variable.array), m_values(variable.array), m_job(job) {
        m_stored.unit = unitOf(m_stored);
        m_calendar = textOf(m_stored.attributes, "calendar");
        if (const auto times = relations.timesOfBounds.find(labelOf(m_stored));
            times != relations.timesOfBounds.end()) {
            m_stored.unit = m_stored.unit.empty() ? times->second.first : m_stored.unit;
            m_calendar = m_calendar.empty() ? times->second.second : m_calendar;
        }
        m_values.unit = m_stored.unit;
        if (!m_stored.isRegular() || m_stored.problem() || m_stored.isUntyped)
            return;
        const DTypeKind kind = dtypeKind(m_stored.dtype);
        if (variable.isCharacters)
            decodeCharacters(relations);
        else if (kind != DTypeKind::String && kind != DTypeKind::Bool && kind != DTypeKind::Time)
            decodeNumbers();
    }

    Array result() {
        if (m_isChanged) {
            m_values.raw = std::make_shared<const Array>(std::move(m_stored));
            m_values.origin.recipe = nullptr;
        }
        moveToBookkeeping(m_values, m_applied);
        return std::move(m_values);
    }

private:
    void become(Array next) {
        m_values = std::move(next);
        m_isChanged = true;
    }

    void relabel(DType dtype, const std::function<Block(Block)>& change) {
        become(converted(std::make_shared<const Array>(m_values), dtype, change));
    }

    void decodeCharacters(const Relations& relations) {
        if (m_values.axes.empty() || relations.unjoined.contains(m_values.axes.back().name))
            return;
        become(asUtf8(joinedCharacters(m_values), textOf(m_values.attributes, "_Encoding")));
        m_applied = {"_Encoding", "_FillValue"};
    }

    void decodeNumbers() {
        Packing packing = packingOf(m_values);
        m_applied = {"_FillValue", "missing_value", "_Unsigned", "scale_factor", "add_offset"};
        if (packing.dtype != m_values.dtype) {
            relabel(packing.dtype, [dtype = packing.dtype](Block block) {
                block.dtype = dtype;
                return block;
            });
        }
        // The unit is that of the scaled values.
        if (packing.isScaled() || packing.isScaleUnusable)
            m_stored.unit.clear();
        if (packing.isScaleUnusable)
            m_values.unit.clear();
        if (packing.isScaled()) {
            become(unpacked(m_values, packing));
            packing.fills.clear();
        }
        if (dtypeKind(m_values.dtype) == DTypeKind::Complex || decodeTimes(packing.fills))
            return;
        if (!packing.fills.empty())
            become(unpacked(m_values, packing));
        else if (dtypeSize(m_values.dtype) == 1 && textOf(m_values.attributes, "dtype") == "bool")
            decodeBools();
    }

    bool decodeTimes(const Fills& fills) {
        std::optional<Array> times = asDurations(m_values, fills, m_values.unit);
        if (!times && countsFromDate(m_values.unit)) {
            Result<Array> dates = asDates(m_values, fills, m_values.unit, m_calendar, m_job);
            if (dates)
                times = std::move(*dates);
            else
                m_values.notes.push_back(dates.error().message() + ", so its times stay numbers");
        }
        if (!times)
            return false;
        become(std::move(*times));
        m_values.unit.clear();
        m_applied.insert({"units", "calendar", "dtype"});
        return true;
    }

    void decodeBools() {
        relabel(DType::Bool, [](const Block& bytes) {
            Block bools = Block::allocate(DType::Bool, bytes.shape);
            std::ranges::transform(bytes.values<uint8_t>(), bools.writable<uint8_t>().begin(),
                                   [](uint8_t byte) { return byte != 0; });
            return bools;
        });
        m_applied.insert("dtype");
    }

    Array m_stored;
    Array m_values;
    Job& m_job;
    std::string m_calendar;
    Names m_applied;
    bool m_isChanged = false;
};

void addCoordinates(Array& array, const std::map<std::string, ArrayPtr>& all) {
    for (size_t i = 0; i < array.axes.size(); ++i) {
        Axis& axis = array.axes[i];
        const auto found = all.find(axis.name);
        if (found == all.end())
            continue;
        const ArrayPtr& coordinates = found->second;
        if (coordinates->shape[0] == array.shape[i])
            axis = {.name = axis.name,
                    .unit = coordinates->unit,
                    .coordinates = coordinates,
                    .rising = risingOf(*coordinates)};
        else
            array.notes.push_back(fmt::format("its axis {} has length {}, but {}, so it shows indices",
                                              inQuotes(axis.name), array.shape[i],
                                              formatCount(coordinates->shape[0], "coordinate")));
    }
}

/// Times are decoded only where they are wanted, since one that xarray cannot decode fails the whole file.
PythonRecipe xarrayRecipe(const XarrayArguments& arguments, const Array& array) {
    return [arguments, label = labelOf(array),
            isTime = dtypeKind(array.dtype) == DTypeKind::Time](PythonLoader& loader) {
        const std::string opening = arguments(loader);
        if (opening.empty())
            return false;
        loader.script.import("xarray as xr");
        loader.script.add(
            fmt::format("dataset = xr.open_dataset({}{})", opening, isTime ? "" : ", decode_times=False"));
        return loader.finish(fmt::format("dataset[{}].variable", pythonString(label)), {}, ".values");
    };
}

} // namespace

Axis::Rising risingOf(const Array& coordinates) {
    if (coordinates.dtype == DType::String)
        return Axis::Rising::AsStored;
    const QString positive = QString::fromStdString(textOf(coordinates.attributes, "positive")).toLower();
    static const Names pressures{"Pa",      "hPa", "kPa",  "bar",      "dbar",
                                 "decibar", "mb",  "mbar", "millibar", "millibars"};
    const bool isDown = positive == u"down" || (positive.isEmpty() && pressures.contains(coordinates.unit));
    return isDown ? Axis::Rising::Downward : Axis::Rising::Upward;
}

bool givesCoordinates(const Array& array) {
    return array.axes.size() == 1 && array.axes[0].name == labelOf(array) && array.isRegular() &&
           !array.problem();
}

std::vector<Array> decoded(Group group, Job& job) {
    const Relations relations(group.variables);
    std::vector<Array> arrays;
    std::map<std::string, ArrayPtr> coordinates = std::move(group.outerCoordinates);
    // A dimension of another length is the group's own.
    for (const Variable& variable : group.variables) {
        for (size_t i = 0; i < variable.array.axes.size(); ++i) {
            const auto outer = coordinates.find(variable.array.axes[i].name);
            if (outer != coordinates.end() && outer->second->shape[0] != variable.array.shape[i])
                coordinates.erase(outer);
        }
    }
    for (const Variable& variable : group.variables) {
        job.checkCancelled();
        const Result<Array> outcome = attempt([&] { return Decoder(variable, relations, job).result(); });
        Array& array = arrays.emplace_back(outcome ? *outcome : variable.array);
        if (!outcome) {
            array.layout = Unreadable{outcome.error()};
            array.raw = std::make_shared<const Array>(variable.array);
        }
        array.isAuxiliary = givesCoordinates(array) || relations.auxiliaries.contains(labelOf(array));
        if (givesCoordinates(array))
            coordinates[labelOf(array)] = std::make_shared<const Array>(array);
    }
    for (Array& array : arrays) {
        addCoordinates(array, coordinates);
        if (!array.raw)
            continue;
        Array stored = *array.raw;
        addCoordinates(stored, coordinates);
        array.raw = std::make_shared<const Array>(std::move(stored));
    }
    // Where we have had to note something, xarray may refuse the file.
    const bool isPlain = std::ranges::all_of(arrays, [](const Array& array) { return array.notes.empty(); });
    for (Array& array : arrays) {
        const bool isTime = dtypeKind(array.dtype) == DTypeKind::Time;
        const bool isAlike =
            isTime ? isPlain && dtypeName(array.dtype) != "datetime64[us]" : array.notes.empty();
        if (array.raw && array.raw->origin.recipe && isAlike && array.dtype != DType::String &&
            group.xarrayArguments)
            array.origin.recipe = xarrayRecipe(group.xarrayArguments, array);
    }
    return arrays;
}

} // namespace tg::cf
