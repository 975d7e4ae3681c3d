#pragma once

#include "core/formats/matlab/stored_numbers.h"
#include "core/formats/support/window_reader.h"

// Everything in a MAT 5 file is an element: a type, a size, and bytes that may be further elements.
namespace tg::matlab {

enum ElementType : uint32_t { miUint8 = 2, miMatrix = 14, miCompressed = 15, miUtf8 = 16 };

struct Element {
    uint32_t type = 0;
    int64_t offset = 0; ///< Of its contents.
    int64_t bytes = 0;
};

/// The elements that remain inside another. It can be kept, to be read later.
struct ElementRange {
    ByteSourcePtr source;
    std::endian order = std::endian::little;
    int64_t offset = 0;
    int64_t end = 0;

    /// `reader` is one of `source`. It reads only the tag.
    Element next(WindowReader& reader);
    /// The contents of the next, up to the first zero.
    std::string nextText(WindowReader& reader);
    std::vector<int64_t> nextIntegers(WindowReader& reader, int64_t most);

    ElementRange inside(const Element& element) const {
        return {source, order, element.offset, element.offset + element.bytes};
    }
    /// Throws Damaged unless it holds numbers, or units of text.
    StoredNumbers numbersIn(const Element& element) const;
    /// The same, and exactly so many.
    StoredNumbers numbersIn(const Element& element, int64_t count) const;
};

/// The start of an miMATRIX.
struct Matrix {
    enum class Kind { Numbers, Char, Sparse, Cell, Struct, Object, Opaque };

    Kind kind = Kind::Numbers;
    std::string className = "double";
    std::string name;
    Shape shape{0, 0};
    bool isComplex = false;
    bool isGlobal = false;
    /// It has no bytes at all, which is how a cell or a field holds [].
    bool isBlank = false;
    ElementRange rest;
};

Matrix readMatrix(ElementRange contents, WindowReader& reader);

/// The values of a matrix of numbers, characters or sparse entries. Nothing large is read.
Array arrayOfMatrix(const Matrix& matrix, WindowReader& reader);
/// Nothing unless every cell holds one string.
std::optional<Array> stringsOfCell(const Matrix& cell, WindowReader& reader);

} // namespace tg::matlab
