#include "core/formats/vineyard/tensor.h"

#include "core/formats/vineyard/item_type.h"
#include "core/text/text.h"

namespace tg::vineyard {
namespace {

Unreadable unsupported(const std::string& typeName, const std::string& reason) {
    constexpr std::string_view prefix = "vineyard::";
    return {Error(ErrorKind::Unsupported, reason),
            typeName.substr(typeName.starts_with(prefix) ? prefix.size() : 0)};
}

BlobClaim claimOf(const Json& owner, std::string_view key, std::optional<int64_t> bytes, bool mayBeLarger) {
    const Json blob = owner.at(key);
    if (blob.textAt("typename") != "vineyard::Blob")
        fail(ErrorKind::Damaged, "the metadata is damaged: its '{}' is not a blob", key);
    BlobClaim claim{idIn(blob.at("id")), idIn(blob.at("instance_id")), bytes, mayBeLarger};
    if (claim.id == emptyBlob)
        claim.requireSize(0);
    if (claim.id == emptyBlob || claim.instance == UINT64_MAX) // On no instance in particular.
        claim.instance = idIn(owner.at("instance_id"));
    return claim;
}

void addStrings(Tensor& tensor, const Json& array) {
    const int64_t count = elementCount(tensor.shape);
    if (const int64_t length = array.at("length_").size(); length != count)
        fail(ErrorKind::Damaged,
             "the metadata disagrees with its strings: the shape {} needs {}, but there are {}",
             formatShape(tensor.shape), count, length);
    const ArrowStrings strings{array.at("offset_").size(), array.at("null_count_").integer()};
    const int64_t end = checkedAdd(strings.first, count);
    const int64_t offsetBytes = count > 0 ? checkedMultiply(checkedAdd(end, 1), sizeof(int64_t)) : 0;
    tensor.blobs = {claimOf(array, "buffer_offsets_", offsetBytes, true),
                    claimOf(array, "buffer_data_", std::nullopt, true)};
    if (strings.missing != 0 && idIn(array.at("null_bitmap_").at("id")) != emptyBlob)
        tensor.blobs.push_back(claimOf(array, "null_bitmap_", divideUp(end, 8), true));
    tensor.strings = strings;
    tensor.bytes = std::max(offsetBytes, array.find("nbytes") ? array.at("nbytes").size() : 0);
}

} // namespace

std::variant<Tensor, Unreadable> Tensor::parse(const Json& object) {
    const std::string typeName = typeNameOf(object);
    if (typeName.find("Pickle") != std::string::npos)
        return unsupported(typeName, "it holds pickled Python objects, which are never loaded");
    if (!typeName.starts_with("vineyard::Tensor<") &&
        (typeName != "vineyard::Tensor" || !object.find("buffer_")))
        return unsupported(typeName, fmt::format("it is a {}, not a tensor", printable(typeName)));
    const auto type = itemTypeOf(object);
    if (const auto* unreadable = std::get_if<Unreadable>(&type))
        return *unreadable;

    // The items are row-major whatever "order_" says: that only asks Python for a copy in another order.
    Tensor tensor{idIn(object.at("id")), std::get<NumpyItemType>(type),
                  integersAt(object, object.at("shape_").key()), integersAt(object, "partition_index_")};
    validateShape(tensor.shape, tensor.item.size);
    const std::string buffer = typeNameOf(object.at("buffer_"));
    if (tensor.item.dtype == DType::String && tensor.item.encoding == Encoding::LittleEndian) {
        if (!buffer.starts_with("vineyard::BaseBinaryArray<arrow::Large"))
            return unsupported("string", fmt::format("strings in a {} are not supported", printable(buffer)));
        addStrings(tensor, object.at("buffer_"));
    } else {
        tensor.bytes = elementCount(tensor.shape) * tensor.item.size;
        // Python stores the first rows of a tensor that is in the store as a view of the same blob.
        const bool mayBeView = object.textAt("nbytes") == std::to_string(tensor.bytes);
        tensor.blobs = {claimOf(object, "buffer_", tensor.bytes, mayBeView)};
    }
    return tensor;
}

Array Tensor::over(const std::vector<ByteSourcePtr>& sources, const CacheOwner& cacheOwner) const {
    Array array{.name = idText(id), .dtype = item.dtype, .shape = shape};
    if (strings)
        array.layout = stringRuns(*this, sources, cacheOwner);
    else
        array.layout =
            Strided{sources.front(), 0, rowMajorStrides(shape, item.size), item.size, item.encoding};
    return array;
}

} // namespace tg::vineyard
