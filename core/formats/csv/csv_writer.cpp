#include "core/engine/tiles.h"
#include "core/formats/csv/csv.h"
#include "core/text/csv_text.h"
#include "core/work/runtime.h"

#include <numeric>

namespace tg {
namespace {

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    const ExportItem& item = request.items.front();
    const Shape shape = item.slice.shape();
    const int64_t columns = shape.size() < 2 ? 1 : shape.back();
    const Shape strides = rowMajorStrides(shapeOf(item.slice.box));
    const Range last = item.slice.box.empty() ? Range::all(1) : item.slice.box.back();
    // Text is several times the size of its values, so what does not fit the budget waits for its turn.
    const int64_t mostText = job.runtime().tileBudget() / 4;
    Turnstile writers;
    forEachTile(*item.array, item.slice.box, TileOrder::RowMajor, job, [&](const Tile& tile) {
        const int64_t first =
            std::inner_product(tile.origin.begin(), tile.origin.end(), strides.begin(), int64_t{0});
        const int64_t count = tile.block.count();
        int64_t done = 0;
        const auto nextText = [&] {
            job.checkCancelled();
            std::string text;
            while (done < count && std::ssize(text) < mostText) {
                text += valueCell(*item.array, tile.block, done, last.at((first + done) % last.count), ',');
                ++done;
                text += (first + done) % columns == 0 ? '\n' : ',';
            }
            return text;
        };
        std::string text = nextText();
        writers.pass(tile.number, job, [&] {
            for (; !text.empty(); text = nextText())
                out.write(text);
        });
    });
}

} // namespace

std::string valueCell(const Array& array, const Block& block, int64_t position, int64_t column,
                      char separator) {
    // A table of records holds the text of its fields, and that of a number is ours, not the file's.
    const Array* field = array.fields.empty() ? nullptr : array.fields[column].get();
    if (field && field->dtype != DType::String && !field->problem())
        return std::string(block.stringAt(position));
    if (block.dtype == DType::String)
        return csvCell(block.stringAt(position), separator);
    if (block.dtype == DType::Bool)
        return block.data.data()[position] != 0 ? "1" : "0";
    return block.textAt(position);
}

const Writer csvWriter{".csv", "Comma-separated values", false, write};

} // namespace tg
