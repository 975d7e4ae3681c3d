#include "core/engine/computed_layout.h"
#include "core/formats/matlab/characters.h"
#include "core/formats/matlab/classes.h"
#include "core/formats/matlab/matlab.h"
#include "core/formats/matlab/stored_numbers.h"
#include "core/formats/scipy/layouts.h"
#include "core/formats/support/window_reader.h"
#include "core/source/listed_source.h"

#include <set>

// Each variable is five integers, a name and a matrix. Nothing comes before the first.
namespace tg::matlab {
namespace {

constexpr int64_t mat4HeaderBytes = 20;
constexpr int64_t longestMat4Name = 256;

struct Mat4Variable {
    enum Kind { Numbers, Text, Entries };

    std::string name;
    Kind kind = Numbers;
    Shape shape;
    bool isComplex = false;
    /// Its offset counts from the header.
    StoredNumbers numbers;

    int64_t partBytes() const { return checkedMultiply(elementCount(shape), dtypeSize(numbers.dtype)); }
};

/// Nothing unless `head` begins with a plausible header and name.
std::optional<Mat4Variable> parseMat4Header(std::string_view head) {
    using enum DType;
    constexpr std::array types{Float64, Float32, Int32, Int16, UInt16, UInt8};
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        if (std::ssize(head) < mat4HeaderBytes)
            break;
        const auto field = [&](size_t number) -> int64_t {
            return numberAt<int32_t>(head, 4 * number, order);
        };
        // Its decimal digits give the machine, a zero, the type and the kind.
        const int64_t code = field(0) - (order == std::endian::big ? 1000 : 0);
        const int64_t nameBytes = field(4);
        if (code < 0 || code / 10 >= std::ssize(types) || code % 10 > 2 || field(1) < 0 || field(2) < 0 ||
            (field(3) != 0 && field(3) != 1) || nameBytes < 2 || nameBytes > longestMat4Name)
            continue;
        const std::string_view padded = head.substr(mat4HeaderBytes, nameBytes);
        const std::string_view name = padded.substr(0, padded.find('\0'));
        if (std::ssize(padded) < nameBytes || padded.back() != '\0' || name.empty() ||
            !std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; }))
            continue;
        const auto kind = static_cast<Mat4Variable::Kind>(code % 10);
        return Mat4Variable{std::string(name),
                            kind,
                            {field(1), field(2)},
                            field(3) == 1 && kind != Mat4Variable::Entries,
                            {nullptr, mat4HeaderBytes + nameBytes, types[code / 10], order}};
    }
    return std::nullopt;
}

/// The columns hold rows and columns from 1 on, values, and maybe imaginary parts. The last row is the shape.
Array mat4Sparse(const Mat4Variable& variable, Job& job) {
    const int64_t count = variable.shape[0] - 1;
    if (count < 0 || (variable.shape[1] != 3 && variable.shape[1] != 4))
        fail(ErrorKind::Damaged, "it is damaged: a sparse matrix cannot be stored as {}",
             formatShape(variable.shape));
    const auto column = [&](int64_t number) {
        StoredNumbers numbers = variable.numbers;
        numbers.offset += number * (count + 1) * dtypeSize(numbers.dtype);
        return numbers;
    };
    const auto fromZero = [](const Block& stored) {
        const Block narrow = castNumbers(stored, DType::Int32);
        Block indices = Block::allocate(DType::Int64, stored.shape);
        std::ranges::transform(narrow.values<int32_t>(), indices.writable<int64_t>().begin(),
                               [](int64_t index) { return index - 1; });
        return indices;
    };
    Shape shape;
    std::vector<Array> coordinates;
    for (const int64_t axis : {0, 1}) {
        shape.push_back(fromZero(readNumbers(column(axis), count, 1, job)).values<int64_t>()[0] + 1);
        coordinates.push_back(converted(std::make_shared<const Array>(realMatrix(column(axis), {count})),
                                        DType::Int64, fromZero));
        coordinates.back().name = axis == 0 ? "row" : "column";
    }
    validateShape(shape, 16);
    const Array values = variable.shape[1] == 3 ? withDtype(realMatrix(column(2), {count}), DType::Float64)
                                                : complexMatrix(
                                                      column(2), [part = column(3)](Job&) { return part; },
                                                      {count}, DType::Complex128);
    return {
        .dtype = values.dtype, .shape = shape, .layout = scipy::coordinateLayout(shape, values, coordinates)};
}

Array mat4Array(const Mat4Variable& variable, Job& job) {
    validateShape(variable.shape, 16);
    if (variable.kind == Mat4Variable::Entries)
        return mat4Sparse(variable, job);
    if (variable.kind == Mat4Variable::Text)
        return charRows(realMatrix(variable.numbers, variable.shape));
    if (!variable.isComplex)
        return withDtype(realMatrix(variable.numbers, variable.shape), DType::Float64);
    StoredNumbers imaginary = variable.numbers;
    imaginary.offset += variable.partBytes();
    return complexMatrix(
        variable.numbers, [imaginary](Job&) { return imaginary; }, variable.shape, DType::Complex128);
}

SourcePtr openMat4(const Input& input, Job& job) {
    WindowReader reader(input.file.bytes, job);
    Listing listing{"matlab", {}, {{"MAT version", 4}}};
    std::set<std::string> names;
    for (int64_t at = 0; !reader.peek(at, 1).empty();) {
        const std::string_view head = reader.peek(at, mat4HeaderBytes + longestMat4Name);
        std::optional<Mat4Variable> variable = parseMat4Header(head);
        if (!variable) {
            listing.problems.push_back(noVariableAt(at, std::ssize(head) < mat4HeaderBytes + 64));
            break;
        }
        if (std::ssize(listing.arrays) == mostArrays)
            failTooManyArrays();
        variable->numbers.source = input.file.bytes;
        variable->numbers.offset += at;
        const Result<Done> whole = attempt([&] {
            at = checkedAdd(variable->numbers.offset,
                            checkedMultiply(variable->partBytes(), variable->isComplex ? 2 : 1));
            reader.source()->require(variable->numbers.offset, at - variable->numbers.offset, "the matrix");
            reader.read(at - 1, 1, "the matrix");
        });
        Result<Array> array = whole ? attempt([&] { return mat4Array(*variable, job); }) : whole.error();
        Array& listed = listing.arrays.emplace_back(
            array ? std::move(*array) : Array{.layout = Unreadable{array.error(), "unknown"}});
        listed.name = variable->name;
        listed.storage = input.file.storage;
        listed.header = {{"class", variable->kind == Mat4Variable::Text ? "char" : "double"}};
        if (names.insert(listed.name).second && array && variable->kind != Mat4Variable::Text)
            listed.origin = loadmatOrigin(listed.name);
        if (!whole)
            break;
    }
    return listedSource(std::move(listing));
}

} // namespace
} // namespace tg::matlab

const tg::Format tg::mat4Format{
    [](const Input& input, Job&) { return matlab::parseMat4Header(input.head).has_value(); },
    matlab::openMat4};
