#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// The attributes by which the CF conventions change a variable's numbers.
inline constexpr std::array packingAttributes{"scale_factor", "add_offset", "_FillValue", "missing_value",
                                              "_Unsigned"};
/// The header field that names those of them that a plain dataset has. They are not applied, as other
/// conventions give them other meanings.
inline constexpr std::string_view unappliedField = "not applied";

/// Makes the arrays of a file that is not NetCDF: h5py's values, with a unit, and with names and coordinates
/// from dimension labels and scales. Any thread may use it.
class PlainDatasets {
public:
    explicit PlainDatasets(FilesPtr files) : m_files(std::move(files)) {}

    /// As arrayOfDataset.
    ArrayPtr arrayOf(const wire::Object& object, Array like, Job& job) const;

private:
    ArrayPtr scaleAt(const std::string& file, const wire::Scale& scale, Job& job) const;
    Axis axisOf(const wire::Object& object, int axis, std::vector<std::string>& notes, Job& job) const;

    FilesPtr m_files;
    mutable std::mutex m_mutex;
    /// By file and address. They have no axes of their own.
    mutable std::map<std::pair<std::string, uint64_t>, ArrayPtr> m_scales;
};

} // namespace tg::hdf5
