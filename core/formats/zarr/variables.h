#pragma once

#include "core/formats/netcdf/conventions.h"
#include "core/formats/zarr/node.h"
#include "core/source/listed_source.h"

namespace tg::zarr {

/// Version 3 names them itself. For version 2, xarray does so in an attribute.
std::vector<Axis> namedAxesOf(const Node& node, size_t rank);

/// Gathers the arrays that xarray takes for variables, and decodes them group by group.
class Variables {
public:
    /// For the node that has just been listed.
    void addLast(const Node& node, const Listing& listing);
    void decode(Listing& listing, Job& job);

private:
    struct Members {
        cf::Group group;
        std::vector<size_t> positions;
    };

    /// By folder, and so each after those around it.
    std::map<std::string, Members> m_groups;
};

} // namespace tg::zarr
