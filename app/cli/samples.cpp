#include "core/samples/samples.h"
#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "app/cli/table_arguments.h"
#include "app/cli/terminal.h"
#include "core/array/convert.h"
#include "core/engine/cells.h"
#include "core/engine/missing_values.h"
#include "core/export/export.h"
#include "core/samples/query/row_set.h"

namespace tg::cli {
namespace {

query::Filter filterFor(const std::string& text, const SampleTable& table) {
    try {
        return {text, table};
    } catch (const query::ExpressionError& error) {
        throw error.within(
            fmt::format("--where, at character {}", characterCount(text.substr(0, error.position())) + 1));
    }
}

std::string jsonCell(const Cells& cells, int64_t position) {
    if (cells.isMissing(position))
        return "null";
    const std::string text = cells.textAt(position);
    const DTypeKind kind = cells.isPlain(position) ? dtypeKind(cells.dtypeAt(position)) : DTypeKind::String;
    if (kind == DTypeKind::Bool)
        return text == "True" ? "true" : "false";
    return kind == DTypeKind::Signed || kind == DTypeKind::Unsigned ? text
           : kind == DTypeKind::Time && text == "NaT"               ? "null"
                                                                    : jsonString(text);
}

void printJsonColumn(JsonPrinter& out, const Array& column, Job& job) {
    const AxisCuts runs = AxisCuts::every(4096, column.shape[0]);
    out.open('[');
    for (int64_t run = 0; run < runs.parts(); ++run) {
        const Box box = sampleBox(column.shape, runs.begin(run), runs.end(run) - runs.begin(run));
        if (!column.items() && dtypeKind(column.dtype) == DTypeKind::Float) {
            const Block block = readWithValidity(column, box, job);
            const Block wide = widened(block, DType::Float64);
            for (int64_t i = 0; i < box[0].count; ++i)
                out.value(block.isMissing(i) ? "null" : jsonNumber(wide.values<double>()[i]));
            continue;
        }
        const Cells cells(column, box, job);
        for (int64_t i = 0; i < box[0].count; ++i)
            out.value(jsonCell(cells, i));
    }
    out.close(']');
}

/// What the query has kept of them is not read again.
ArrayPtr chosenRows(const SampleTable& table, const RowSet& rows, Job& job) {
    Array chosen = *tableOfSamples(table, rows.indices, job.runtime());
    for (size_t place = 0; Table::Column & column : std::get<Table>(chosen.layout).columns) {
        if (const auto kept = rows.values.find(table.columns[place++].values); kept != rows.values.end()) {
            Array values = *column.values;
            values.layout = arrayOf(values.name, kept->second)->layout;
            column.values = std::make_shared<const Array>(std::move(values));
        }
    }
    return std::make_shared<const Array>(std::move(chosen));
}

class Samples final : public Command {
public:
    Description describe() const override {
        return {
            "samples", "Filter and sort the samples of a dataset or the rows of a table",
            "  tensorglass-cli samples mnist/ --split test --with eval.npz --where 'label != pred' --sort "
            "loss "
            "--descending\n"
            "  tensorglass-cli samples train.parquet --where 'label in [1, 7]' -o ones-and-sevens.parquet"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        m_table.declare(arguments);
        arguments.flag("--edits", m_table.appliesEdits,
                       "Apply the window's saved edits: corrected labels, and columns 'excluded' and 'tags'");
        arguments.optional("--where", "EXPR", m_where,
                           "A condition, as for pandas' query: 'label != pred and loss > 2'");
        arguments.optional("--sort", "COLUMN", m_query.sortBy,
                           "Sort by this column, with missing values last");
        arguments.flag("--descending", m_query.isDescending, "With --sort: the largest first");
        arguments.optional("--limit", "N", m_limit,
                           "Take only the first N (default: all, but plain text shows 20)");
        arguments.flag("--json", m_json, R"(Print {"total", "indices", "columns": {NAME: [values]}})");
        arguments.optional("-o,--output", "OUT", m_output,
                           "Write them with all their columns, as to .parquet, .npz or .csv");
    }

    ExitStatus run(Job& job) override {
        constexpr int64_t usualRows = 20;
        if (m_query.isDescending && !m_query.sortBy)
            fail(ErrorKind::Usage, "--descending needs --sort");
        if (m_limit.value_or(0) < 0)
            fail(ErrorKind::Usage, "--limit must be at least 0");
        const SourcePtr source = m_source.open(job);
        auto [table, coverage] = m_table.load(source, m_source.location, job);
        if (m_where)
            m_query.filter = filterFor(*m_where, table);
        m_query.limit = m_limit.value_or(m_json || m_output ? INT64_MAX : usualRows);
        const RowSet rows = selectRows(table, m_query, job);
        if (m_output)
            write(table, rows, job);
        for (const auto& [name, values] : table.columns) {
            if (const Error* problem = values->problem())
                coverage.unread.push_back({values->name, problem->within(values->place())});
        }
        std::erase_if(table.columns,
                      [](const SampleTable::Column& column) { return !hasOneCellEach(*column.values); });
        const ArrayPtr chosen = chosenRows(table, rows, job);
        if (m_json)
            printJson(*chosen, rows, coverage, job);
        else if (!m_output)
            printRows(*chosen, rows, job);
        if (!m_json)
            printLine(
                fmt::format("{} of {}{}", formatCount(rows.total), formatCount(table.count, "sample"),
                            rows.total > std::ssize(rows.indices)
                                ? fmt::format("; the first {} are {}", formatCount(std::ssize(rows.indices)),
                                              m_output ? "written" : "shown")
                                : ""));
        return conclude(coverage, Verdict::Figures);
    }

private:
    void write(const SampleTable& table, const RowSet& rows, Job& job) const {
        Array all = *chosenRows(table, rows, job);
        std::vector<Table::Column>& columns = std::get<Table>(all.layout).columns;
        if (!table.find("indices")) {
            Block indices = Block::allocate(DType::Int64, {std::ssize(rows.indices)});
            std::ranges::copy(rows.indices, indices.writable<int64_t>().begin());
            columns.push_back({"indices", arrayOf("indices", indices)});
            ++all.shape[1];
        }
        const Slice whole = Slice::all(all.shape);
        const auto written = std::make_shared<const Array>(std::move(all));
        exportArrays({.items = {{written->name, written, whole}}}, *m_output, job);
    }

    static void printJson(const Array& chosen, const RowSet& rows, const Coverage& coverage, Job& job) {
        JsonPrinter out;
        out.open('{');
        out.members({{"total", std::to_string(rows.total)}, {"indices", formatIndex(rows.indices)}});
        out.key("columns");
        out.open('{');
        for (const auto& [name, values] : chosen.table()->columns) {
            out.key(name);
            printJsonColumn(out, *values, job);
        }
        out.close('}');
        out.members(membersOf({coverage.unread}));
        out.close('}');
        out.finish();
    }

    static void printRows(const Array& chosen, const RowSet& rows, Job& job) {
        constexpr int64_t mostColumns = 24;
        constexpr size_t longestCell = 60;
        const Box box{Range::all(chosen.shape[0]), Range::all(std::min(chosen.shape[1], mostColumns))};
        std::vector<std::vector<std::string>> lines{{"index"}};
        for (const int64_t index : rows.indices)
            lines.push_back({std::to_string(index)});
        const Cells cells(chosen, box, job);
        for (int64_t column = 0; column < box[1].count; ++column)
            lines[0].push_back(chosen.table()->columns[column].name);
        for (int64_t position = 0; position < cells.count(); ++position) {
            std::string text = cells.isMissing(position) ? "--" : cells.textAt(position, longestCell);
            if (const std::optional<std::string_view> name = cells.classAt(position))
                text.append(" ").append(*name);
            if (characterCount(text) > longestCell && cells.dtypeAt(position) == DType::String)
                text = QString::fromStdString(text).left(longestCell).toStdString() + "…";
            lines[position / box[1].count + 1].push_back(std::move(text));
        }
        if (chosen.shape[1] > mostColumns)
            lines[0].push_back(fmt::format("(and {})", formatCount(chosen.shape[1] - mostColumns, "column")));
        printTable(lines);
    }

    SourceArguments m_source;
    TableArguments m_table;
    RowQuery m_query;
    std::optional<std::string> m_where;
    std::optional<int64_t> m_limit;
    std::optional<std::string> m_output;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> samplesCommand() {
    return std::make_unique<Samples>();
}

} // namespace tg::cli
