#pragma once

#include "ui/workbench.h"

#include <QDialog>

class QButtonGroup;
class QComboBox;
class QLabel;
class QLineEdit;

namespace tg::ui {

/// Asks what to export, in which format, and where to. It closes as the export starts.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    /// There must be something to export.
    explicit ExportDialog(Workbench& workbench);

    void accept() override;

private:
    const ExportRequest& request() const;
    QString path() const;
    void useChosenFormat();
    void browse();
    void check();

    Workbench& m_workbench;
    std::vector<ExportChoice> m_choices;
    QButtonGroup* m_what;
    QComboBox* m_format;
    QLineEdit* m_path;
    QLabel* m_note;
    QPushButton* m_export = nullptr;
};

} // namespace tg::ui
