#pragma once

#include "ui/features/records/feature_model.h"
#include "ui/features/workbench.h"

#include <QDockWidget>
#include <QSortFilterProxyModel>

class QTableView;

namespace tg::ui {

/// The feature table, below the view while the source has records.
class FeaturePanel : public QDockWidget {
    Q_OBJECT

public:
    explicit FeaturePanel(Workbench& workbench);

    /// Whether the user wants the table.
    QAction* toggle() const { return m_toggle; }

Q_SIGNALS:
    void chosen(const tg::ColumnSummary& feature);

private:
    void refresh();
    void markShown();
    void choose(const QModelIndex& row);

    Workbench& m_workbench;
    FeatureModel m_model;
    QSortFilterProxyModel m_sorted;
    QTableView* m_table;
    QAction* m_toggle;
    std::weak_ptr<const Source> m_listed;
    bool m_isMarking = false;
    LatestJob m_listing;
};

} // namespace tg::ui
