#pragma once

#include "core/formats/hdf5/matlab_values.h"
#include "core/formats/hdf5/netcdf4.h"
#include "core/formats/hdf5/plain_datasets.h"

#include <unordered_map>

namespace tg::hdf5 {

/// What one path leads to. A group learns of its children only when asked: of all at once in NetCDF, where
/// they depend on each other. Any thread may use it.
class Node {
public:
    static std::unique_ptr<Node> root(const FilesPtr& files, bool isMatlab, Job& job);

    /// In natural order. There are none in a group that contains itself.
    const std::vector<Link>& links(Job& job) const;
    /// One for each link, in one request.
    std::vector<const Node*> children(std::span<const Link> links, Job& job) const;
    /// Null if there is none. Only in a MATLAB cell or struct array does it need the list of links.
    const Node* child(const std::string& link, Job& job) const;

    std::string name;
    std::string label;
    /// A dataset, the table of a compound one, or the reason why the object cannot be read. Null for a group.
    ArrayPtr array;
    Attributes attributes;
    /// Attributes with more numbers than their text shows, each called "NAME@ATTRIBUTE". Damaged ones may
    /// have had as many.
    std::vector<ArrayPtr> longAttributes;
    /// Its file and address, which tell when two paths lead to one object.
    std::pair<const File*, uint64_t> identity;
    /// A soft or external link to something that the file which was opened also has a hard link to.
    bool isAlias = false;

private:
    /// For a dataset that has no `array` yet, it makes one.
    void become(const wire::Object& object, Job& job);
    std::unique_ptr<Node> newChild(const Link& link, const wire::Object& object, Job& job,
                                   ArrayPtr variable = nullptr) const;
    std::vector<Link> findLinks(Job& job) const;
    void readNetcdfMembers(Job& job) const;
    const Node* known(const std::string& link) const;
    const Node* adopt(const Link& link, const wire::Object& object, Job& job) const;

    FilesPtr m_files;
    /// Null in a NetCDF file.
    std::shared_ptr<const PlainDatasets> m_plain;
    /// Null unless it is a MATLAB file.
    std::shared_ptr<const MatlabValues> m_matlab;
    /// Set if its links are not those of a group in the file.
    std::function<std::vector<Link>(Job&)> m_findLinks;
    bool m_isBehindReference = false;
    const Node* m_parent = nullptr;
    wire::ObjectAddress m_place;
    bool m_isGroup = true;
    bool m_isLoop = false;
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<Link>> m_links;
    /// Set, in a NetCDF file, once the group has its children.
    mutable std::shared_ptr<const NetcdfScope> m_scope;
    mutable std::unordered_map<std::string, std::unique_ptr<Node>> m_children;
};

} // namespace tg::hdf5
