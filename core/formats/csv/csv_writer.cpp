#include "core/formats/csv/csv.h"
#include "core/formats/text_table/spelling.h"
#include "core/text/csv_text.h"
#include "core/work/runtime.h"

namespace tg {
namespace {

/// pandas' own word for a missing value, which is missing for us even among text.
constexpr std::string_view missingMark = "<NA>";

/// Also in quotes if a reader might take it for something else: a number, a gap, a comment or several cells.
std::string textCell(std::string_view text, bool isAloneInRow, bool isAlwaysQuoted = false) {
    const std::string_view core = text_table::trimmed(text);
    const bool mayMislead = isAlwaysQuoted || core.size() != text.size() ||
                            text_table::spellingOf(core).bits != text_table::spelt::Text ||
                            text.starts_with('#') || text.starts_with("sep=") ||
                            (isAloneInRow && text.find_first_of(" |") != text.npos);
    return csvCell(text, ',', mayMislead);
}

/// Whether a column of strings may hold only what reads as numbers or bools, as far as its first rows tell.
bool mayPassForNumbers(const ColumnSlice& column, Job& job) {
    using namespace text_table;
    const Array& values = *column.values;
    Box start = column.slice.box;
    if (values.dtype != DType::String || values.items() || values.problem() || start.size() != 1)
        return false;
    start[0] = start[0].part(0, std::min<int64_t>(start[0].count, 100));
    const Cells cells(values, start, job);
    Spellings all = 0;
    for (int64_t i = 0; i < cells.count(); ++i)
        all |= cells.isMissing(i) ? 0 : spellingOf(trimmed(cells.textAt(i))).bits;
    return (all & (spelt::Text | spelt::Time)) == 0 &&
           ((all & (spelt::Number | spelt::Bool)) != 0 || start[0].count < column.slice.box[0].count);
}

/// Writes the cells of one array or table.
class CellWriter {
public:
    CellWriter(const ExportItem& item, Job& job)
        : m_array(*item.array),
          m_columns(m_array.table() ? columnsIn(m_array, item.slice) : std::vector<ColumnSlice>()) {
        const Shape shape = item.slice.shape();
        m_width = m_array.table() ? std::ssize(m_columns) : shape.size() < 2 ? 1 : shape.back();
        m_areNumbers = m_array.isRegular() && m_array.dtype != DType::String && m_array.dtype != DType::Bool;
        const auto numbers = std::ranges::find_if(
            m_columns, [&](const ColumnSlice& column) { return !isWrittenAsText(*column.values); });
        m_markedColumn = numbers != m_columns.end() ? numbers - m_columns.begin() : 0;
        // Quotes around its name tell our reader that those around a column's numbers mean text.
        for (int64_t i = 0; i < std::ssize(m_columns); ++i)
            m_header += textCell(m_array.table()->columns[item.slice.box.back().at(i)].name, m_width == 1,
                                 mayPassForNumbers(m_columns[i], job)) +
                        (i + 1 < m_width ? ',' : '\n');
    }

    const std::string& header() const { return m_header; }

    /// The cell at `position` of a run that begins with the cell `first`, and the comma or line end after it.
    void append(std::string& text, const Cells& cells, int64_t first, int64_t position) const {
        const int64_t column = (first + position) % m_width;
        if (m_areNumbers)
            text += cells.textAt(position);
        else if (cells.isMissing(position))
            text += missingCell(cells, position, column);
        else if (const auto name = m_columns.empty() ? std::nullopt : cells.classAt(position))
            text += textCell(*name, m_width == 1);
        else if (valuesOf(column).pictures() ||
                 (!m_columns.empty() && cells.dtypeAt(position) == DType::String))
            text += textCell(cells.textAt(position), m_width == 1);
        else if (cells.dtypeAt(position) == DType::String)
            text += csvCell(cells.textAt(position), ',', text_table::isMissingWord(cells.textAt(position)));
        else
            text += csvCellAt(cells, position, ',');
        text += column + 1 == m_width ? '\n' : ',';
    }

private:
    const Array& valuesOf(int64_t column) const {
        return m_columns.empty() ? m_array : *m_columns[column].values;
    }

    /// Lists, the paths of pictures and a table's classes are, too.
    bool isWrittenAsText(const Array& values) const {
        return values.dtype == DType::String || values.items() ||
               (m_array.table() && (values.categories || values.shape.size() >= m_array.shape.size()));
    }

    /// Readers may pass over a row with nothing in it, so such a row has a mark in one cell.
    std::string_view missingCell(const Cells& cells, int64_t position, int64_t column) const {
        const bool isText = isWrittenAsText(valuesOf(column));
        if (column != m_markedColumn || (m_columns.empty() && !isText && m_width > 1))
            return "";
        const int64_t rowEnd = std::min(position - column + m_width, cells.count());
        for (int64_t i = std::max<int64_t>(0, position - column); i < rowEnd; ++i) {
            if (!cells.isMissing(i))
                return "";
        }
        return isText ? missingMark : "\"\"";
    }

    const Array& m_array;
    std::vector<ColumnSlice> m_columns;
    int64_t m_width = 1;
    /// Any reader takes "" among numbers for a missing value, so it is the first such column if there is one.
    int64_t m_markedColumn = 0;
    bool m_areNumbers = false;
    std::string m_header;
};

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    const ExportItem& item = request.items.front();
    const CellWriter writer(item, job);
    out.write(writer.header());
    // Text is several times the size of its values, so what does not fit the budget waits for its turn.
    const int64_t mostText = job.runtime().tileBudget() / 4;
    Turnstile writers;
    forEachRunOfCells(*item.array, item.slice.box, job,
                      [&](int64_t number, int64_t first, const Cells& cells) {
                          const int64_t count = cells.count();
                          int64_t done = 0;
                          const auto nextText = [&] {
                              job.checkCancelled();
                              std::string text;
                              while (done < count && std::ssize(text) < mostText)
                                  writer.append(text, cells, first, done++);
                              return text;
                          };
                          std::string text = nextText();
                          writers.pass(number, job, [&] {
                              for (; !text.empty(); text = nextText())
                                  out.write(text);
                          });
                      });
}

} // namespace

std::string csvCellAt(const Cells& cells, int64_t position, char separator) {
    if (cells.isMissing(position))
        return {};
    std::string text = cells.textAt(position);
    // The text of a number is ours, and only a string is the file's.
    if (cells.dtypeAt(position) == DType::String)
        return csvCell(text, separator);
    if (cells.dtypeAt(position) == DType::Bool && cells.isPlain(position))
        return text == "True" ? "1" : "0";
    return text;
}

const Writer csvWriter{".csv", "Comma-separated values", false, write, true};

} // namespace tg
