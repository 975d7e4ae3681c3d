#pragma once

#include "ui/features/workbench.h"

#include <QDialog>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QLabel;

namespace tg::ui {

class PathField;

/// Asks what to export, in which format, and where to. It closes as the export starts.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    /// There must be a choice.
    ExportDialog(Workbench& workbench, std::vector<ExportChoice> choices);

    void accept() override;

private:
    const ExportRequest& request() const;
    void useChosenFormat();
    void check();

    Workbench& m_workbench;
    std::vector<ExportChoice> m_choices;
    QButtonGroup* m_what;
    QComboBox* m_format;
    QCheckBox* m_compress;
    PathField* m_path;
    QLabel* m_note;
    QPushButton* m_export = nullptr;
};

} // namespace tg::ui
