#pragma once

#include "core/samples/export/sample_export.h"
#include "ui/features/samples/export/export_scopes.h"
#include "ui/features/workbench.h"

#include <QDialog>

class QButtonGroup;
class QComboBox;
class QLabel;

namespace tg::ui {

class PathField;

/// Asks which samples to export, in which format and where to, and says beforehand how many they are and what
/// the format leaves out. It closes as the export starts.
class SampleExportDialog : public QDialog {
    Q_OBJECT

public:
    explicit SampleExportDialog(Workbench& workbench);

    void accept() override;

private:
    /// What a scope holds.
    struct Count {
        int64_t samples = 0;
        size_t splits = 0;
        QString text;
        bool areAllExcluded = false;
    };

    ExportScope scope() const;
    SampleFormat format() const;
    /// Why the samples are not yet known. Empty if they are.
    QString reasonToWait() const;
    /// Why nothing can be exported, however long one waits. Empty if there is no such reason.
    QString refusal() const;
    /// Counts again if the samples have changed.
    void follow();
    void showCounts(const std::vector<Count>& counts);
    void useChosenFormat();
    void followPath();
    void plan();
    QString obstacleAtPath() const;
    void check();

    Workbench& m_workbench;
    QButtonGroup* m_what;
    QComboBox* m_format;
    PathField* m_path;
    QLabel* m_remarks;
    QLabel* m_note;
    QPushButton* m_export = nullptr;

    /// Null while there is reason to wait.
    std::shared_ptr<const ExportBasis> m_basis;
    bool m_isCounted = false;
    /// Of the scope and format that are chosen, without the means to write.
    std::optional<SampleExportPlan> m_plan;
    LatestJob m_working;
};

} // namespace tg::ui
