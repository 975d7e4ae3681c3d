#include "app/cli/source_arguments.h"

#include "app/cli/coverage_report.h"
#include "core/analysis/derive/reshape.h"
#include "core/engine/cells.h"
#include "core/engine/slicer.h"
#include "core/engine/sparse_reader.h"
#include "core/formats/open_source.h"
#include "core/formats/open_stack.h"
#include "core/source/interpretation.h"
#include "core/text/text.h"

#include <QRegularExpression>

namespace tg::cli {

void SourceArguments::declare(Arguments& arguments) {
    arguments.required("SOURCE", "", location,
                       "A file or folder, whose content decides the format: a path, a URL, or an hf://, "
                       "s3://, gs:// or ssh:// address; a vineyard:// address; or - "
                       "for standard input");
    arguments.repeated("--names", "FILE", nameFiles,
                       "JSON, YAML or text that holds the names of the records' features");
    declareInterpretation(arguments);
}

void SourceArguments::declareInterpretation(Arguments& arguments) {
    arguments.flag("--raw", isRaw, "Take the stored values, without scale, offset, fill or units of time");
    arguments.optional("--dtype", "NAME", dtype, "Read untyped bytes, such as NumPy's V2, as this dtype");
    arguments.flag("--stack", isStacked,
                   "Open a folder of like files as one source, with a new first axis that runs over them");
}

Interpretation SourceArguments::interpretation() const {
    return {isRaw, dtype ? std::optional(parseItemType(*dtype)) : std::nullopt, isStacked};
}

SourcePtr SourceArguments::openUninterpreted(const Location& place, Job& job) const {
    return isStacked ? openStack(place, job) : openSource(place, job);
}

SourcePtr SourceArguments::open(Job& job) const {
    const Interpretation wanted = interpretation();
    SourcePtr source = interpretedSource(openUninterpreted(location, job), wanted, job);
    for (const std::string& path : nameFiles)
        source->addNames(path, job);
    return source;
}

void SliceArguments::declare(Arguments& arguments) {
    arguments.optional("ARRAY", "", name,
                       "The array's name, as ls gives it. Not needed if there is only one");
    arguments.optional("--reshape", "SHAPE", shape,
                       "Give the array another shape first, as in --reshape=-1,28,28");
    arguments.optional("--slice", "EXPR", expression,
                       "NumPy's basic indexing, as in --slice='3, ::-1, 10:-10:2'");
    arguments.optional("--sparse", "PART", sparsePart,
                       "Of a sparse array, take the stored 'indices' (one row each) or 'values' instead");
}

ArrayPtr SliceArguments::chosenItem(const ArrayPtr& array, Job& job) {
    static const QRegularExpression parts(QStringLiteral(R"(^\s*\[?\s*([-+]?\d+)\s*(?:,(.*?))?\]?\s*$)"));
    const auto match = parts.match(QString::fromStdString(expression.value_or("")));
    if (!match.hasMatch())
        return array;
    expression = match.captured(1).toStdString();
    const Range position =
        within(array->place(), [&] { return parseSlice(*expression, array->shape).box[0]; });
    expression = match.captured(2).toStdString();
    return itemOf(*array, position.start, form, job);
}

std::vector<ArrayPtr> SliceArguments::arrays(const Source& source, Job& job) {
    const ArrayPtr named = array(source, job);
    if (!named->table())
        return {named};
    std::vector<ArrayPtr> columns;
    for (const auto& [values, slice] : columnsIn(*named, sliceOf(*named))) {
        columns.push_back(values);
        m_columnSlices[values.get()] = slice;
    }
    return columns;
}

ArrayPtr SliceArguments::array(const Source& source, Job& job) {
    ArrayPtr array = name ? source.require(*name, job) : source.onlyArray(job);
    printNotes(*array);
    if (array->items())
        array = chosenItem(array, job);
    if (shape && !array->problem())
        array = reshaped(array, parseLengths(*shape));
    if (!sparsePart || array->problem())
        return array;
    if (*sparsePart != "indices" && *sparsePart != "values")
        fail(ErrorKind::Usage, "--sparse takes 'indices' or 'values', not {}", inQuotes(*sparsePart));
    if (!array->sparse())
        fail(ErrorKind::Usage, "--sparse does not apply to {}, which is dense", array->place());
    const SparseEntries entries = storedEntries(*array, job);
    Array part = *arrayOf(*sparsePart, *sparsePart == "indices" ? entries.indices : entries.values);
    part.omission = array->omission;
    return std::make_shared<const Array>(std::move(part));
}

Slice SliceArguments::sliceOf(const Array& array) const {
    if (const Error* problem = array.problem())
        throw problem->within(array.place());
    if (const auto column = m_columnSlices.find(&array); column != m_columnSlices.end())
        return column->second;
    if (sparsePart && array.name != *sparsePart) // It did not come from array().
        fail(ErrorKind::Usage, "--sparse needs the name of one array");
    if (shape && !sparsePart && shapeOfCount(parseLengths(*shape), elementCount(array.shape)) != array.shape)
        fail(ErrorKind::Usage, "--reshape needs the name of one array");
    const std::string text = expression.value_or("");
    return within(fmt::format("slice {} of {}", inQuotes(text), array.place()),
                  [&] { return parseSlice(text, array.shape); });
}

} // namespace tg::cli
