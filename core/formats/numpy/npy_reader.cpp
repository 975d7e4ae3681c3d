#include "core/array/time_text.h"
#include "core/formats/collection/collection.h"
#include "core/formats/numpy/item_layout.h"
#include "core/formats/pickle/pickle_file.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/support/lone_array.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QtEndian>

#include <charconv>

namespace tg {
namespace {

using Kind = PythonLiteral::Kind;

Unreadable unsupported(std::string typeName, const std::string& reason) {
    return {Error(ErrorKind::Unsupported, reason), std::move(typeName)};
}

/// NumPy saves the types that it lacks, such as bfloat16, as raw bytes. Taken for numbers, those would
/// mislead.
void awaitDtype(Array& bytes, const std::string& descr) {
    bytes.origin.recipe = nullptr;
    const auto raw = std::make_shared<const Array>(bytes);
    bytes.raw = raw;
    bytes.isUntyped = false;
    bytes.shape.pop_back();
    bytes.layout = Unreadable{
        {ErrorKind::Unsupported,
         fmt::format(
             "the dtype {} does not say what its bytes are; name their type, as with --dtype bfloat16",
             inQuotes(descr))},
        descr};
}

const PythonLiteral& field(const PythonLiteral& header, std::string_view key) {
    if (const PythonLiteral* value = header.find(key))
        return *value;
    fail(ErrorKind::Damaged, "the header is damaged: it has no '{}'", key);
}

Shape parseShape(const PythonLiteral& literal) {
    if (literal.kind != Kind::Sequence)
        fail(ErrorKind::Damaged, "the header is damaged: its shape is not a tuple");
    Shape shape;
    for (const PythonLiteral& length : literal.items) {
        if (length.kind != Kind::Integer)
            fail(ErrorKind::Damaged, "the header is damaged: its shape holds something other than integers");
        shape.push_back(length.integer);
    }
    return shape;
}

/// The values of an array that holds objects are one pickle, which alone says what they are and where they
/// end.
std::optional<int64_t> listObjects(Listing& listing, Array like, const Input& input, int64_t offset,
                                   Job& job) {
    Result<pickle::PickledArray> pickled =
        attempt([&] { return pickle::listPickledArray(input.file, offset, input.depth, job); });
    if (!pickled) {
        like.origin = {};
        like.layout = Unreadable{pickled.error(), "object"};
        listing.arrays.push_back(std::move(like));
        return std::nullopt;
    }
    Listing& found = pickled->listing;
    if (found.arrays.size() == 1 && found.arrays[0].name == unnamedArray) {
        found.arrays[0].header = like.header;
        found.arrays[0].storage = like.storage;
    }
    append(listing,
           like.name == unnamedArray ? std::move(found) : pytorch::named(std::move(found), like.name));
    return pickled->rest;
}

/// Lists the array whose header lies at `start`, and gives where it ends if the file goes on.
std::optional<int64_t> listArray(Listing& listing, Array array, const Input& input, int64_t start, Job& job) {
    const StoredFile& stored = input.file;
    const ByteSource& file = *stored.bytes;
    file.require(start, 12, "the .npy header");
    const Bytes preamble = file.fetch(start, 12, job);
    const int major = preamble.data()[6];
    const std::string version = fmt::format("{}.{}", major, preamble.data()[7]);
    if (major < 1 || major > 3 || preamble.data()[7] != 0)
        fail(ErrorKind::Unsupported, ".npy version {} is not supported, only 1.0 to 3.0", version);
    const int64_t headerOffset = start + (major == 1 ? 10 : 12);
    const int64_t headerBytes = major == 1 ? qFromLittleEndian<quint16>(preamble.data() + 8)
                                           : qFromLittleEndian<quint32>(preamble.data() + 8);
    if (headerBytes > limits::headerBytes)
        fail(ErrorKind::OverLimit, "the header's {} bytes are over the limit of 256 MiB", headerBytes);
    file.require(headerOffset, headerBytes, "the .npy header");
    const Bytes text = file.fetch(headerOffset, headerBytes, job);
    const PythonLiteral header =
        parsePythonLiteral(major < 3 ? QString::fromLatin1(QByteArrayView(text.text())).toStdString()
                                     : std::string(text.text()));

    const PythonLiteral& order = field(header, "fortran_order");
    if (order.kind != Kind::Word || order.text == "None")
        fail(ErrorKind::Damaged, "the header is damaged: its fortran_order is neither True nor False");
    const int64_t dataOffset = headerOffset + headerBytes;
    const PythonLiteral& descr = field(header, "descr");
    array.shape = parseShape(field(header, "shape"));
    array.storage = stored.storage;
    array.header = {{"version", version},
                    {"descr", descr.kind == Kind::Sequence ? "record" : descr.text},
                    {"fortran_order", order.text == "True"},
                    {"data offset", dataOffset}};

    const ItemLayout item = parseItemLayout(descr);
    validateShape(array.shape, item.size);
    if (item.size < 0 && file.peek(dataOffset, 1, job) == "\x80")
        return listObjects(listing, std::move(array), input, dataOffset, job);
    // Where items of an unknown size end is not known.
    PackedValues values{stored.bytes};
    if (item.size >= 0)
        values = locateValues(array, stored.bytes, dataOffset, elementCount(array.shape) * item.size, job);
    const auto stridesOf = order.text == "True" ? columnMajorStrides : rowMajorStrides;
    listColumns(listing, array, item, [&](const Column& column) {
        return column.within({values.file, dataOffset, stridesOf(array.shape, item.size)});
    });
    if (item.records.empty() && listing.arrays.back().isUntyped)
        awaitDtype(listing.arrays.back(), descr.text);
    return values.rest;
}

/// As `listArray`, for the bytes that follow another array.
std::optional<int64_t> listNext(Listing& listing, int64_t number, const Input& input, int64_t start,
                                Job& job) {
    const StoredFile& file = input.file;
    if (file.bytes->peek(start, npyMagic.size(), job) != npyMagic)
        throw unreadRest(*file.bytes, start);
    if (std::ssize(listing.arrays) >= limits::parts)
        fail(ErrorKind::OverLimit, "the file holds more than the limit of {} arrays",
             formatCount(limits::parts));
    // It has no recipe, as numpy.load would give the first array in its place.
    const Array like{.name = fmt::format("{} ({})", unnamedArray, number)};
    return within(fmt::format("the array at offset {}", start),
                  [&] { return listArray(listing, like, input, start, job); });
}

/// numpy.save may be called again and again on one open file.
SourcePtr open(const Input& input, Job& job) {
    Listing listing{.format = "npy"};
    const Array first{.name = std::string(unnamedArray), .origin = {loadWithNumpy}};
    int64_t start = listArray(listing, first, input, 0, job).value_or(0);
    const auto outcome = attempt([&] {
        for (int64_t number = 2; start > 0; ++number) {
            job.checkCancelled();
            start = listNext(listing, number, input, start, job).value_or(0);
        }
    });
    job.checkCancelled();
    if (!outcome)
        listing.problems.push_back(outcome.error());
    return listedSource(std::move(listing));
}

} // namespace

std::variant<NumpyItemType, Unreadable> parseNumpyType(const std::string& descr) {
    std::string_view code = descr;
    const bool isBigEndian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0)
        code.remove_prefix(1);
    if (code.starts_with('O'))
        return unsupported("object", "it holds pickled Python objects, which are never loaded");
    for (int i = 0; i < static_cast<int>(DType::String) && !code.empty(); ++i) {
        if (const auto dtype = static_cast<DType>(i); numpyTypeCode(dtype) == code)
            return NumpyItemType{dtype, dtypeSize(dtype),
                                 isBigEndian ? Encoding::BigEndian : Encoding::LittleEndian};
    }
    uint32_t length = 0;
    if (code.find_first_of("US") == 0 && code.size() > 1) {
        const auto [end, error] = std::from_chars(code.data() + 1, code.data() + code.size(), length);
        if (error == std::errc() && end == code.data() + code.size()) {
            if ((code[0] == 'S' ? 1 : 4) * int64_t{length} > limits::chunkBytes)
                return Unreadable{
                    Error(ErrorKind::OverLimit, "each of its strings is over the limit of 2 GiB"), descr};
            if (code[0] == 'S')
                return NumpyItemType{DType::String, length, Encoding::PaddedBytes};
            return NumpyItemType{DType::String, 4 * int64_t{length},
                                 isBigEndian ? Encoding::Utf32BigEndian : Encoding::Utf32LittleEndian};
        }
    }
    return unsupported(descr, fmt::format("the NumPy dtype {} is not supported", inQuotes(descr)));
}

std::string numpyTypeCode(DType dtype) {
    if (dtypeKind(dtype) == DTypeKind::Time) {
        const std::string_view unit = timeUnitOf(dtype);
        return (dtype < DType::TimeDelta ? "M8" : "m8") + (unit.empty() ? "" : fmt::format("[{}]", unit));
    }
    if (dtype == DType::BFloat16 || dtype > DType::Complex128)
        return {};
    constexpr std::string_view lettersInKindOrder = "biufc";
    return fmt::format("{}{}", lettersInKindOrder[static_cast<size_t>(dtypeKind(dtype))], dtypeSize(dtype));
}

const Format npyFormat{[](const Input& input, Job&) { return input.head.starts_with(npyMagic); }, open};

} // namespace tg
