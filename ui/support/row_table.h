#pragma once

#include <QString>

class QAbstractItemModel;
class QTableView;

namespace tg::ui {

/// A table of compact rows, of which one at a time is selected.
QTableView* rowTable(QAbstractItemModel* model, const char* objectName, const QString& accessibleName);

} // namespace tg::ui
