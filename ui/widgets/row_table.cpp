#include "ui/widgets/row_table.h"

#include <QAction>
#include <QHeaderView>
#include <QTableView>

namespace tg::ui {

QTableView* rowTable(QAbstractItemModel* model, const char* objectName, const QString& accessibleName) {
    auto* table = new QTableView;
    table->setModel(model);
    table->setObjectName(objectName);
    table->setAccessibleName(accessibleName);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setAlternatingRowColors(true);
    table->setShowGrid(false);
    table->setTabKeyNavigation(false);
    table->setWordWrap(false);
    table->setTextElideMode(Qt::ElideMiddle); // Without its exponent, a number reads as another.
    table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 5);
    table->horizontalHeader()->setHighlightSections(false);
    return table;
}

void sortByHeader(QTableView& table) {
    QHeaderView* header = table.horizontalHeader();
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorClearable(true);
    header->setToolTip(QObject::tr("Click to sort, or press S in a column"));
    table.setSortingEnabled(true);
    QObject::connect(header, &QHeaderView::sortIndicatorChanged, &table, &QTableView::scrollToTop);
    QAction* sort = table.addAction(QObject::tr("Sort by This Column"), Qt::Key_S, &table, [&table, header] {
        const int column = std::max(0, table.currentIndex().column());
        const auto first = static_cast<Qt::SortOrder>(
            table.model()->headerData(column, Qt::Horizontal, Qt::InitialSortOrderRole).toInt());
        if (header->sortIndicatorSection() != column)
            header->setSortIndicator(column, first);
        else if (header->sortIndicatorOrder() == first)
            header->setSortIndicator(column,
                                     first == Qt::AscendingOrder ? Qt::DescendingOrder : Qt::AscendingOrder);
        else
            header->setSortIndicator(-1, Qt::AscendingOrder);
    });
    sort->setShortcutContext(Qt::WidgetShortcut);
}

} // namespace tg::ui
