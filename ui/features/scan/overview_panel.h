#pragma once

#include "ui/features/scan/overview_model.h"

#include <QDockWidget>

class QLabel;
class QTableView;
class QToolButton;

namespace tg::ui {

/// The table of every array in the source on show.
class OverviewPanel : public QDockWidget {
    Q_OBJECT

public:
    OverviewPanel(Workbench& workbench, Scans& scans);

private:
    void connectRows();
    bool isOnShow(const std::string& array) const;
    void goTo(const std::string& array, FindTarget target);
    void comeForward();
    void follow();
    void fitColumns();
    void widenNumbersInSight();
    void summarise();
    void markShown();
    void choose(const QModelIndex& row);
    void askToExport();

    Workbench& m_workbench;
    Scans& m_scans;
    OverviewModel* m_model;
    QTableView* m_table;
    QLabel* m_summary;
    QToolButton* m_resume;
    QAction* m_export;
    Location m_fittedLocation;
    /// The value to go to once its array is on show.
    std::optional<std::pair<std::string, FindTarget>> m_sought;
    bool m_isMarking = false;
};

} // namespace tg::ui
