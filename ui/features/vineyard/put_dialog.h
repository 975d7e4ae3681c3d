#pragma once

#include "ui/features/workbench.h"

#include <QDialog>

class QButtonGroup;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tg::ui {

class AddressBox;

/// Exports into a Vineyard store. It first asks the store whether a name is taken, and if so asks the
/// user. There must be a choice. It deletes itself when it closes.
class PutDialog : public QDialog {
public:
    PutDialog(Workbench& workbench, std::vector<ExportChoice> choices);

    void accept() override;

private:
    ExportRequest request() const;
    /// Any change withdraws the question about replacing.
    void check();
    void askStore();
    void startExport();

    Workbench& m_workbench;
    const std::vector<ExportChoice> m_choices;
    LatestJob m_asking;
    bool m_hasAskedToReplace = false;
    QButtonGroup* m_what;
    AddressBox* m_address;
    QLineEdit* m_name;
    QLabel* m_note;
    QPushButton* m_export = nullptr;
};

} // namespace tg::ui
