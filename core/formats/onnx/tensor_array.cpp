#include "core/formats/onnx/tensor_array.h"

#include "core/formats/onnx/decoding.h"
#include "core/text/text.h"

namespace tg::onnx {
namespace {

/// Values that were copied while listing are still covered by their file's checksum.
void verifyWith(const ByteSourcePtr& file, Array& array) {
    if (elementCount(array.shape) == 0)
        return;
    const auto values = std::make_shared<const Array>(
        Array{.dtype = array.dtype, .shape = array.shape, .layout = std::move(array.layout)});
    array.layout =
        Chunked{rowMajorGrid(array.shape, INT64_MAX), [file, values](const Index&, Job& job) -> Chunk {
                    file->verifyPart(job);
                    return values;
                }};
}

void describeStrings(Array& array, const TensorProto& tensor, const ByteSourcePtr& file) {
    if (const int64_t count = elementCount(array.shape); std::ssize(tensor.strings) != count)
        fail(ErrorKind::Damaged, "it stores {}, but its shape needs {}",
             formatCount(std::ssize(tensor.strings), "string"), count);
    const std::vector<std::string_view> strings(tensor.strings.begin(), tensor.strings.end());
    array.layout = arrayOf({}, Block::ofStrings(array.shape, strings))->layout;
    array.isBinary = !std::ranges::all_of(strings, isUtf8);
    verifyWith(file, array);
}

void requireBytes(int64_t stored, int64_t needed) {
    if (stored != needed)
        fail(ErrorKind::Damaged, "it stores {}, but its type and shape need {}", formatCount(stored, "byte"),
             needed);
}

void describeNumbers(Array& array, const TensorProto& tensor, const DataType& type, const StoredFile& file,
                     const ExternalData& external) {
    const int64_t count = elementCount(array.shape);
    const int64_t itemSize = dtypeSize(type.dtype);
    int packedBits = type.packedBits;
    const int64_t bytes = packedBits > 0 ? divideUp(checkedMultiply(count, packedBits), 8) : count * itemSize;
    const Numbers none{.copied = ""};
    const auto typed = tensor.numbers.find(type.field);
    const Numbers& numbers = typed != tensor.numbers.end() ? typed->second : none;
    const bool isTyped = !tensor.isExternal && !tensor.raw;

    ByteSourcePtr source = file.bytes;
    int64_t offset = 0;
    int64_t stored = bytes;
    if (tensor.isExternal) {
        const ExternalData::Range range = external.rangeOf(tensor, bytes);
        source = range.file.stored.bytes;
        offset = range.offset;
        array.storage.codec = range.file.stored.storage.codec;
        array.header.emplace_back("data file", range.file.location);
    } else if (isTyped && numbers.copied) {
        source = memorySource(Bytes::from(*numbers.copied));
        stored = numbers.size();
    } else {
        const Field& field = isTyped ? numbers.run : *tensor.raw;
        offset = field.begin;
        stored = field.size();
    }
    if (!isTyped || !numbers.copied)
        array.header.emplace_back("data offset", offset);

    if (isTyped && type.field != TypedField::Floats && type.field != TypedField::Doubles) {
        // A varint holds a byte of 2-bit or 4-bit values, and otherwise one value.
        const int bits = packedBits == 6 ? std::exchange(packedBits, 0) : static_cast<int>(itemSize) * 8;
        const int64_t varints = packedBits > 0 ? bytes : count;
        if (stored < varints || divideUp(stored, 10) > varints)
            fail(ErrorKind::Damaged, "it stores {}, which cannot be the {} that its shape needs",
                 formatCount(stored, "byte"), formatCount(varints, "number"));
        source = decodedVarints(rangeOf(source, std::exchange(offset, 0), stored), varints, bits);
        array.header.emplace_back("encoding", "varints");
        array.storage.storedBytes = stored;
    } else {
        requireBytes(stored, bytes);
        if (packedBits > 0)
            source = rangeOf(source, std::exchange(offset, 0), stored);
    }
    if (packedBits > 0) {
        source = unpackedBits(source, count, packedBits, type.dtype == DType::Int8);
        array.storage.storedType = type.storedType;
        array.storage.storedBytes = stored;
    }
    array.layout = Strided{source, offset, rowMajorStrides(array.shape, itemSize), itemSize};
    if (isTyped && numbers.copied)
        verifyWith(file.bytes, array);
}

void describeSparse(Array& array, const TensorProto& tensor, const StoredFile& file,
                    const ExternalData& external) {
    const auto part = [&](const TensorProto* proto, std::string_view name) {
        if (!proto)
            fail(ErrorKind::Damaged, "it is sparse, and has no {}", name);
        Array values = arrayOfTensor(*proto, file, external);
        if (const Error* problem = values.problem())
            throw problem->within(fmt::format("its {}", name));
        values.name = name;
        return values;
    };
    Array values = part(tensor.sparseValues.get(), "values");
    // One without entries needs no indices.
    const TensorProto noIndices{.dims = {0}, .type = int64Id};
    const bool isEmpty = values.shape == Shape{0};
    Array indices = part(isEmpty ? &noIndices : tensor.sparseIndices.get(), "indices");
    array.layout = sparseEntries(array.shape, std::move(values), std::move(indices));
}

void describe(Array& array, const TensorProto& tensor, const DataType* type, const StoredFile& file,
              const ExternalData& external) {
    if (tensor.damage)
        throw Error(*tensor.damage);
    validateShape(tensor.dims, type ? dtypeSize(type->dtype) : 1);
    array.shape = tensor.dims;
    if (!type && tensor.type == 0)
        fail(ErrorKind::Damaged, "it has no data type");
    if (!type)
        fail(ErrorKind::Unsupported, "the ONNX data type {} is unknown, and not supported", tensor.type);
    if (tensor.isSegment)
        fail(ErrorKind::Unsupported, "it is one segment of a tensor, which is not supported");
    if (tensor.isSparse)
        describeSparse(array, tensor, file, external);
    else if (type->dtype == DType::String)
        describeStrings(array, tensor, file.bytes);
    else
        describeNumbers(array, tensor, *type, file, external);
}

} // namespace

Array arrayOfTensor(const TensorProto& tensor, const StoredFile& file, const ExternalData& external) {
    Array array{.storage = {file.storage.codec}, .attributes = tensor.attributes};
    const DataType* type = dataType(tensor.type);
    if (type) {
        array.dtype = type->dtype;
        array.header.emplace_back("data type", type->name);
    }
    if (const auto outcome = attempt([&] { describe(array, tensor, type, file, external); }); !outcome)
        array.layout = Unreadable{outcome.error(), std::string(type ? type->storedType : "unknown")};
    return array;
}

} // namespace tg::onnx
