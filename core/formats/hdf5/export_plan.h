#pragma once

#include "core/formats/hdf5/helper/channel.h"
#include "core/formats/writer.h"

#include <set>

namespace tg::hdf5 {

/// One dataset of a new file.
struct PlannedDataset {
    std::string path; ///< From the root, with its slash.
    /// Null for a dimension without coordinates, whose length is that of the slice.
    ArrayPtr array;
    Slice slice;
    wire::NewDataset::Role role = wire::NewDataset::VALUES;
    /// It is written as NetCDF has it, and not as h5py does.
    bool isVariable = false;
    /// For each axis, the number of the dataset that is its dimension.
    std::vector<int> dimensions;
    /// The datasets beside it that hold its coordinate along each axis that the slice has dropped.
    std::vector<std::string> scalarCoordinates;
};

struct ExportPlan {
    /// The request's items in their order, and then the dimensions and coordinates that they need.
    std::vector<PlannedDataset> datasets;
    /// Of the datasets that have values.
    std::set<std::string> paths;
    /// Some array has named axes.
    bool isNetcdf = false;
};

/// The arrays of one group share the dimensions that have the same name and coordinates. It reads those.
ExportPlan planExport(const ExportRequest& request, Job& job);

/// As CF spells the unit of a datetime64 or a timedelta64. Empty for other dtypes, and if it has none.
std::string_view cfUnitOf(DType dtype);

/// Those that still hold for the values as they are written.
void addExportedAttributes(const PlannedDataset& planned, const ExportPlan& plan, wire::NewDataset& out);

} // namespace tg::hdf5
