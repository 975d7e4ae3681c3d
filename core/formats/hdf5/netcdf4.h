#pragma once

#include "core/formats/hdf5/files.h"

// NetCDF-4 is a way to use HDF5: a dimension is a dimension scale, and a variable is a dataset.
namespace tg::hdf5 {

/// `root` is the description of the file's root group.
bool isNetcdf(const Files& files, const wire::Object& root, Job& job);

/// As NetCDF's libraries show them.
Attributes netcdfAttributesOfGroup(const wire::Object& group);

/// What a group defines for its own variables, and for those of the groups inside it.
struct NetcdfScope {
    struct Dimension {
        std::string name;
        bool isUnlimited = false;
        int64_t length = 0;
    };

    std::shared_ptr<const NetcdfScope> outer;
    /// By the address of their scales.
    std::map<uint64_t, Dimension> dimensions;
    std::map<int64_t, uint64_t> addressesById;
    /// Decoded, by their dimensions' names.
    std::map<std::string, ArrayPtr> coordinates;
};

struct NetcdfMember {
    /// The link's at first, and then the one that NetCDF gives it.
    std::string name;
    wire::Object object;
    /// Null for a group, and for what does not open.
    ArrayPtr variable;
};

/// Decodes the variables among all the members of a group, and removes the members that only define a
/// dimension or a type. `path` is empty for the root.
std::shared_ptr<const NetcdfScope> readNetcdfGroup(const FilesPtr& files, const std::string& path,
                                                   std::vector<NetcdfMember>& members,
                                                   std::shared_ptr<const NetcdfScope> outer, Job& job);

} // namespace tg::hdf5
