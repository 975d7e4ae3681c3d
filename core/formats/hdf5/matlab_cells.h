#pragma once

#include "core/formats/hdf5/links.h"

// The cells and struct arrays of MAT 7.3, whose elements are references.
namespace tg::hdf5 {

/// Whether it is a dataset of references, and of nothing else.
bool holdsReferences(const wire::Object& object);

std::vector<Link> linksOfCell(const Files& files, const wire::Object& cell, Job& job);
/// The strings of a cell array, in MATLAB's shape. Nothing if any cell holds something else, or is damaged.
std::optional<Chunked> stringsOfCell(const FilesPtr& files, const wire::Object& cell, Job& job);

/// Nothing for a single struct, whose members are its fields' values. Each member of a struct array has a
/// reference for each element.
std::optional<Shape> shapeOfStructArray(const Files& files, const wire::ObjectAddress& group, Job& job);
/// One for each element, and one for each member that is no field.
std::vector<Link> linksOfStructArray(const Files& files, const wire::ObjectAddress& group, const Shape& shape,
                                     Job& job);

} // namespace tg::hdf5
