#include "core/formats/pickle/values/sparse_matrices.h"

#include "core/formats/scipy/layouts.h"
#include "core/text/text.h"

namespace tg::pickle {
namespace {

Array memberArray(const Value& value, std::string name, NumpyValues& numpy) {
    if (!isNumpyArray(value))
        fail(ErrorKind::Damaged, "it is damaged: it has no array {}", inQuotes(name));
    Array array = numpy.arrayOf(value);
    if (const Error* problem = array.problem())
        throw problem->within(inQuotes(name));
    array.name = std::move(name);
    return array;
}

void describeSparse(Array& array, std::string_view format, const Value& state, NumpyValues& numpy, Job& job) {
    const auto member = [&](const char* name) { return memberArray(state.member(name), name, numpy); };
    const Shape shape =
        state.member(state.member("_shape").isSequence() ? "_shape" : "shape").asShape("shape");
    validateShape(shape, 16);
    array.shape = shape;
    if (format == "lil" || format == "dok")
        fail(ErrorKind::Unsupported, "SciPy's {} format is not supported; convert it with tocsr()", format);
    const Array data = member("data");
    if (data.dtype == DType::String || dtypeKind(data.dtype) == DTypeKind::Time)
        fail(ErrorKind::Damaged, "it is damaged: 'data' holds {}, not numbers", data.typeName());
    array.dtype = data.dtype;
    if (format == "dia") {
        array.layout = scipy::diagonalLayout(shape, data, member("offsets"), job);
    } else if (format == "coo") {
        std::vector<Array> coordinates;
        const Value& all = state.member("coords");
        for (size_t axis = 0; axis < shape.size(); ++axis)
            coordinates.push_back(all.isSequence() ? memberArray(all.at(axis), "coords", numpy)
                                                   : member(axis == 0 ? "row" : "col"));
        if (Array* only =
                coordinates.size() == 1 ? coordinates.data() : nullptr) { // It takes one as stacked.
            only->shape.insert(only->shape.begin(), 1);
            Shape& strides = std::get<Strided>(only->layout).strides;
            strides.insert(strides.begin(), 0);
        }
        array.layout = scipy::coordinateLayout(shape, data, coordinates);
    } else if (data.shape.size() != (format == "bsr" ? 3 : 1)) {
        fail(ErrorKind::Damaged, "it is damaged: {} does not allow 'data' of shape {}", format,
             formatShape(data.shape));
    } else {
        const Array indices = member("indices");
        array.layout = scipy::compressedLayout(
            shape, format == "csc" ? scipy::Compressed::Columns : scipy::Compressed::Rows, data, indices,
            member("indptr"));
    }
}

/// "csr" for scipy.sparse._csr.csr_matrix. Otherwise empty.
std::string_view sparseFormatOf(const Value& value) {
    if (!value.called().starts_with("scipy.sparse."))
        return {};
    for (const std::string_view format : {"csr", "csc", "bsr", "coo", "dia", "lil", "dok"}) {
        if (const std::string_view name = value.className();
            name.starts_with(format) && (name.substr(3) == "_matrix" || name.substr(3) == "_array"))
            return format;
    }
    return {};
}

} // namespace

bool isSparseMatrix(const Value& value) {
    return !sparseFormatOf(value).empty();
}

Array sparseMatrixOf(const Value& value, NumpyValues& numpy, Job& job) {
    const std::string_view format = sparseFormatOf(value);
    Array array{.header = {{"sparse format", format}}};
    if (const auto outcome =
            attempt([&] { describeSparse(array, format, value.at(Value::State), numpy, job); });
        !outcome)
        array.layout = Unreadable{outcome.error(), "unknown"};
    return array;
}

} // namespace tg::pickle
