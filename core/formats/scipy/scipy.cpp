#include "core/formats/scipy/scipy.h"

#include "core/engine/slicer.h"
#include "core/formats/collection/collection.h"
#include "core/formats/scipy/entries.h"
#include "core/formats/scipy/layouts.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

using namespace scipy;

constexpr std::string_view sparseName = "matrix";

class Members {
public:
    explicit Members(const std::vector<Array>& arrays) : m_arrays(arrays) {}

    bool has(std::string_view name) const { return find(name) != m_arrays.end(); }
    const Array& operator[](std::string_view name) const {
        const auto member = find(name);
        if (member == m_arrays.end())
            fail(ErrorKind::Damaged, "it is damaged: it has no member '{}'", name);
        if (const Error* problem = member->problem())
            throw problem->within(member->place());
        return *member;
    }

private:
    std::vector<Array>::const_iterator find(std::string_view name) const {
        return std::ranges::find(m_arrays, name, &Array::name);
    }

    const std::vector<Array>& m_arrays;
};

/// Empty if the members only happen to have SciPy's names.
std::string sparseFormat(const Members& members, Job& job) {
    const Array& member = members["format"];
    if (!member.shape.empty() || member.dtype != DType::String || member.byteSize() > KiB)
        return {};
    const std::string text = readBox(member, {}, job).textAt(0);
    return text == "csr" || text == "csc" || text == "bsr" || text == "coo" || text == "dia" ? text : "";
}

Sparse layoutOf(const std::string& format, const Shape& shape, const Members& members, Job& job) {
    const Array& data = members["data"];
    if (data.dtype == DType::String || dtypeKind(data.dtype) == DTypeKind::Time)
        fail(ErrorKind::Damaged, "it is damaged: 'data' holds {}, not numbers", data.typeName());
    if (format == "dia")
        return diagonalLayout(shape, data, members["offsets"], job);
    // Not a ?: of two lists: if an item throws, g++ 12 destroys the others after their scope has ended.
    if (format == "coo" && members.has("coords"))
        return coordinateLayout(shape, data, {members["coords"]});
    if (format == "coo")
        return coordinateLayout(shape, data, {members["row"], members["col"]});
    if (data.shape.size() != (format == "bsr" ? 3 : 1))
        fail(ErrorKind::Damaged, "it is damaged: {} does not allow 'data' of shape {}", format,
             formatShape(data.shape));
    return compressedLayout(shape, format == "csc" ? Compressed::Columns : Compressed::Rows, data,
                            members["indices"], members["indptr"]);
}

Array sparseArray(const std::string& format, const Members& members, Job& job) {
    Array array{
        .name = std::string(sparseName), .header = {{"sparse format", format}}, .origin = {loadWithScipy}};
    const auto outcome = attempt([&] {
        const Array& lengths = members["shape"];
        const int64_t rank = elementCount(lengths.shape);
        requireShape(lengths, {rank});
        if (rank > limits::rank)
            fail(ErrorKind::OverLimit, "rank {} is over the limit of {}", rank, limits::rank);
        const Shape shape = readIntegers(lengths, wholeBox(lengths.shape), job);
        validateShape(shape, dtypeSize(members["data"].dtype));
        array.shape = shape;
        array.dtype = members["data"].dtype;
        array.storage.codec = members["data"].storage.codec;
        array.layout = layoutOf(format, shape, members, job);
    });
    job.checkCancelled();
    if (!outcome)
        array.layout = Unreadable{outcome.error(), array.shape.empty() ? "unknown" : ""};
    return array;
}

SourcePtr open(const Input& input, Job& job) {
    Listing listing = listCollection(input, job);
    const Members members(listing.arrays);
    const Result<std::string> format = attempt([&] { return sparseFormat(members, job); });
    job.checkCancelled();
    // Of two arrays with one name the later is renamed, and that must not be a member.
    if (format && !format->empty())
        listing.arrays.insert(members.has(sparseName) ? listing.arrays.end() : listing.arrays.begin(),
                              sparseArray(*format, members, job));
    return listedSource(std::move(listing));
}

bool recognises(const Input& input, Job& job) {
    if (input.file.bytes || input.store->kind() != StoreKind::Zip)
        return false;
    const std::vector<std::string> names = input.store->namesIn("", job);
    const auto has = [&](std::string_view name) { return std::ranges::count(names, name) > 0; };
    return has("format.npy") && has("shape.npy") && has("data.npy");
}

} // namespace

const Format scipyFormat{recognises, open};

} // namespace tg
