#include "core/engine/slicer.h"
#include "core/formats/matlab/characters.h"
#include "core/formats/matlab/classes.h"
#include "core/formats/matlab/mat5_elements.h"
#include "core/formats/matlab/sparse_matrix.h"

#include <QStringDecoder>

namespace tg::matlab {
namespace {

Array asClassOf(const Matrix& matrix, const StoredNumbers& real,
                std::function<StoredNumbers(Job&)> findImaginary, const Shape& shape) {
    const DType dtype = dtypeOfClass(matrix.className).value();
    if (matrix.isComplex)
        return complexMatrix(real, std::move(findImaginary), shape, complexDtypeOf(dtype));
    Array stored = realMatrix(real, shape);
    if (dtype == DType::Bool && stored.dtype == DType::UInt8)
        stored.dtype = dtype;
    return withDtype(std::move(stored), dtype);
}

Array numbersOf(const Matrix& matrix, WindowReader& reader) {
    ElementRange rest = matrix.rest;
    const int64_t count = elementCount(matrix.shape);
    if (count == 0)
        return asClassOf(matrix, {rest.source, 0, DType::UInt8}, nullptr, matrix.shape);
    const StoredNumbers real = rest.numbersIn(rest.next(reader), count);
    const auto findImaginary = [rest, count](Job& job) {
        WindowReader late(rest.source, job);
        return rest.numbersIn(ElementRange(rest).next(late), count);
    };
    return asClassOf(matrix, real, findImaginary, matrix.shape);
}

/// `matrix.rest` begins after `rows`.
Sparse sparseEntriesOf(const Matrix& matrix, const Element& rows, WindowReader& reader) {
    ElementRange rest = matrix.rest;
    const Array starts =
        realMatrix(rest.numbersIn(rest.next(reader), matrix.shape[1] + 1), {matrix.shape[1] + 1});
    const int64_t count = countEntries(starts, reader.job());
    const auto entriesIn = [=, isLogical = matrix.className == "logical"](Element element, bool areValues) {
        // MATLAB writes a byte for each logical entry, and yet calls them doubles.
        if (isLogical && areValues && element.bytes / dtypeSize(rest.numbersIn(element).dtype) < count)
            element.type = miUint8;
        StoredNumbers numbers = rest.numbersIn(element);
        if (element.bytes / dtypeSize(numbers.dtype) < count)
            fail(ErrorKind::Damaged, "it is damaged: {} bytes cannot hold its {} sparse entries",
                 element.bytes, count);
        return numbers;
    };
    const StoredNumbers real = entriesIn(rest.next(reader), true);
    const auto findImaginary = [=](Job& job) {
        WindowReader late(rest.source, job);
        return entriesIn(ElementRange(rest).next(late), true);
    };
    return sparseMatrix(matrix.shape, asClassOf(matrix, real, findImaginary, {count}),
                        realMatrix(entriesIn(rows, false), {count}), starts);
}

Array sparseOf(Matrix matrix, WindowReader& reader) {
    if (matrix.shape.size() != 2)
        fail(ErrorKind::Damaged, "it is damaged: a sparse matrix cannot have the shape {}",
             formatShape(matrix.shape));
    const DType real = dtypeOfClass(matrix.className).value();
    Array array{.dtype = matrix.isComplex ? complexDtypeOf(real) : real, .shape = matrix.shape};
    const Element rows = matrix.rest.next(reader);
    if (rows.bytes <= 256 * KiB || !matrix.rest.source->hints().sequential) {
        array.layout = sparseEntriesOf(matrix, rows, reader);
        return array;
    }
    const auto entries = remembered<Sparse>([matrix, rows](Job& job) {
        WindowReader late(matrix.rest.source, job);
        return sparseEntriesOf(matrix, rows, late);
    });
    // The exact count lies after the row indices, of which a writer may have stored a few too many.
    array.layout = Sparse{rows.bytes / dtypeSize(matrix.rest.numbersIn(rows).dtype),
                          [entries](const Box& box, Job& job, const auto& visit) {
                              entries(job).forEachPart(box, job, visit);
                          }};
    return array;
}

/// The `count` characters that UTF-8 spells. MATLAB counts UTF-16 units, and SciPy code points.
Block charactersOfUtf8(std::string_view bytes, int64_t count) {
    const QString text =
        QStringDecoder(QStringDecoder::Utf8, QStringDecoder::Flag::ConvertInitialBom)(QByteArrayView(bytes));
    const QList<uint> codes =
        text.size() == count ? QList<uint>(text.utf16(), text.utf16() + count) : text.toUcs4();
    if (codes.size() != count)
        fail(ErrorKind::Damaged, "it is damaged: it has {} for a shape of {}",
             formatCount(codes.size(), "character"), count);
    Block block = Block::allocate(DType::UInt32, {count});
    std::ranges::copy(codes, block.writable<uint32_t>().begin());
    return block;
}

/// An array that is decoded whole, as its values vary in length.
Array decodedWhole(DType dtype, const Shape& shape, const ByteSourcePtr& source, int64_t workingBytes,
                   const std::function<Block(WindowReader&)>& decode) {
    const EncodedChunk chunk{workingBytes, [source, decode](Job& job) {
                                 WindowReader reader(source, job);
                                 Block values = decode(reader);
                                 source->verify(job);
                                 return values;
                             }};
    return {.dtype = dtype,
            .shape = shape,
            .layout =
                Chunked{rowMajorGrid(shape, INT64_MAX),
                        [chunk](const Index&, Job&) -> Chunk { return chunk; }, source->hints().remote}};
}

/// Characters that are stored in UTF-8, in MATLAB's shape.
Array utf8Matrix(const Matrix& matrix, const Element& text) {
    return decodedWhole(DType::UInt32, matrix.shape, matrix.rest.source, 8 * text.bytes,
                        [text, shape = matrix.shape](WindowReader& reader) {
                            const Block flat = charactersOfUtf8(
                                reader.read(text.offset, text.bytes, "the text"), elementCount(shape));
                            const Array columns = realMatrix(
                                {memorySource(flat.data), 0, DType::UInt32, std::endian::native}, shape);
                            return readUnverified(columns, wholeBox(shape), reader.job());
                        });
}

/// A char array's units, which some writers store in a signed type.
StoredNumbers unitsIn(const ElementRange& range, const Element& text, int64_t count) {
    StoredNumbers units = range.numbersIn(text, count);
    if (units.dtype == DType::Int8)
        units.dtype = DType::UInt8;
    return units;
}

Array charactersOf(const Matrix& matrix, WindowReader& reader) {
    ElementRange rest = matrix.rest;
    const int64_t count = elementCount(matrix.shape);
    if (count == 0)
        return charRows(realMatrix({rest.source, 0, DType::UInt8}, matrix.shape));
    const Element text = rest.next(reader);
    // Some writers store nothing for a row of blanks.
    if (text.bytes == 0 && count <= 64 * KiB)
        return charRows(
            realMatrix({memorySource(Bytes::from(std::string(count, ' '))), 0, DType::UInt8}, matrix.shape));
    if (text.type == miUtf8 && text.bytes > count)
        return charRows(utf8Matrix(matrix, text));
    return charRows(realMatrix(unitsIn(rest, text, count), matrix.shape),
                    text.type == miUtf8 ? CharUnit::Utf8Byte : CharUnit::CodePoint);
}

/// The same for one row, which is read at once.
std::string stringOf(Matrix matrix, WindowReader& reader) {
    const int64_t count = elementCount(matrix.shape);
    if (count == 0)
        return {};
    const Element text = matrix.rest.next(reader);
    if (text.bytes == 0 && count > 0 && count <= 64)
        return std::string(count, ' ');
    StoredNumbers units = unitsIn(matrix.rest, text, text.type == miUtf8 ? text.bytes : count);
    units.source = memorySource(Bytes::from(std::string(reader.read(text.offset, text.bytes, "a string"))));
    units.offset = 0;
    const Block codes =
        castNumbers(readNumbers(units, 0, text.bytes / dtypeSize(units.dtype), reader.job()), DType::UInt32);
    return textOfUnits(codes.values<uint32_t>(),
                       text.type == miUtf8 ? CharUnit::Utf8Byte : CharUnit::CodePoint);
}

/// Visits the cells in turn, and gives false at the first that holds no string.
bool forEachString(const Matrix& cell, WindowReader& reader,
                   const std::function<void(const Matrix&)>& visit) {
    ElementRange rest = cell.rest;
    for (int64_t left = elementCount(cell.shape); left > 0; --left) {
        const Element element = rest.next(reader);
        if (element.type != miMatrix)
            return false;
        const Matrix matrix = readMatrix(rest.inside(element), reader);
        if (matrix.kind != Matrix::Kind::Char || !isOneString(matrix.shape))
            return false;
        visit(matrix);
    }
    return true;
}

} // namespace

Array arrayOfMatrix(const Matrix& matrix, WindowReader& reader) {
    if (matrix.kind == Matrix::Kind::Char)
        return charactersOf(matrix, reader);
    return matrix.kind == Matrix::Kind::Sparse ? sparseOf(matrix, reader) : numbersOf(matrix, reader);
}

std::optional<Array> stringsOfCell(const Matrix& cell, WindowReader& reader) {
    // Damage is left for the cells to show one by one.
    const Result<bool> areStrings =
        attempt([&] { return forEachString(cell, reader, [](const Matrix&) {}); });
    if (!areStrings || !*areStrings)
        return std::nullopt;
    return decodedWhole(DType::String, cell.shape, cell.rest.source, cell.rest.end - cell.rest.offset,
                        [cell](WindowReader& late) {
                            std::vector<std::string> strings;
                            if (!forEachString(cell, late, [&](const Matrix& one) {
                                    strings.push_back(stringOf(one, late));
                                }))
                                fail(ErrorKind::Changed, "the file changed while it was open; open it again");
                            return cellOfStrings(cell.shape, strings);
                        });
}

} // namespace tg::matlab
