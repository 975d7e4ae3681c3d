#include "ui/views/entries/entries_view.h"

#include "core/engine/sparse_reader.h"
#include "core/render/pattern.h"
#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/views/entries/density_canvas.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/row_table.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>
#include <QToolButton>

namespace tg::ui {
namespace {

constexpr int64_t mostRows = 1'000'000;

QString summaryOf(const Array& array) {
    const int64_t stored = array.sparse()->storedCount;
    const QString text =
        EntriesView::tr("%1 stored, of %2")
            .arg(shownText(formatCount(stored)), shownText(formatCount(elementCount(array.shape))));
    return stored <= mostRows ? text
                              : EntriesView::tr("%1. The table has the first %2")
                                    .arg(text, shownText(formatCount(mostRows)));
}

} // namespace

EntriesView::EntriesView(JobRunner& jobs, QAction* exporting)
    : View({"entries", tr("Entries"), ViewAxes::Own}), m_summary(new ElidedLabel), m_rowAxis(new QComboBox),
      m_columnAxis(new QComboBox), m_table(rowTable(&m_model, "entriesTable", tr("Stored entries"))),
      m_picture(new DensityCanvas), m_legend(new ElidedLabel), m_halves(new QSplitter), m_listing(jobs),
      m_drawing(jobs) {
    m_picture->setObjectName("pattern");
    m_legend->setObjectName("legend");
    m_legend->setAlignment(Qt::AlignCenter);
    m_rowAxis->setAccessibleName(tr("The axis that runs down the pattern"));
    m_columnAxis->setAccessibleName(tr("The axis that runs across the pattern"));
    setFocusProxy(m_table);
    auto* exportButton = new QToolButton;
    exportButton->setDefaultAction(exporting);

    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(4, 0, 4, 0);
    controls->addWidget(m_summary, 1);
    for (QComboBox* axis : {m_rowAxis, m_columnAxis}) {
        axis->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        controls->addWidget(axis);
        connect(axis, &QComboBox::activated, this, &EntriesView::layOutPattern);
    }
    controls->addWidget(exportButton);
    m_halves->setChildrenCollapsible(false);
    m_halves->addWidget(m_table);
    auto* pattern = new QWidget;
    auto* column = new QVBoxLayout(pattern);
    column->setContentsMargins({});
    column->addWidget(m_picture, 1);
    column->addWidget(m_legend);
    m_halves->addWidget(pattern);
    m_halves->setSizes({800, 1200});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(controls);
    layout->addWidget(m_halves, 1);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &EntriesView::pointAt);
    connect(m_table, &QTableView::activated, this,
            [this](const QModelIndex& entry) { m_picture->mark(cellOf(entry)); });
    ContextMenu::offerForRows(*m_table, [this, exporting](ContextMenu& menu, const QModelIndex& entry) {
        menu.addAction(tr("Show in the Pattern"), this, [this, row = QPersistentModelIndex(entry)] {
            if (row.isValid())
                m_picture->mark(cellOf(row));
        });
        menu.addCopies(entry);
        menu.addCopy(tr("Copy Index"),
                     shownText(fmt::to_string(fmt::join(m_model.indexAt(entry.row()), ", "))));
        menu.addAction(exporting);
    });
    connect(m_picture, &Canvas::viewportChanged, this, &EntriesView::drawPattern);
    connect(m_picture, &Canvas::pointedCellChanged, this, &EntriesView::showReadout);
}

bool EntriesView::accepts(const ArrayRef& shown) const {
    return shown.array && shown.array->sparse();
}

int EntriesView::suitability(const ArrayRef& shown, const Slice& slice) const {
    // A dense picture of so many would be nearly blank. A slice that picks a plane asks for that plane.
    constexpr int64_t mostInPicture = 250'000;
    return elementCount(shown.array->shape) > mostInPicture && elementCount(slice.shape()) > mostInPicture
               ? 20
               : -1;
}

void EntriesView::present(const ArrayRef& shown, const SliceState&) {
    if (std::exchange(m_array, shown.array) == shown.array)
        return;
    m_summary->setText(summaryOf(*m_array));
    offerAxes();
    listEntries();
    layOutPattern();
}

void EntriesView::clear() {
    m_array = nullptr;
    m_listing.cancel();
    m_drawing.cancel();
    m_model.setEntries({});
    m_picture->forgetPicture();
    m_legend->clear();
}

void EntriesView::offerAxes() {
    const auto rank = static_cast<int>(m_array->shape.size());
    for (QComboBox* choice : {m_rowAxis, m_columnAxis}) {
        choice->setVisible(rank > 2);
        if (choice->count() == rank)
            continue;
        choice->clear();
        for (int axis = 0; axis < rank; ++axis)
            choice->addItem((choice == m_rowAxis ? tr("Down: axis %1") : tr("Across: axis %1")).arg(axis));
        choice->setCurrentIndex(rank - (choice == m_rowAxis ? 2 : 1)); // Too few axes give noAxis.
    }
}

void EntriesView::listEntries() {
    m_model.setEntries({});
    m_listing.start(
        {Priority::OnScreen, tr("Reading")},
        [array = m_array](Job& job) { return storedEntries(*array, job, mostRows); },
        [this](Result<SparseEntries> entries) {
            if (!entries) {
                Q_EMIT failed(entries.error());
                return;
            }
            m_model.setEntries(std::move(*entries));
            fitColumns();
        });
}

void EntriesView::fitColumns() {
    m_table->resizeColumnsToContents();
    // That looks only at the first rows, and later indices may be longer.
    for (int axis = 0; axis < std::ssize(m_array->shape); ++axis) {
        const int widest = fontMetrics().horizontalAdvance(QString::number(m_array->shape[axis])) + 12;
        m_table->setColumnWidth(axis, std::max(m_table->columnWidth(axis), widest));
    }
    const int values = static_cast<int>(m_array->shape.size());
    const int widest = fontMetrics().horizontalAdvance(
        dtypeSize(m_array->dtype) > 4 ? "-0.0000000000000000e-00" : "-0.00000000e-00");
    m_table->setColumnWidth(values, std::max(m_table->columnWidth(values), widest + 12));
    const int wanted = m_table->verticalHeader()->sizeHint().width() + m_table->horizontalHeader()->length() +
                       m_table->verticalScrollBar()->sizeHint().width() + 2 * m_table->frameWidth();
    if (wanted > m_table->width())
        m_halves->setSizes({std::min(wanted, width() * 3 / 5), width() - std::min(wanted, width() * 3 / 5)});
}

void EntriesView::layOutPattern() {
    if (!m_array) // Its lists can still be reached while another source opens.
        return;
    m_picture->forgetPicture();
    m_picture->setPlane({wholeBox(m_array->shape), m_rowAxis->currentIndex(), m_columnAxis->currentIndex()});
    m_picture->highlight({});
    pointAt(m_table->currentIndex());
    drawPattern();
}

void EntriesView::drawPattern() {
    if (!m_array)
        return;
    const auto draw = [array = m_array, spec = m_picture->spec(),
                       cells = m_picture->viewport().visibleCells(),
                       most = m_picture->resolution()](Job& job) {
        return std::make_shared<const Plane>(
            sparseDensity(*array, spec.rowAxis, spec.columnAxis, cells, most, job));
    };
    m_drawing.start({Priority::OnScreen, tr("Drawing")}, draw, [this](Result<PlanePtr> density) {
        if (!density) {
            Q_EMIT failed(density.error());
            return;
        }
        m_picture->setDensity(*density);
        m_legend->setText(tr("% stored, of each %1 × %2 cells · wheel zooms")
                              .arg(shownText(formatCount((*density)->rowBin)),
                                   shownText(formatCount((*density)->columnBin))));
        if (m_picture->underMouse())
            showReadout();
    });
}

void EntriesView::showReadout() {
    const CellRect& cell = m_picture->pointedCell();
    const PlanePtr& density = m_picture->density();
    if (!density || cell.isEmpty() || !density->cells.contains(cell.row, cell.column)) {
        Q_EMIT readout({});
        return;
    }
    const CellRect& all = density->cells;
    const int64_t row = (cell.row - all.row) / density->rowBin;
    const int64_t column = (cell.column - all.column) / density->columnBin;
    const auto span = [](int64_t first, int64_t bin, int64_t end) {
        return bin == 1 ? QString::number(first)
                        : QString("%1:%2").arg(first).arg(std::min(first + bin, end));
    };
    Q_EMIT readout(
        tr("Rows %1, columns %2: %3% stored")
            .arg(span(all.row + row * density->rowBin, density->rowBin, all.row + all.rows),
                 span(all.column + column * density->columnBin, density->columnBin, all.column + all.columns),
                 QString::number(density->values[row * density->width() + column], 'g', 3)));
}

CellRect EntriesView::cellOf(const QModelIndex& entry) const {
    const Index index = m_model.indexAt(entry.row());
    const auto along = [&](const QComboBox* axis) {
        return axis->currentIndex() == noAxis ? 0 : index[axis->currentIndex()];
    };
    return {along(m_rowAxis), along(m_columnAxis), 1, 1};
}

void EntriesView::pointAt(const QModelIndex& current) {
    if (!current.isValid())
        return;
    const Index index = m_model.indexAt(current.row());
    m_picture->highlight(cellOf(current));
    Q_EMIT readout(tr("Entry %1 at %2 = %3")
                       .arg(current.row())
                       .arg(shownText(formatIndex(index)),
                            current.siblingAtColumn(m_model.columnCount() - 1).data().toString()));
}

} // namespace tg::ui
