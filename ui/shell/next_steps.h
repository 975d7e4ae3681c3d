#pragma once

#include "ui/features/workbench.h"

class QLabel;
class QPushButton;

namespace tg::ui {

/// Advice and buttons that suit the reason why the source on show did not open. Otherwise it is hidden.
class NextSteps : public QWidget {
public:
    explicit NextSteps(Workbench& workbench);

private:
    void follow();

    Workbench& m_workbench;
    QLabel* m_advice;
    QPushButton* m_retry;
    QPushButton* m_openParent;
    QPushButton* m_openOther;
    QPushButton* m_openUrl;
};

} // namespace tg::ui
