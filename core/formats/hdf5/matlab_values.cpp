#include "core/formats/hdf5/matlab_values.h"

#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/matlab_arrays.h"
#include "core/formats/hdf5/matlab_cells.h"
#include "core/formats/matlab/characters.h"
#include "core/formats/matlab/classes.h"
#include "core/work/job.h"

#include <QString>

namespace tg::hdf5 {
namespace {

/// Without its class, an object's stored numbers could pass for its values.
void requireMarks(const wire::Object& object) {
    constexpr std::string_view place = "the attributes that say how to decode it";
    if (object.has_attributes_failure())
        throw printableError(object.attributes_failure()).within(std::string(place));
    for (const wire::Object& attribute : object.long_attributes()) {
        const std::string& name = attribute.place().attribute();
        if (attribute.has_failure() && name.starts_with("MATLAB_") && name != "MATLAB_fields")
            throw printableError(attribute.failure()).within(std::string(place));
    }
}

/// For an array whose name is no path in the file.
ArrayPtr withoutRecipe(Array array) {
    array.origin.recipe = nullptr;
    if (auto* table = std::get_if<Table>(&array.layout)) {
        for (Table::Column& column : table->columns)
            column.values = withoutRecipe(*column.values);
    }
    return std::make_shared<const Array>(std::move(array));
}

/// The values of `decoded`, with all else as in `like`.
MatlabValue describedAs(Array like, Array decoded) {
    like.dtype = decoded.dtype;
    like.shape = std::move(decoded.shape);
    like.layout = std::move(decoded.layout);
    if (!like.raw)
        like.storage = std::move(decoded.storage);
    return {std::make_shared<const Array>(std::move(like))};
}

MatlabValue containerOf(std::string_view className, const Shape& shape, const Array& like,
                        std::function<std::vector<Link>(Job&)> findLinks) {
    Attributes attributes = matlab::containerAttributes(className, shape);
    attributes.append(like.attributes);
    return {nullptr, std::move(attributes), std::move(findLinks)};
}

/// Each is stored as a list of letters, which we have only as text: "[['i', 'd'], ['x']]" gives "id, x".
std::string fieldNamesIn(const Attributes& bookkeeping) {
    QString text = QString::fromStdString(stringAttribute(bookkeeping, "MATLAB_fields"));
    if (!text.startsWith(u"[["))
        return {};
    return text.remove(u"', '"_qs).remove(u'\'').remove(u'[').remove(u']').toStdString();
}

MatlabValue emptyValue(const MatlabMarks& marks, const Shape& shape, Array like) {
    if (marks.className == "struct") {
        if (const std::string fields = fieldNamesIn(like.bookkeeping); !fields.empty())
            like.attributes.emplace_back("fields", fields);
        return containerOf("struct", shape, like, [](Job&) { return std::vector<Link>(); });
    }
    if (marks.className == "char")
        return describedAs(std::move(like), matlab::charRows(emptyMatrix(DType::UInt16, shape)));
    return describedAs(std::move(like),
                       emptyMatrix(matlab::dtypeOfClass(marks.className).value_or(DType::String), shape));
}

} // namespace

bool isMatlabInternalGroup(std::string_view name) {
    return name == "#refs#" || name == "#subsystem#";
}

bool isMatlabBookkeeping(std::string_view name) {
    return name.starts_with("MATLAB_") || name.starts_with("Python.") || name == "H5PATH";
}

template <typename T, typename Find>
const T& MatlabValues::cached(Cache<T>& cache, const wire::ObjectAddress& place, const Find& find) const {
    const std::pair key(place.file(), place.address());
    std::unique_lock lock(m_mutex);
    if (const auto known = cache.find(key); known != cache.end())
        return known->second;
    lock.unlock();
    T found = find();
    lock.lock();
    return cache.try_emplace(key, std::move(found)).first->second;
}

MatlabValue MatlabValues::structAt(const wire::ObjectAddress& group, const Array& like, Job& job) const {
    const std::optional<Shape>& shape =
        cached(m_structArrayShapes, group, [&] { return shapeOfStructArray(*m_files, group, job); });
    if (!shape)
        return containerOf("struct", {1, 1}, like, nullptr);
    return containerOf("struct", *shape, like, [files = m_files, group, size = *shape](Job& lister) {
        return linksOfStructArray(*files, group, size, lister);
    });
}

std::optional<Array> MatlabValues::stringsIn(const wire::Object& cell, Job& job) const {
    const std::optional<Chunked>& layout =
        cached(m_cellsOfStrings, cell.place(), [&] { return stringsOfCell(m_files, cell, job); });
    if (!layout)
        return std::nullopt;
    return Array{
        .dtype = DType::String, .shape = matlabShapeOf(toShape(cell.dataset().shape())), .layout = *layout};
}

MatlabValue MatlabValues::decode(const wire::Object& object, const ArrayPtr& stored, Array like,
                                 Job& job) const {
    requireMarks(object);
    const MatlabMarks marks(like.bookkeeping);
    const std::string& className = marks.className;
    if (className.empty() && !marks.isObject)
        return {stored, like.attributes};
    like.header.emplace_back("class", className);
    if (like.bookkeeping.find("MATLAB_global"))
        like.header.emplace_back("global", true);
    const std::optional<DType> real = matlab::dtypeOfClass(className);
    if (marks.isObject || (!real && className != "char" && className != "cell" && className != "struct"))
        return describedAs(std::move(like), {.shape = className == "function_handle" ? Shape{1, 1} : Shape(),
                                             .layout = matlab::undecodedObject(className)});
    if (!stored && marks.sparseRows)
        return describedAs(std::move(like), matlabSparse(m_files, object, marks, job));
    if (!stored && className == "struct")
        return structAt(object.place(), like, job);
    if (stored && marks.isEmpty)
        return emptyValue(marks, shapeOfEmpty(*stored, job), std::move(like));
    if (!stored || className == "struct" || (className == "cell" && !holdsReferences(object)))
        fail(ErrorKind::Damaged, "it is damaged: it is not stored as its MATLAB class {} is",
             inQuotes(className));

    if (className == "cell") {
        if (std::optional<Array> strings = stringsIn(object, job))
            return describedAs(std::move(like), std::move(*strings));
        return containerOf(
            "cell", matlabShapeOf(stored->shape), like,
            [files = m_files, object](Job& lister) { return linksOfCell(*files, object, lister); });
    }
    if (!real)
        return describedAs(std::move(like), matlab::charRows(matlabCharacters(*stored)));
    const wire::Dataset& facts = object.dataset();
    if (stored->origin.recipe && facts.shape_size() >= 2 && !stored->table() && !needsHdf5plugin(facts))
        like.origin = {.recipe = transposingRecipe(), .key = stored->origin.key};
    if (facts.layout() == wire::Dataset::CHUNKED)
        like.storage.chunks = formatShape(matlabShapeOf(toShape(facts.chunk())));
    like.survey = stored->survey;
    like.unit = stored->unit;
    return describedAs(std::move(like), matlabNumbers(*stored, *real));
}

MatlabValue MatlabValues::valueOf(const wire::Object& object, Array like, bool isBehindReference,
                                  Job& job) const {
    if (object.has_dataset()) {
        like.raw = m_plain->arrayOf(object, like, job);
        if (isBehindReference)
            like.raw = withoutRecipe(*like.raw);
        like.storage = like.raw->storage;
    }
    foldAttributes(like, isMatlabBookkeeping);
    const Result<MatlabValue> value = attempt([&] { return decode(object, like.raw, like, job); });
    job.checkCancelled();
    if (value)
        return *value;
    if (const ErrorKind kind = value.error().kind(); kind == ErrorKind::Io || kind == ErrorKind::Changed)
        throw value.error();
    like.layout = Unreadable{value.error(), "unknown"};
    return {std::make_shared<const Array>(std::move(like))};
}

} // namespace tg::hdf5
