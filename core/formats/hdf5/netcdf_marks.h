#pragma once

#include <algorithm>
#include <array>
#include <string_view>

// The names and values by which HDF5 marks dimension scales, and NetCDF-4 its dimensions.
namespace tg::hdf5::marks {

inline constexpr const char* objectClass = "CLASS";
inline constexpr const char* scaleName = "NAME";
/// For each axis, references to its scales.
inline constexpr const char* dimensionList = "DIMENSION_LIST";
/// The datasets and axes to which a scale is attached.
inline constexpr const char* referenceList = "REFERENCE_LIST";
inline constexpr const char* dimensionLabels = "DIMENSION_LABELS";
inline constexpr const char* dimensionId = "_Netcdf4Dimid";
/// The ids of a variable's dimensions. A scale can have no scales attached, and so needs these.
inline constexpr const char* dimensionIds = "_Netcdf4Coordinates";
inline constexpr const char* properties = "_NCProperties";
inline constexpr const char* classicModel = "_nc3_strict";

/// The class of a scale.
inline constexpr std::string_view scaleClass = "DIMENSION_SCALE";
/// How the name of a scale begins if it has no values.
inline constexpr std::string_view withoutVariable = "This is a netCDF dimension but not a netCDF variable.";
/// Begins the link to a variable that has the name of a dimension, but does not give its coordinates.
inline constexpr std::string_view nonCoordinatePrefix = "_nc4_non_coord_";

/// Whether it is one of the attributes above.
inline bool isReserved(std::string_view attribute) {
    return std::ranges::count(std::array{objectClass, scaleName, dimensionList, referenceList,
                                         dimensionLabels, dimensionId, dimensionIds, properties,
                                         classicModel},
                              attribute) > 0;
}

} // namespace tg::hdf5::marks
