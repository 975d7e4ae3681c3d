#include "core/engine/missing_values.h"
#include "core/formats/text_table/csv_recipe.h"
#include "core/formats/text_table/number_matrix.h"
#include "core/formats/text_table/text_table.h"

#include <QRegularExpression>

#include <cmath>

namespace tg::text_table {
namespace {

CsvSyntax usualSyntaxOf(const Input& input) {
    return {extensionOf(input.key) == ".tsv" ? '\t' : ','};
}

bool recognisesCsv(const Input& input, Job& job) {
    const std::string extension = input.file.bytes ? extensionOf(input.key) : "";
    const bool isNamed = extension == ".csv" || extension == ".tsv";
    if (!isNamed && input.depth > 0 && extension != ".txt" && extension != ".dat" && extension != ".out")
        return false;
    const std::string start = startOfText(input);
    if (isNamed || start.empty())
        return !start.empty();
    // JSON and markup have commas too.
    if (start.find_first_of("{[<") == start.find_first_not_of(" \t\r\n"))
        return false;
    // A folder may have thousands of notes, which their first word gives away.
    static const QRegularExpression prose(QStringLiteral(R"(\A\s*+(?!nan|inf|sep=)\p{L})"),
                                          QRegularExpression::CaseInsensitiveOption);
    if (input.depth > 0 && prose.match(QString::fromStdString(start)).hasMatch())
        return false;
    constexpr int64_t mostBytes = 4 * MiB;
    const Result<CsvLayout> layout =
        attempt([&] { return findCsvLayout(textOf(input, job, 2 * mostBytes), {}, mostBytes, job); });
    return layout && (input.depth == 0 ? layout->isPlainTable : layout->isFloatMatrix);
}

/// A file that has been surveyed and typed.
class CsvFile {
public:
    CsvFile(const TextFile& text, CsvSyntax usual, bool takesTotals, Job& job)
        : m_isRecoded(text.isRecoded), m_layout(findCsvLayout(text, usual, mostRowBytes, job)),
          m_survey(surveyCsv(*text.bytes, m_layout, takesTotals, job)) {
        // A separator at the end of each row makes no column.
        while (m_survey.columns.size() > 1 && m_survey.columns.back().written == 0 &&
               (m_layout.hasHeader() ? m_layout.names[m_survey.columns.size() - 1].empty()
                                     : std::ssize(m_survey.columns) == m_layout.width))
            m_survey.columns.pop_back();
        m_columns = typeColumns(m_survey, m_layout);
        const int64_t emptyRows = keepEmptyRows();
        std::vector<ColumnType> types;
        for (const CsvColumn& column : m_columns)
            types.push_back(column.type);
        m_table = std::make_shared<const ParsedTable>(
            text.bytes, m_survey.blocks, std::move(types),
            [layout = m_layout, columns = m_columns, emptyRows](std::string_view block,
                                                                std::span<ColumnPacker> packers) {
                return block.empty() ? emptyRows : parseCsvBlock(block, layout, columns, packers);
            });
    }

    /// Whether a row that is labelled as totals has been left out, though its numbers are mostly no sums.
    bool hasFalseTotals(Job& job) const {
        const std::vector<std::string>& totals = m_survey.footer.totals;
        int64_t numbers = 0;
        int64_t sums = 0;
        for (size_t i = 0; i < std::min(totals.size(), m_columns.size()) && m_survey.rows > 1; ++i) {
            const DType dtype = m_columns[i].type.dtype;
            const char mark = m_columns[i].decimalMark;
            const std::string plain = withPlainMarks(totals[i], mark != 0 ? mark : '.');
            const std::optional<double> total = realOf(plain);
            if (!total || (dtype != DType::Int64 && dtype != DType::Float64))
                continue;
            // It has been rounded to its last digit.
            const size_t decimals = plain.size() - std::min(plain.find('.'), plain.size() - 1) - 1;
            const double slack =
                (dtype == DType::Int64 ? 0.5 : 1) * std::pow(0.1, decimals) + 1e-9 * std::abs(*total);
            if (*total == 0)
                continue;
            ++numbers;
            sums += std::abs(sumOf(static_cast<int64_t>(i), job) - *total) <= slack ? 1 : 0;
        }
        return !totals.empty() && (sums == 0 || 2 * sums < numbers);
    }

    Listing listing() const {
        std::vector<Array> arrays;
        arrays.reserve(m_columns.size());
        for (int64_t i = 0; const CsvColumn& column : m_columns) {
            const std::string name = !m_layout.hasHeader()       ? std::to_string(i)
                                     : m_layout.names[i].empty() ? fmt::format("Unnamed: {}", i)
                                                                 : m_layout.names[i];
            Array& array = arrays.emplace_back(m_table->column(i++, name));
            array.timeZone = column.timeZone;
            if (!column.note.empty())
                array.notes = {column.note};
        }
        const char separator = m_layout.syntax.separator;
        Listing listing =
            listingWithNotes(separator == '\t' ? "tsv" : "csv", m_table->rows(), std::move(arrays));
        if (separator != ',' && separator != '\t')
            listing.attributes.emplace_back("separator",
                                            separator == ' ' ? "spaces" : std::string(1, separator));
        listing.attributes.append(m_layout.attributes);
        for (const auto& [line, content] : m_survey.footer.lines)
            listing.attributes.emplace_back(fmt::format("line {}", line), content);
        listing.warnings = warnings();
        addMatrix(listing, *m_table, m_layout, m_survey);
        addMnistImages(listing, *m_table, m_layout);
        if (!m_isRecoded)
            addCsvRecipes(listing, m_layout, m_survey, m_columns);
        return listing;
    }

private:
    /// A spreadsheet leaves empty rows below its table, and pandas writes missing values so. They are rows if
    /// every column has other gaps, or if the file is a bare matrix. They get a block without text.
    int64_t keepEmptyRows() {
        const auto hasGaps = [](const CsvColumn& column) { return column.type.hasMissing; };
        if (m_survey.footer.emptyRows == 0 ||
            (m_layout.hasHeader() && !std::ranges::all_of(m_columns, hasGaps)))
            return 0;
        const int64_t rows = std::exchange(m_survey.footer.emptyRows, 0);
        m_survey.blocks.push_back({.rows = rows});
        m_survey.rows += rows;
        if (!m_survey.emptyRow)
            m_survey.emptyRow = m_survey.footer.firstEmptyRow;
        for (CsvColumn& column : m_columns)
            column.type.hasMissing = true;
        return rows;
    }

    double sumOf(int64_t column, Job& job) const {
        const Array array = m_table->column(column, {});
        std::mutex mutex;
        long double sum = 0;
        forEachPresentValue(array, wholeBox(array.shape), job, [&](const Tile& tile) {
            const std::scoped_lock lock(mutex);
            for (int64_t i = 0, count = tile.block.count(); i < count; ++i)
                sum += array.dtype == DType::Int64 ? tile.block.values<int64_t>()[i]
                                                   : tile.block.values<double>()[i];
        });
        return static_cast<double>(sum);
    }

    std::vector<Error> warnings() const {
        std::vector<Error> all = m_layout.warnings;
        const auto warn = [&](const Example& row, std::string_view what) {
            if (row)
                all.emplace_back(ErrorKind::Unsupported,
                                 fmt::format("line {}, {}, {}", row.line, row.text, what));
        };
        const CsvFooter& footer = m_survey.footer;
        warn(m_survey.notUtf8,
             "is not UTF-8, and is kept as bytes; save the file as UTF-8 to see its letters");
        warn(m_survey.comment, "is taken for a comment, as are any others like it");
        warn(m_survey.emptyRow, "is taken for a row of missing values, as are any others like it");
        if (footer.emptyRows > 0)
            warn(footer.firstEmptyRow, fmt::format("begins {} below the table, not counted among its rows",
                                                   formatCount(footer.emptyRows, "empty row")));
        warn(footer.totalRow, footer.totals.empty()
                                  ? "is taken for a row of values, as it does not hold the sums"
                                  : "is taken for totals, and is not among the rows");
        if (!footer.lines.empty() && footer.lines.back().first != footer.totalRow.line)
            warn({footer.lines.back().first, shown(footer.lines.back().second)},
                 "is taken for a note below the table");
        return all;
    }

    bool m_isRecoded;
    CsvLayout m_layout;
    CsvSurvey m_survey;
    std::vector<CsvColumn> m_columns;
    std::shared_ptr<const ParsedTable> m_table;
};

Listing listCsv(const TextFile& text, CsvSyntax usual, Job& job) {
    const CsvFile file(text, usual, true, job);
    return file.hasFalseTotals(job) ? CsvFile(text, usual, false, job).listing() : file.listing();
}

SourcePtr openCsv(const Input& input, Job& job) {
    const TextFile text = textOf(input, job);
    Result<Listing> listing = attempt([&] { return listCsv(text, usualSyntaxOf(input), job); });
    if (listing)
        return listedSource(std::move(*listing));
    // Many files of tabs hold quotes that are only text.
    if (listing.error().isDamage() && input.head.find('\t') != input.head.npos) {
        Result<Listing> literal = attempt([&] { return listCsv(text, {'\t', false}, job); });
        if (literal && literal->format == "tsv" && literal->arrays.size() > 1)
            return listedSource(std::move(*literal));
    }
    throw listing.error();
}

} // namespace
} // namespace tg::text_table

const tg::Format tg::csvFormat{text_table::recognisesCsv, text_table::openCsv};
