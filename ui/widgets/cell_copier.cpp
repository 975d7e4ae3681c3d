#include "ui/widgets/cell_copier.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/cell_text.h"

#include <QApplication>
#include <QClipboard>

namespace tg::ui {

void CellCopier::copy(const ArrayPtr& array, const SliceState& state,
                      const std::optional<CellRect>& selection) {
    PlaneSpec plane = state.plane();
    const int tileAxis = state.tileAxis();
    if (tileAxis != noAxis)
        plane.box[tileAxis] = state.sliderRange(tileAxis);
    const CellRect cells = selection.value_or(plane.allCells());
    const int64_t count = plane.along(tileAxis).count * cells.rows * cells.columns;
    const auto asText = [=](Job& job) {
        return QString::fromStdString(cellsAsText(*array, plane, cells, job, tileAxis));
    };
    m_copying.start({Priority::OnScreen, tr("Copying")}, asText, [this, count](const Result<QString>& text) {
        if (!text) {
            Q_EMIT failed(sentenceOf(text.error()));
            return;
        }
        QApplication::clipboard()->setText(*text);
        Q_EMIT copied(tr("Copied %1").arg(shownText(formatCount(count, "cell"))));
    });
}

} // namespace tg::ui
