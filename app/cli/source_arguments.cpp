#include "app/cli/source_arguments.h"

#include "app/cli/terminal.h"
#include "core/array/text.h"
#include "core/formats/open_source.h"

namespace tg::cli {

void SourceArguments::declare(Arguments& arguments) {
    arguments.required("SOURCE", "", location, "A file or folder. Its content decides the format");
}

SourcePtr SourceArguments::open(Job& job) const {
    return openSource(location, job);
}

void SliceArguments::declare(Arguments& arguments) {
    arguments.optional("ARRAY", "", name,
                       "The array's name, as ls gives it. Not needed if there is only one");
    arguments.optional("--slice", "EXPR", expression,
                       "NumPy's basic indexing, as in --slice='3, ::-1, 10:-10:2'");
}

ArrayPtr SliceArguments::array(const Source& source, Job& job) const {
    return name ? source.require(*name, job) : source.onlyArray(job);
}

Slice SliceArguments::sliceOf(const Array& array) const {
    if (const Error* problem = array.problem())
        throw problem->within(array.place());
    const std::string text = expression.value_or("");
    return within(fmt::format("slice {} of {}", inQuotes(text), array.place()),
                  [&] { return parseSlice(text, array.shape); });
}

void warnOfProblems(const Source& source, Job& job) {
    for (const Error& problem : source.problems(job))
        printDiagnostic("warning: " + problem.message());
}

} // namespace tg::cli
