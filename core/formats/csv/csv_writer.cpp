#include "core/formats/csv/csv.h"
#include "core/text/csv_text.h"
#include "core/work/runtime.h"

namespace tg {
namespace {

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    const ExportItem& item = request.items.front();
    const Shape shape = item.slice.shape();
    const int64_t columns = shape.size() < 2 ? 1 : shape.back();
    // Text is several times the size of its values, so what does not fit the budget waits for its turn.
    const int64_t mostText = job.runtime().tileBudget() / 4;
    Turnstile writers;
    forEachRunOfCells(
        *item.array, item.slice.box, job, [&](int64_t number, int64_t first, const Cells& cells) {
            const int64_t count = cells.count();
            const bool areNumbers = item.array->isRegular() && item.array->dtype != DType::String &&
                                    item.array->dtype != DType::Bool;
            int64_t done = 0;
            const auto nextText = [&] {
                job.checkCancelled();
                std::string text;
                while (done < count && std::ssize(text) < mostText) {
                    if (areNumbers)
                        text += cells.textAt(done);
                    else if (columns == 1 && cells.isMissing(done))
                        text += "\"\""; // Readers pass over an empty line.
                    else
                        text += csvCellAt(cells, done, ',');
                    ++done;
                    text += (first + done) % columns == 0 ? '\n' : ',';
                }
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
