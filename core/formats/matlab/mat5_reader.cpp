#include "core/formats/matlab/classes.h"
#include "core/formats/matlab/mat5_elements.h"
#include "core/formats/matlab/matlab.h"
#include "core/formats/support/python_script.h"
#include "core/io/codecs/inflate_source.h"
#include "core/source/listed_source.h"
#include "core/source/text_budget.h"

#include <set>

// After a header of 128 bytes, each variable is one element, which may be compressed on its own.
namespace tg::matlab {
namespace {

constexpr int64_t mat5HeaderBytes = 128;

/// Where a value lies among the variables.
struct ValuePath {
    std::string name;
    /// The indices that lead to it from its variable in SciPy. Nothing if it has no such name there.
    std::optional<std::string> python;
    int depth = 0;

    ValuePath child(const std::string& label, const std::optional<std::string>& indices) const {
        return {name + "/" + label, python && indices ? std::optional(*python + *indices) : std::nullopt,
                depth + 1};
    }
};

/// Lists each variable, and what its cells and fields hold.
class VariableLister {
public:
    explicit VariableLister(Listing& listing) : m_listing(listing) {}

    void addVariable(const Matrix& matrix, const Storage& storage, WindowReader& reader) {
        m_variable = matrix.name;
        m_storage = storage;
        const bool isFirst = m_variables.insert(matrix.name).second;
        add(
            {matrix.name, isFirst ? std::optional("") : std::nullopt}, [&] { return matrix; }, reader);
    }

    void finish() {
        for (auto& [name, attributes] : m_groups)
            m_listing.groupAttributes[name] = std::move(attributes);
    }

private:
    /// A fault spoils the smallest value whose end is known.
    void add(const ValuePath& path, const std::function<Matrix()>& read, WindowReader& reader) {
        reader.job().checkCancelled();
        requireRoom(1);
        ++m_values;
        m_names.spend(path.name.size() + path.python.value_or("").size());
        const size_t arrays = m_listing.arrays.size();
        const size_t groups = m_groups.size();
        const Result<Done> outcome = attempt([&] { addValue(path, read(), reader); });
        if (outcome)
            return;
        if (const ErrorKind kind = outcome.error().kind();
            kind == ErrorKind::Io || kind == ErrorKind::Changed)
            throw outcome.error();
        m_listing.arrays.resize(arrays);
        m_groups.resize(groups);
        m_listing.arrays.push_back({.name = path.name, .layout = Unreadable{outcome.error(), "unknown"}});
    }

    void requireRoom(int64_t values) const {
        if (values > mostArrays - m_values)
            failTooManyArrays();
    }

    void addValue(const ValuePath& path, const Matrix& matrix, WindowReader& reader) {
        using enum Matrix::Kind;
        validateShape(matrix.shape, 16);
        if (path.depth > limits::nesting)
            fail(ErrorKind::OverLimit, "cells and structs lie inside each other beyond the limit of {}",
                 limits::nesting);
        if (matrix.kind == Struct || matrix.kind == Object)
            return addFields(path, matrix, reader);
        std::optional<Array> array;
        if (matrix.kind == Opaque)
            array = {.shape = matrix.shape, .layout = undecodedObject(matrix.className)};
        else
            array = matrix.kind == Cell ? stringsOfCell(matrix, reader) : arrayOfMatrix(matrix, reader);
        if (!array)
            return addCells(path, matrix, reader);
        array->name = path.name;
        array->storage = m_storage;
        if (path.depth > 0) // The bytes are those of the whole variable.
            array->storage.storedBytes.reset();
        array->header = {{"class", matrix.className}};
        if (matrix.isGlobal)
            array->header.emplace_back("global", true);
        // SciPy gives a blank another shape, and rounds complex integers to single precision.
        if (path.python && (matrix.kind == Numbers || matrix.kind == Sparse) && !matrix.isBlank &&
            !(matrix.isComplex && matrix.className.find("int") != std::string::npos))
            array->origin = loadmatOrigin(m_variable, *path.python);
        m_listing.arrays.push_back(std::move(*array));
    }

    void addNext(const ValuePath& path, ElementRange& rest, WindowReader& reader) {
        const Element element = rest.next(reader);
        if (element.type != miMatrix)
            fail(ErrorKind::Damaged, "it is damaged: a matrix belongs at offset {}", element.offset);
        add(
            path, [&] { return readMatrix(rest.inside(element), reader); }, reader);
    }

    void addCells(const ValuePath& path, const Matrix& cell, WindowReader& reader) {
        const int64_t count = elementCount(cell.shape);
        requireRoom(count);
        m_groups.emplace_back(path.name, containerAttributes(cell.className, cell.shape));
        ElementRange rest = cell.rest;
        for (int64_t position = 0; position < count; ++position)
            addNext(path.child(elementLabel(position, cell.shape),
                               formatIndex(indexOfElement(position, cell.shape))),
                    rest, reader);
    }

    std::vector<std::string> readFieldNames(ElementRange& rest, WindowReader& reader) {
        const int64_t width = rest.nextIntegers(reader, 1)[0];
        const Element element = rest.next(reader);
        if (element.bytes == 0)
            return {};
        if (width <= 0 || element.bytes % width != 0)
            fail(ErrorKind::Damaged, "it is damaged: {} bytes are no list of field names of {}",
                 element.bytes, width);
        requireRoom(element.bytes / width);
        m_names.spend(element.bytes / 8);
        std::vector<std::string> names;
        for (std::string_view all = reader.read(element.offset, element.bytes, "the list of fields");
             !all.empty(); all.remove_prefix(width))
            names.emplace_back(all.substr(0, std::min<size_t>(width, all.substr(0, width).find('\0'))));
        return names;
    }

    /// An object from before classdef is a struct with the name of its class.
    void addFields(const ValuePath& path, const Matrix& matrix, WindowReader& reader) {
        ElementRange rest = matrix.rest;
        const std::vector<std::string> fields = readFieldNames(rest, reader);
        const int64_t count = fields.empty() ? 0 : elementCount(matrix.shape);
        requireRoom(checkedMultiply(count, std::ssize(fields)));
        Attributes& attributes =
            m_groups.emplace_back(path.name, containerAttributes(matrix.className, matrix.shape)).second;
        if (count == 0 && !fields.empty())
            attributes.emplace_back("fields", fmt::format("{}", fmt::join(fields, ", ")));
        const bool hasRepeats = std::set(fields.begin(), fields.end()).size() < fields.size();
        for (int64_t position = 0; position < count; ++position) {
            const std::string index = formatIndex(indexOfElement(position, matrix.shape));
            const std::string element = count == 1 ? "" : elementLabel(position, matrix.shape) + "/";
            for (const std::string& field : fields) {
                const std::string indices = fmt::format("{}[{}]", index, pythonString(field));
                addNext(path.child(element + field, hasRepeats ? std::nullopt : std::optional(indices)), rest,
                        reader);
            }
        }
    }

    Listing& m_listing;
    std::vector<std::pair<std::string, Attributes>> m_groups;
    std::set<std::string> m_variables;
    std::string m_variable;
    Storage m_storage;
    int64_t m_values = 0;
    TextBudget m_names{"the names of its cells and fields"};
};

std::optional<std::endian> mat5ByteOrder(std::string_view head) {
    using namespace std::string_view_literals;
    if (std::ssize(head) < mat5HeaderBytes || head.substr(0, 4).find('\0') != head.npos)
        return std::nullopt;
    const std::string_view mark = head.substr(124, 4);
    if (mark == "\0\1IM"sv || mark == "\1\0MI"sv)
        return mark.ends_with("IM") ? std::endian::little : std::endian::big;
    return std::nullopt;
}

/// The header of the variable in `element`, and a reader of the bytes in which it lies.
std::pair<Matrix, std::optional<WindowReader>> openVariable(const Element& element, std::endian order,
                                                            WindowReader& file) {
    if (element.type == miMatrix)
        return {readMatrix(ElementRange{file.source(), order}.inside(element), file), std::nullopt};
    WindowReader inflated(inflatedSource({file.source(), element.offset, element.bytes, DeflateFrame::Zlib}),
                          file.job());
    ElementRange all{inflated.source(), order, 0, INT64_MAX};
    const Element inner = all.next(inflated);
    if (inner.type != miMatrix)
        fail(ErrorKind::Damaged, "it is damaged: it holds an element of type {}, and no matrix", inner.type);
    const Matrix matrix = readMatrix(all.inside(inner), inflated);
    return {matrix, std::move(inflated)};
}

/// False if the file ends inside it.
bool listVariable(const Element& element, std::endian order, const Input& input, WindowReader& file,
                  VariableLister& lister, Listing& listing) {
    const std::string place = fmt::format("the variable at offset {}", element.offset - 8);
    Element present = element;
    present.bytes = std::min(element.bytes, file.source()->sizeBound() - element.offset);
    auto opened = attempt([&] { return openVariable(present, order, file); });
    const std::string name = opened ? opened->first.name : "";
    if (present.bytes < element.bytes) {
        const Error cut =
            attempt([&] { file.source()->require(element.offset, element.bytes, place); }).error();
        if (name.empty())
            listing.problems.push_back(cut);
        else
            listing.arrays.push_back({.name = name, .layout = Unreadable{cut, "unknown"}});
        return false;
    }
    // The subsystem data has no name, and holds the contents of the objects that are listed as such.
    const bool isSubsystem =
        name.empty() && (numberAt<int64_t>(input.head, 116, order) == element.offset - 8 ||
                         (opened && opened->first.className == "uint8"));
    if (!opened)
        listing.problems.push_back(opened.error().within(place));
    else if (name.empty() && !isSubsystem)
        listing.problems.emplace_back(ErrorKind::Damaged, place + " has no name");
    else if (!isSubsystem)
        lister.addVariable(opened->first,
                           opened->second ? Storage{"zlib", "one stream", element.bytes} : input.file.storage,
                           opened->second ? *opened->second : file);
    return true;
}

SourcePtr openMat5(const Input& input, Job& job) {
    if (std::ssize(input.head) < mat5HeaderBytes)
        fail(ErrorKind::Truncated, "the file is truncated: it ends at offset {}, inside the MAT header",
             input.head.size());
    const std::endian order = mat5ByteOrder(input.head).value();
    const std::string_view text = std::string_view(input.head).substr(0, 116);
    Listing listing{"matlab", {}, {{"MAT version", 5}}};
    listing.attributes.emplace_back("header",
                                    text.substr(0, text.find_last_not_of(std::string(" \0", 2)) + 1));
    WindowReader file(input.file.bytes, job);
    VariableLister lister(listing);
    for (int64_t at = mat5HeaderBytes, last = at;;) {
        const std::string_view tag = file.peek(at, 8);
        if (tag.size() < 8) {
            // Only here does the end of a compressed file show.
            if (!tag.empty() || file.source()->size(job) < at)
                listing.problems.push_back(noVariableAt(tag.empty() ? last : at, true));
            break;
        }
        const Element element{numberAt<uint32_t>(tag, 0, order), at + 8, numberAt<uint32_t>(tag, 4, order)};
        if (element.type != miMatrix && element.type != miCompressed) {
            listing.problems.push_back(noVariableAt(at, false));
            break;
        }
        if (std::ssize(listing.problems) == mostArrays)
            failTooManyArrays();
        if (!listVariable(element, order, input, file, lister, listing))
            break;
        last = std::exchange(at, element.offset + element.bytes);
    }
    lister.finish();
    return listedSource(std::move(listing));
}

bool isMat5(const Input& input, Job&) {
    return mat5ByteOrder(input.head) ||
           (std::ssize(input.head) < mat5HeaderBytes && input.head.starts_with("MATLAB 5.0 MAT-file"));
}

} // namespace
} // namespace tg::matlab

const tg::Format tg::mat5Format{matlab::isMat5, matlab::openMat5};
