#include "ui/support/row_table.h"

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
    table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 5);
    table->horizontalHeader()->setHighlightSections(false);
    return table;
}

} // namespace tg::ui
