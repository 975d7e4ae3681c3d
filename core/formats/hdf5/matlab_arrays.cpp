#include "core/formats/hdf5/matlab_arrays.h"

#include "core/engine/computed_layout.h"
#include "core/engine/region.h"
#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"
#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/links.h"
#include "core/formats/matlab/characters.h"
#include "core/formats/matlab/classes.h"
#include "core/formats/matlab/sparse_matrix.h"
#include "core/formats/support/python_loader.h"

namespace tg::hdf5 {
namespace {

Block blockInMatlabOrder(const Block& stored) {
    const Shape shape = matlabShapeOf(stored.shape);
    if (stored.dtype == DType::String) {
        std::vector<std::string> strings;
        for (int64_t i = 0; i < stored.count(); ++i)
            strings.emplace_back(stored.stringAt(i));
        return matlab::cellOfStrings(shape, strings);
    }
    if (std::ranges::count(shape, 1) + 1 >= std::ssize(shape))
        return {stored.dtype, shape, stored.data};
    const int64_t size = dtypeSize(stored.dtype);
    const Shape from = rowMajorStrides(stored.shape, size);
    const Shape to = rowMajorStrides(shape, size);
    std::vector<CopyAxis> loops;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        loops.push_back({shape[axis], from[shape.size() - 1 - axis], to[axis]});
    Block block = Block::allocate(stored.dtype, shape);
    copyStrided(stored.data.data(), block.data.writable().data(), std::move(loops), size);
    return block;
}

Chunked chunksInMatlabOrder(const Chunked& stored) {
    Chunked layout{.grid = {stored.grid.rbegin(), stored.grid.rend()},
                   .remote = stored.remote,
                   .conversion = stored.conversion};
    while (layout.grid.size() < 2)
        layout.grid.push_back(AxisCuts::every(1, 1));
    layout.chunkAt = [chunkAt = stored.chunkAt, rank = std::ssize(stored.grid)](const Index& position,
                                                                                Job& job) -> Chunk {
        Chunk chunk = chunkAt(Index(position.rend() - rank, position.rend()), job);
        if (const auto* nested = std::get_if<ArrayPtr>(&chunk))
            return std::make_shared<const Array>(inMatlabOrder(**nested));
        if (auto* encoded = std::get_if<EncodedChunk>(&chunk))
            encoded->decode = [decode = std::move(encoded->decode)](Job& decoder) {
                return blockInMatlabOrder(decode(decoder));
            };
        return chunk;
    };
    return layout;
}

void requireNumbers(const Array& stored) {
    if (stored.problem())
        throw *stored.problem();
    if (!stored.isRegular() || stored.isUntyped || stored.dtype >= DType::DateTime ||
        stored.dtype == DType::String)
        fail(ErrorKind::Damaged, "it is damaged: it holds {}, where its MATLAB class needs numbers",
             stored.typeName());
}

bool holdsComplex(const Array& array) {
    return array.dtype == DType::Complex64 || array.dtype == DType::Complex128;
}

void requireRealNumbers(const Array& stored) {
    requireNumbers(stored);
    if (holdsComplex(stored))
        fail(ErrorKind::Damaged, "it is damaged: it holds complex numbers, where real ones belong");
}

/// HDF5 has complex integers only as records.
Array joinedParts(const Array& records, const ArrayPtr& real, const ArrayPtr& imaginary) {
    requireRealNumbers(*real);
    requireRealNumbers(*imaginary);
    if (real->shape != imaginary->shape)
        fail(ErrorKind::Damaged, "it is damaged: its real and imaginary parts differ in shape");
    const auto join = [real, imaginary](const Box& box, Job& job) {
        Block joined = Block::allocate(DType::Complex128, shapeOf(box));
        for (int part = 0; const ArrayPtr& values : {real, imaginary}) {
            const Block doubles = matlab::castNumbers(readBox(*values, box, job), DType::Float64);
            copyStrided(doubles.data.data(), joined.data.writable().data() + sizeof(double) * part++,
                        {{doubles.count(), sizeof(double), 2 * sizeof(double)}}, sizeof(double));
        }
        return joined;
    };
    const auto* chunked = std::get_if<Chunked>(&real->layout);
    const Box all = wholeBox(real->shape);
    Chunked layout = computedLayout(chunked ? chunked->grid : rowMajorGrid(real->shape, 64 * KiB),
                                    {{{real, all}, {imaginary, all}}, 32, join});
    layout.remote = isRemote(*real);
    return {.name = records.name, .dtype = DType::Complex128, .shape = real->shape, .layout = layout};
}

/// In the stored order.
Array numbersOfClass(const Array& stored, DType real) {
    if (const Table* parts = stored.table(); parts && parts->columns.size() == 2 &&
                                             parts->columns[0].name == "real" &&
                                             parts->columns[1].name == "imag")
        return joinedParts(stored, parts->columns[0].values, parts->columns[1].values);
    requireNumbers(stored);
    return holdsComplex(stored) ? stored : matlab::withDtype(stored, real);
}

} // namespace

MatlabMarks::MatlabMarks(const Attributes& attributes)
    : className(stringAttribute(attributes, "MATLAB_class")),
      isEmpty(attributes.find("MATLAB_empty").value_or(0).integer() != 0),
      isObject(attributes.find("MATLAB_object_decode").has_value()) {
    if (const auto rows = attributes.find("MATLAB_sparse"))
        sparseRows = rows->integer().value_or(-1);
    if (className == "canonical empty") // What the unset cells of a file share.
        className = "double";
}

Shape matlabShapeOf(Shape stored) {
    std::ranges::reverse(stored);
    stored.resize(std::max<size_t>(2, stored.size()), 1);
    return stored;
}

Array inMatlabOrder(Array stored) {
    stored.shape = matlabShapeOf(stored.shape);
    if (auto* strided = std::get_if<Strided>(&stored.layout)) {
        std::ranges::reverse(strided->strides);
        strided->strides.resize(stored.shape.size(), 0);
    } else if (const auto* chunked = std::get_if<Chunked>(&stored.layout)) {
        stored.layout = chunksInMatlabOrder(*chunked);
    }
    return stored;
}

Shape shapeOfEmpty(const Array& stored, Job& job) {
    requireRealNumbers(stored);
    constexpr int64_t mostAxes = 32;
    if (const int64_t count = elementCount(stored.shape); count < 1 || count > mostAxes)
        fail(ErrorKind::Damaged, "it is damaged: it is marked as empty, but holds no shape");
    const Block lengths =
        matlab::castNumbers(readUnverified(stored, wholeBox(stored.shape), job), DType::Int64);
    Shape shape(lengths.values<int64_t>().begin(), lengths.values<int64_t>().end());
    shape.resize(std::max<size_t>(2, shape.size()), 1);
    validateShape(shape, 16);
    return shape;
}

Array emptyMatrix(DType dtype, const Shape& shape) {
    if (elementCount(shape) != 0)
        fail(ErrorKind::Damaged, "it is damaged: it is marked as empty, but has the shape {}",
             formatShape(shape));
    return *arrayOf({}, dtype == DType::String ? Block::ofStrings(shape, std::vector<std::string_view>())
                                               : Block::allocate(dtype, shape));
}

Array matlabNumbers(const Array& stored, DType real) {
    return inMatlabOrder(numbersOfClass(stored, real));
}

Array matlabCharacters(const Array& stored) {
    requireRealNumbers(stored);
    return inMatlabOrder(stored);
}

Array matlabSparse(const FilesPtr& files, const wire::Object& group, const MatlabMarks& marks, Job& job) {
    const std::optional<DType> real = matlab::dtypeOfClass(marks.className);
    if (!real)
        fail(ErrorKind::Damaged, "it is damaged: a sparse matrix cannot be of class {}",
             inQuotes(marks.className));
    const std::vector<Link> links{{"data"}, {"ir"}, {"jc"}};
    const std::vector<wire::Object> members = describeLinks(*files, group.place(), links, job);
    const auto member = [&](size_t number) {
        const wire::Object& object = members.at(number);
        if (object.missing()) // A matrix of zeros has only "jc".
            return emptyMatrix(DType::UInt8, {0});
        if (object.has_failure())
            throw printableError(object.failure());
        if (object.dataset().shape_size() != 1)
            fail(ErrorKind::Damaged, "it is damaged: its {} is no vector", inQuotes(links[number].name));
        return *arrayOfDataset(files, object, {.name = links[number].name}, job);
    };
    const Array values = numbersOfClass(member(0), *real);
    const Array rows = member(1);
    const Array starts = member(2);
    requireRealNumbers(rows);
    requireRealNumbers(starts);
    const Shape shape{marks.sparseRows.value_or(-1), starts.shape[0] - 1};
    if (std::ranges::min(shape) < 0)
        fail(ErrorKind::Damaged, "it is damaged: a sparse matrix lacks its number of rows or its columns");
    validateShape(shape, 16);
    Sparse layout = matlab::sparseMatrix(shape, values, rows, starts);
    const int64_t room = std::exchange(layout.storedCount, matlab::countEntries(starts, job));
    if (layout.storedCount > room)
        fail(ErrorKind::Damaged, "it is damaged: it states {} entries, but holds {}", layout.storedCount,
             room);
    return {.dtype = values.dtype,
            .shape = shape,
            .layout = std::move(layout),
            .storage = {values.storage.codec}};
}

PythonRecipe transposingRecipe() {
    return [](PythonLoader& loader) {
        // It reads the whole dataset.
        if (loader.array.byteSize() > 2 * GiB)
            return false;
        loader.script.import("h5py");
        loader.script.add(fmt::format(R"(dataset = h5py.File({}, "r")[{}])",
                                      loader.file().open(loader.script, PythonFile::Need::Seeking),
                                      loader.quotedKey()));
        return loader.finish(
            fmt::format(R"(dataset[()].T.astype("{}", copy=False))", dtypeName(loader.array.dtype)));
    };
}

} // namespace tg::hdf5
