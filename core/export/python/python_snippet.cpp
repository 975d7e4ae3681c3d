#include "core/export/python/python_snippet.h"

#include "core/base/memory_location.h"
#include "core/formats/open_source.h"
#include "core/formats/registry.h"
#include "core/formats/support/python_loader.h"
#include "core/render/masking.h"
#include "core/source/interpretation.h"

#include <fmt/format.h>

#include <algorithm>

namespace tg {
namespace {

/// Nothing if the format's usual library cannot load the slice.
std::optional<PythonScript> loadWithLibrary(const SnippetRequest& request, Job& job) {
    // Each library would need other packages and settings to reach a bucket, a Hub or an SSH server.
    if (const Scheme* scheme = schemeOf(request.location); scheme && scheme->locate)
        return std::nullopt;
    const Array& array = *request.array;
    PythonLoader loader{
        request.location, array, request.shape, request.slice, request.reduction.has_value(), job};
    if (!array.origin.recipe || !array.origin.recipe(loader))
        return std::nullopt;
    return std::move(loader.script);
}

PythonScript loadWithOurPackage(const SnippetRequest& request) {
    const SourceTraits traits = request.source->traits();
    std::string arguments = pythonString(request.location.stored());
    if (traits.interpretation.isRaw)
        arguments += ", raw=True";
    if (traits.interpretation.dtype)
        arguments += ", dtype=" + pythonString(dtypeName(*traits.interpretation.dtype));
    if (traits.interpretation.isStacked)
        arguments += ", stack=True";
    std::vector<std::string> names;
    for (const std::string& path : traits.takesNames ? request.nameFiles : std::vector<std::string>())
        names.push_back(pythonString(Location(path).stored()));
    if (!names.empty())
        arguments += fmt::format(", names=[{}]", fmt::join(names, ", "));
    Slice slice = request.slice;
    if (request.array->table())
        slice.newAxes.clear();
    const std::string index = formatSlice(slice, request.shape.value_or(request.array->shape));

    PythonScript script;
    script.import("tensorglass as tg");
    script.add(fmt::format("source = tg.open({})", arguments));
    script.add(fmt::format("array = source[{}]{}[{}]", pythonString(request.array->name),
                           request.shape ? fmt::format("[...].reshape({})", formatShape(*request.shape)) : "",
                           index.empty() ? "..." : index));
    return script;
}

/// Narrows the slice to the span of the samples, and gives the lines that pick them from it, if any must.
std::string pickSamples(SnippetRequest& request) {
    constexpr size_t longestLine = 96;
    const std::vector<int64_t>& samples = request.samples;
    const auto [first, last] = std::ranges::minmax(samples);
    request.slice.box[0] = {first, 1, last - first + 1};
    std::vector<std::string> lines{"   "};
    for (auto begin = samples.begin(); begin != samples.end();) {
        const auto gap =
            std::adjacent_find(begin, samples.end(), [](int64_t a, int64_t b) { return b != a + 1; });
        const auto end = gap == samples.end() ? gap : gap + 1;
        if (end - begin == std::ssize(samples))
            return {};
        const std::string term =
            end - begin > 1 ? fmt::format(" {}:{},", *begin, end[-1] + 1) : fmt::format(" {},", *begin);
        if (lines.back().size() + term.size() > longestLine)
            lines.emplace_back("   ");
        lines.back() += term;
        begin = end;
    }
    return fmt::format("indices = np.r_[\n{}\n]\narray = array[indices{}]", fmt::join(lines, "\n"),
                       first > 0 ? fmt::format(" - {}", first) : "");
}

std::string reducingExpression(const SnippetRequest& request, Reduction reduction) {
    const std::string axes = request.axes.empty() ? "" : ", axis=" + formatShape(request.axes);
    if (dtypeKind(request.array->dtype) == DTypeKind::Float && masksWithNan(*request.array)) {
        const std::string present = "np.ma.masked_where(np.isnan(array), array)";
        const std::string result =
            reduction == Reduction::Norm ? fmt::format("np.ma.sum({} ** 2{}) ** 0.5", present, axes)
            : reduction == Reduction::AbsMax
                ? fmt::format("np.ma.max(abs({}){})", present, axes)
                : fmt::format("np.ma.{}({}{})", reductionName(reduction), present, axes);
        return fmt::format("np.ma.filled({}, np.nan)", result);
    }
    if (reduction == Reduction::Norm)
        return fmt::format("np.linalg.vector_norm(array{})", axes);
    if (reduction != Reduction::AbsMax)
        return fmt::format("np.{}(array{})", reductionName(reduction), axes);
    // np.abs leaves the lowest integer negative.
    const DType dtype = request.array->dtype;
    return fmt::format(
        "np.max(np.abs(array){}{})",
        dtypeKind(dtype) == DTypeKind::Signed ? fmt::format(".astype(np.u{})", dtypeName(dtype)) : "", axes);
}

} // namespace

std::string pythonSnippet(SnippetRequest request, Job& job) {
    if (const Error* problem = request.array->problem())
        throw problem->within(request.array->place());
    if (isInMemory(request.location))
        fail(ErrorKind::Usage, "these values came from Python, where selection() gives what you have picked");
    if (request.location == "-")
        fail(ErrorKind::Usage, "standard input has no path for a script to open");
    if (request.location.isBuiltIn())
        fail(ErrorKind::Usage,
             "the sample is built into the program, where Python cannot reach it; export it first");
    if (const auto& elsewhere = request.array->origin.source) {
        request.location = *elsewhere;
        request.source = interpretedSource(openSource(request.location, job),
                                           {request.source->traits().interpretation.isRaw}, job);
        request.array = request.source->onlyArray(job);
    }
    const std::string picking = request.samples.empty() ? "" : pickSamples(request);
    PythonScript script = loadWithLibrary(request, job).value_or(loadWithOurPackage(request));
    if (!picking.empty()) {
        script.import("numpy as np");
        script.add(picking);
    }
    if (request.reduction) {
        script.import("numpy as np");
        script.add("array = " + reducingExpression(request, *request.reduction));
    }
    return (request.location.hasSecrets()
                ? "# The URL's password or query is left out, as it may be a secret.\n"
                : "") +
           script.text();
}

} // namespace tg
