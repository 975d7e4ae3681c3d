#pragma once

#include "ui/features/workbench.h"
#include "ui/widgets/plot/plot_widget.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;

namespace tg::ui {

class PathField;

/// Asks for a title and a file, and saves the current view's plot once that is final.
class FigureDialog : public QDialog {
public:
    /// Or tells the user that there is no plot.
    static void openIn(Workbench& workbench);

    void accept() override;

private:
    FigureDialog(Workbench& workbench, const Figure& figure);

    void suggestTitle();
    void check();
    void saveIfFinal();

    Workbench& m_workbench;
    QComboBox* m_what;
    QLineEdit* m_title;
    PathField* m_path;
    QLabel* m_note;
    QPushButton* m_save;
    LatestJob m_titling;
    bool m_isWaiting = false;
};

} // namespace tg::ui
