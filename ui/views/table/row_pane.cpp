#include "ui/views/table/row_pane.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/record_page.h"

#include <QBoxLayout>
#include <QScopedValueRollback>

namespace tg::ui {

RowPane::RowPane(JobRunner& jobs, std::function<void(const CellRect&)> chosen)
    : m_title(new ElidedLabel), m_page(new RecordPage(jobs, RecordPage::Detail::Full)) {
    m_title->setObjectName("rowTitle");
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_title->setMargin(3);
    m_page->setObjectName("rowValues");
    m_page->setAccessibleName(tr("Values of the row"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_title);
    layout->addWidget(m_page);
    connect(m_page->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, chosen = std::move(chosen)](const QItemSelection& fields) {
                if (m_isFollowing || fields.isEmpty())
                    return;
                const int last = static_cast<int>(m_row.size()) - 1;
                CellRect cell = m_cell;
                if (m_array->table() && (m_spec.columnAxis == last || m_spec.rowAxis == last))
                    (m_spec.rowAxis == last ? cell.row : cell.column) = fields.first().top();
                chosen(cell);
            });
}

void RowPane::follow(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cell) {
    const QScopedValueRollback following(m_isFollowing, true);
    const bool isTable = array && array->table();
    Box row = array ? spec.boxOf(cell) : Box();
    if (isTable)
        row.back() = spec.box.back();
    const bool isSameRow = array == m_array && row == m_row;
    const int last = static_cast<int>(row.size()) - 1;
    const auto fieldOf = [&](const CellRect& at) {
        return static_cast<int>(!isTable ? 0 : spec.rowAxis == last ? at.row : at.column);
    };
    const bool isSameField = m_array && fieldOf(cell) == fieldOf(m_cell);
    m_array = array;
    m_spec = spec;
    m_cell = cell;
    m_row = row;
    if (!array) {
        m_title->clear();
        return m_page->clear();
    }
    const Box place(row.begin(), row.end() - (isTable ? 1 : 0));
    if (!isSameRow) {
        QStringList indices;
        for (const Range& range : place)
            indices << QString::number(range.start);
        m_title->setText(indices.isEmpty() ? tr("Values") : tr("Row %1").arg(indices.join(", ")));
        m_page->showFields(isTable ? static_cast<int>(row.back().count) : 1, [array, row, place](int number) {
            if (!array->table())
                return RecordField{array->name, array, place};
            const Table::Column& column = array->table()->columns[row.back().at(number)];
            return RecordField{column.name, column.values, place};
        });
    }
    // From row to row, the page stays where the user has scrolled it.
    if (!isSameField)
        m_page->mark(fieldOf(cell));
}

} // namespace tg::ui
