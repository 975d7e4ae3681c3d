#include "ui/widgets/cell_text.h"

#include "core/base/limits.h"
#include "core/engine/cells.h"
#include "core/formats/csv/csv.h"
#include "core/render/masking.h"
#include "core/text/text.h"
#include "ui/state/axis_text.h"
#include "ui/support/text.h"

namespace tg::ui {

std::string describeCell(const Array& array, const PlaneSpec& spec, int64_t row, int64_t column, Job& job) {
    Slice cell = Slice::of(spec.boxOf({row, column, 1, 1}));
    for (int axis = 0; axis < std::ssize(cell.box); ++axis)
        cell.dropped[axis] = axis != spec.channelAxis;
    const Cells read(array, cell.box, job);
    constexpr size_t longestString = 300;
    std::string values;
    bool hasValue = false;
    for (int64_t i = 0; i < read.count(); ++i) {
        const bool isMissing = read.isMissing(i) || isMasked(array, read, i);
        std::string text = isMissing ? "missing" : read.textAt(i, longestString);
        if (const std::optional<std::string_view> name = read.classAt(i); name && !isMissing)
            text += fmt::format(" {}", *name);
        hasValue = hasValue || !isMissing;
        values += (i > 0 ? ", " : "") + (text.size() > longestString
                                             ? fmt::format("a string of {}", formatBytes(std::ssize(text)))
                                             : text);
    }
    const std::string unit = hasValue ? followedByUnit({}, array.unit).toStdString() : "";
    const std::string place = describePlace(array, cell.box, job).toStdString();
    return fmt::format(fmt::runtime(read.count() > 1 ? "[{}] = ({})" : "[{}] = {}"),
                       formatSlice(cell, array.shape), values) +
           unit + (place.empty() ? "" : "  at " + place);
}

bool isMasked(const Array& array, const Cells& cells, int64_t position) {
    return dtypeKind(array.dtype) == DTypeKind::Float && masksWithNan(array) &&
           cells.textAt(position) == "nan";
}

const Table::Column* columnAt(const Array& array, const PlaneSpec& spec, int axis, int64_t position) {
    const bool runsOverColumns = array.table() && axis + 1 == std::ssize(array.shape);
    return runsOverColumns ? &array.table()->columns[spec.box[axis].at(position)] : nullptr;
}

QString headingOf(const Array& array, const PlaneSpec& spec, int axis, int64_t position) {
    if (const Table::Column* column = columnAt(array, spec, axis, position))
        return shownText(column->name);
    return axis == noAxis ? QString() : QString::number(spec.box[axis].at(position));
}

std::string cellsAsText(const Array& array, const PlaneSpec& spec, const CellRect& cells, Job& job,
                        int tileAxis) {
    constexpr int64_t mostCopied = 1'000'000;
    const Box box = spec.boxOf(cells);
    if (const int64_t count = elementCount(shapeOf(box)); count > mostCopied)
        fail(ErrorKind::OverLimit, "{} values are over the limit of {} for copying; export them instead",
             formatCount(count), formatCount(mostCopied));
    constexpr int64_t mostInLists = 20'000'000;
    int64_t listed = 0;
    for (const ColumnSlice& column :
         array.table() ? columnsIn(array, Slice::of(box)) : std::vector<ColumnSlice>())
        listed = checkedAdd(listed, column.values->problem() ? 0 : elementCount(column.slice.shape()));
    if (listed > mostInLists)
        fail(ErrorKind::OverLimit,
             "the cells hold {} values, over the limit of {} for copying; export them instead",
             formatCount(listed), formatCount(mostInLists));
    const Cells read(array, box, job);
    verifyCells(array, box, job);
    std::string text;
    const int64_t tileStride =
        tileAxis == noAxis ? 0 : elementCount(Shape(read.shape().begin() + tileAxis + 1, read.shape().end()));
    for (int64_t line = 0; line < spec.along(tileAxis).count * cells.rows; ++line) {
        const int64_t tile = line / cells.rows;
        const int64_t row = line % cells.rows;
        if (tile > 0 && row == 0)
            text += '\n';
        for (int64_t column = 0; column < cells.columns; ++column) {
            for (int64_t channel = 0; channel < spec.along(spec.channelAxis).count; ++channel) {
                const int64_t position =
                    tile * tileStride + spec.positionIn(read.shape(), row, column, channel);
                text += csvCellAt(read, position, '\t') + '\t';
            }
        }
        text.back() = '\n';
    }
    if (read.count() == 1)
        text.pop_back();
    return text;
}

void Readout::lookUp(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cell,
                     const Suffix& suffix) {
    if (!array || cell.isEmpty() || !spec.allCells().contains(cell.row, cell.column)) {
        m_job.cancel();
        m_show({});
        return;
    }
    m_job.start(
        {},
        [array, spec, cell, suffix](Job& job) {
            return describeCell(*array, spec, cell.row, cell.column, job) + (suffix ? suffix(job) : "");
        },
        [this](Result<std::string> text) { m_show(text ? shownText(*text) : sentenceOf(text.error())); });
}

} // namespace tg::ui
