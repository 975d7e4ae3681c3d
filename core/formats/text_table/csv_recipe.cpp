#include "core/formats/text_table/csv_recipe.h"

#include "core/formats/support/python_loader.h"

#include <algorithm>

namespace tg::text_table {
namespace {

bool pandasAgrees(const CsvColumn& column) {
    const DType dtype = column.type.dtype;
    return !column.type.hasMissing && column.decimalMark == 0 &&
           (dtype == DType::Int64 || dtype == DType::UInt64 || dtype == DType::Float64 ||
            dtype == DType::Bool);
}

} // namespace

void addCsvRecipes(Listing& listing, const CsvLayout& layout, const CsvSurvey& survey,
                   std::span<const CsvColumn> columns) {
    // pandas counts the rows to skip in its own way, so only a header on the first line will do.
    const bool isPlain = layout.firstLine == (layout.hasHeader() ? 2 : 1) && layout.syntax.hasQuotes &&
                         !layout.syntax.trimsCells && !survey.comment && !survey.notUtf8 &&
                         !survey.emptyRow && layout.warnings.empty();
    if (!isPlain || survey.rows == 0)
        return;
    const std::string options = fmt::format(
        "sep={}, header=None, skiprows={}, nrows={}",
        layout.syntax.separator == ' ' ? R"(r"\s+")" : pythonString({&layout.syntax.separator, 1}),
        layout.firstLine - 1, survey.rows);
    const auto recipeFor = [&](int64_t first, int64_t count) -> PythonRecipe {
        return [=](PythonLoader& loader) {
            const std::string file = loader.file().open(loader.script, PythonFile::Need::Stream);
            loader.script.import("pandas as pd");
            // In older versions of pandas, its own parser of floats may be wrong in the last digit.
            const std::string_view dtype = dtypeName(loader.array.dtype);
            loader.script.add(fmt::format(
                R"(frame = pd.read_csv({}, {}, usecols=range({}, {}), dtype="{}", na_filter=False, compression=None))",
                file, options, first, first + count,
                loader.array.dtype == DType::Float64 ? "object" : dtype));
            return loader.finish(fmt::format(R"(frame{}.to_numpy("{}"))",
                                             count == 1 ? fmt::format("[{}]", first) : "", dtype));
        };
    };
    for (size_t i = 0; i < columns.size(); ++i) {
        if (pandasAgrees(columns[i]))
            listing.arrays[i].origin.recipe = recipeFor(static_cast<int64_t>(i), 1);
    }
    for (Array& array : listing.derived) {
        if (array.table() || array.shape.size() != 2)
            continue;
        const auto agrees = [&](const CsvColumn& column) {
            return pandasAgrees(column) && (column.type.dtype == DType::Bool) == (array.dtype == DType::Bool);
        };
        if (std::ranges::all_of(columns.last(array.shape[1]), agrees))
            array.origin.recipe = recipeFor(std::ssize(columns) - array.shape[1], array.shape[1]);
    }
}

} // namespace tg::text_table
