#pragma once

#include "core/formats/hdf5/links.h"
#include "core/formats/hdf5/plain_datasets.h"

// MAT 7.3 is a way to use HDF5: attributes give each object's class, and cells are references to objects.
namespace tg::hdf5 {

/// Whether a member of the root only holds what references lead to.
bool isMatlabInternalGroup(std::string_view name);
/// Whether MATLAB or hdf5storage writes an attribute of this name for its own use.
bool isMatlabBookkeeping(std::string_view name);

struct MatlabValue {
    /// Null for a group.
    ArrayPtr array;
    /// Of a group.
    Attributes attributes;
    /// Set for a group whose links are not those that the file stores.
    std::function<std::vector<Link>(Job&)> findLinks;
};

/// Gives the objects of a MAT file the names and values that they have in version 7. Any thread may use it.
class MatlabValues {
public:
    MatlabValues(FilesPtr files, std::shared_ptr<const PlainDatasets> plain)
        : m_files(std::move(files)), m_plain(std::move(plain)) {}

    /// For a dataset or a group. `like` has its name and attributes. A fault gives an Unreadable array.
    MatlabValue valueOf(const wire::Object& object, Array like, bool isBehindReference, Job& job) const;

private:
    /// By file and address, as any number of references may lead to one object.
    template <typename T> using Cache = std::map<std::pair<std::string, uint64_t>, T>;

    template <typename T, typename Find>
    const T& cached(Cache<T>& cache, const wire::ObjectAddress& place, const Find& find) const;
    /// `stored` is the dataset as h5py gives it, or null.
    MatlabValue decode(const wire::Object& object, const ArrayPtr& stored, Array like, Job& job) const;
    MatlabValue structAt(const wire::ObjectAddress& group, const Array& like, Job& job) const;
    std::optional<Array> stringsIn(const wire::Object& cell, Job& job) const;

    FilesPtr m_files;
    std::shared_ptr<const PlainDatasets> m_plain;
    mutable std::mutex m_mutex;
    mutable Cache<std::optional<Chunked>> m_cellsOfStrings;
    mutable Cache<std::optional<Shape>> m_structArrayShapes;
};

} // namespace tg::hdf5
