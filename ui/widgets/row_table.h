#pragma once

#include <QString>

class QAbstractItemModel;
class QTableView;

namespace tg::ui {

/// A table of compact rows, of which one at a time is selected.
QTableView* rowTable(QAbstractItemModel* model, const char* objectName, const QString& accessibleName);

/// A click on a column's title sorts by it, as does S on one of its cells. A third time undoes that.
void sortByHeader(QTableView& table);

} // namespace tg::ui
