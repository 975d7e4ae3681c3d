#include "core/formats/matlab/mat5_elements.h"

namespace tg::matlab {

Element ElementRange::next(WindowReader& reader) {
    if (end - offset < 8)
        fail(ErrorKind::Damaged, "it is damaged: it ends at offset {}, before all its parts", end);
    const std::string_view tag = reader.read(offset, 8, "an element's tag");
    const auto first = numberAt<uint32_t>(tag, 0, order);
    // Up to four bytes may share eight with a short tag.
    const bool isSmall = first >> 16 != 0;
    const Element element = isSmall ? Element{first & 0xffff, offset + 4, first >> 16}
                                    : Element{first, offset + 8, numberAt<uint32_t>(tag, 4, order)};
    if (element.bytes > (isSmall ? 4 : end - element.offset))
        fail(ErrorKind::Damaged, "it is damaged: the element at offset {} has no room for its {} bytes",
             offset, element.bytes);
    offset += isSmall ? 8 : 8 + divideUp(element.bytes, 8) * 8;
    return element;
}

std::string ElementRange::nextText(WindowReader& reader) {
    const Element element = next(reader);
    if (dtypeSize(numbersIn(element).dtype) != 1 || element.bytes > 64 * KiB)
        fail(ErrorKind::Damaged, "it is damaged: a name belongs at offset {}", element.offset);
    const std::string_view text = reader.read(element.offset, element.bytes, "a name");
    return std::string(text.substr(0, text.find('\0')));
}

std::vector<int64_t> ElementRange::nextIntegers(WindowReader& reader, int64_t most) {
    const Element element = next(reader);
    if (const DType dtype = numbersIn(element).dtype;
        (dtype != DType::Int32 && dtype != DType::UInt32) || element.bytes < 4)
        fail(ErrorKind::Damaged, "it is damaged: integers belong at offset {}", element.offset);
    const int64_t count = std::min(element.bytes / 4, most);
    const std::string_view bytes = reader.read(element.offset, 4 * count, "a matrix's header");
    std::vector<int64_t> integers;
    for (int64_t i = 0; i < count; ++i)
        integers.push_back(numberAt<int32_t>(bytes, 4 * i, order));
    return integers;
}

StoredNumbers ElementRange::numbersIn(const Element& element) const {
    using enum DType;
    constexpr DType none = String;
    constexpr std::array types{none, Int8, UInt8, Int16,  UInt16, Int32, UInt32, Float32, none,  Float64,
                               none, none, Int64, UInt64, none,   none,  UInt8,  UInt16,  UInt32};
    if (element.type >= types.size() || types[element.type] == none)
        fail(ErrorKind::Damaged, "it is damaged: the element at offset {} has type {}, where numbers belong",
             element.offset, element.type);
    return {source, element.offset, types[element.type], order};
}

StoredNumbers ElementRange::numbersIn(const Element& element, int64_t count) const {
    StoredNumbers numbers = numbersIn(element);
    if (element.bytes != checkedMultiply(count, dtypeSize(numbers.dtype)))
        fail(ErrorKind::Damaged, "it is damaged: it has {} bytes for {} of {}", element.bytes,
             formatCount(count, "value"), dtypeName(numbers.dtype));
    return numbers;
}

Matrix readMatrix(ElementRange contents, WindowReader& reader) {
    using enum Matrix::Kind;
    constexpr auto classes = std::to_array<std::pair<const char*, Matrix::Kind>>({{"cell", Cell},
                                                                                  {"struct", Struct},
                                                                                  {"object", Object},
                                                                                  {"char", Char},
                                                                                  {"double", Sparse},
                                                                                  {"double", Numbers},
                                                                                  {"single", Numbers},
                                                                                  {"int8", Numbers},
                                                                                  {"uint8", Numbers},
                                                                                  {"int16", Numbers},
                                                                                  {"uint16", Numbers},
                                                                                  {"int32", Numbers},
                                                                                  {"uint32", Numbers},
                                                                                  {"int64", Numbers},
                                                                                  {"uint64", Numbers},
                                                                                  {"function_handle", Opaque},
                                                                                  {"opaque", Opaque}});
    if (contents.offset == contents.end)
        return {.isBlank = true, .rest = contents};
    const int64_t flags = contents.nextIntegers(reader, 1)[0];
    const int64_t code = flags & 0xff;
    Matrix matrix{.isComplex = (flags & 0x800) != 0, .isGlobal = (flags & 0x400) != 0};
    if (code >= 1 && code <= std::ssize(classes))
        std::tie(matrix.className, matrix.kind) = classes[code - 1];
    else
        std::tie(matrix.className, matrix.kind) = std::pair(fmt::format("unknown ({})", code), Opaque);
    if (matrix.className == "opaque") {
        // It has no shape here. Its name is followed by its type system, such as MCOS, and its class.
        matrix.shape.clear();
        matrix.name = contents.nextText(reader);
        contents.nextText(reader);
        matrix.className = contents.nextText(reader);
    } else {
        matrix.shape = contents.nextIntegers(reader, limits::rank + 1);
        matrix.shape.resize(std::max<size_t>(2, matrix.shape.size()), 1);
        matrix.name = contents.nextText(reader);
    }
    if (matrix.kind == Object)
        matrix.className = contents.nextText(reader);
    if ((flags & 0x200) != 0 && (matrix.kind == Numbers || matrix.kind == Sparse))
        matrix.className = "logical";
    matrix.rest = contents;
    return matrix;
}

} // namespace tg::matlab
