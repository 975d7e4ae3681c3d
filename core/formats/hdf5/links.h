#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// What leads from a group to one of its children.
struct Link {
    std::string name;
    int64_t address = 0; ///< Of its object, if it is a hard link or a reference.
    /// The file has no link of this name, but a reference, as for one of MATLAB's cells.
    bool isReference = false;
    /// If set, it leads to no object but to these, as one element of a MATLAB struct array does.
    std::shared_ptr<const std::vector<Link>> fields;
};

std::vector<Link> storedLinks(const Files& files, const wire::ObjectAddress& group, Job& job);

/// One for each link. An object that crashes libhdf5 spoils only itself. For references, `group` may be any
/// object of their file.
std::vector<wire::Object> describeLinks(const Files& files, const wire::ObjectAddress& group,
                                        std::span<const Link> links, Job& job);
wire::Object describeLink(const Files& files, const wire::ObjectAddress& group, const Link& link, Job& job);

} // namespace tg::hdf5
