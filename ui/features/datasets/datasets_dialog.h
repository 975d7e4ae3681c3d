#pragma once

#include "core/datasets/fetch.h"
#include "ui/support/jobs.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QTreeWidget;

namespace tg::ui {

class Workbench;

/// The catalogue: downloads a dataset, or finds it in the cache, and opens it.
class DatasetsDialog : public QDialog {
    Q_OBJECT

public:
    explicit DatasetsDialog(Workbench& workbench);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Progress;
    const CatalogueEntry& chosen() const;
    void describe();
    void markCached();
    void fetch();
    void showProgress();
    void setFetching(bool fetching, const QString& status, bool isError = false);

    Workbench& m_workbench;
    QTreeWidget* m_list;
    QLabel* m_about;
    QLineEdit* m_mirror;
    QLineEdit* m_folder;
    QProgressBar* m_bar;
    QLabel* m_status;
    QPushButton* m_open;
    QPushButton* m_cancel;
    std::shared_ptr<Progress> m_progress;
    QTimer m_tick;
    LatestJob m_looking;
    LatestJob m_fetching;
};

} // namespace tg::ui
