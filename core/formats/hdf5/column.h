#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// What the fields of one dataset share.
struct Dataset {
    FilesPtr files;
    const File& file;
    wire::ObjectAddress place;
    wire::Dataset facts;
    Shape shape;
    std::string name;
};

/// One field of a dataset, or all of one that is not compound. Its axes are the dataset's and then its own.
struct Column {
    std::shared_ptr<const Dataset> dataset;
    int number = 0;
    DType dtype = DType::UInt8;

    const wire::Field& field() const { return dataset->facts.fields(number); }
    /// Whether an item is one of its values, and nothing else.
    bool fillsItem() const;
    /// Its shape for items of shape `items`.
    Shape shapeFor(Shape items) const;
    /// Its values in items that lie in `source`, `strides` apart.
    Strided layoutIn(ByteSourcePtr source, int64_t offset, Shape strides) const;
    /// The same for items in row-major order, as an array.
    ArrayPtr arrayIn(ByteSourcePtr source, int64_t offset, const Shape& items) const;
    /// From its values alone, packed.
    Block decode(Bytes values, const Shape& items) const;

    /// Cuts the dataset's axes into pieces of this shape, and leaves the field's own whole.
    std::vector<AxisCuts> gridOf(const Shape& piece) const;
    /// For items that were never written.
    Chunk fill(const Shape& items) const;
};

/// The `size` bytes of a dataset whose values lie in plain files beside its own.
ByteSourcePtr externalBytes(const Dataset& dataset, int64_t size, Job& job);

/// Has libhdf5 read the values, piece by piece. That works for any type, filter and layout that it knows,
/// but on one core.
Chunked layoutThroughLibrary(const Column& column);

/// For a ragged field: its lists, in the row-major order of `shape`. Those beyond the dataset's are empty.
Items listsThroughLibrary(const Column& column, const Shape& shape);

/// `stored` at the start of each axis of a larger shape. The rest is NetCDF's fill value for it.
Chunked paddedLayout(const Array& stored, const Shape& shape);

} // namespace tg::hdf5
