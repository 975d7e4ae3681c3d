#pragma once

#include "ui/features/workbench.h"

#include <QFrame>
#include <QPointer>

class QLabel;
class QLineEdit;
class QListWidget;

namespace tg::ui {

/// Finds an array in any open source by parts of its name, and shows it.
class GoToBox : public QFrame {
public:
    explicit GoToBox(Workbench& workbench);
    void open();

private:
    struct Match {
        Location location;
        ArrayPtr array;
    };

    bool eventFilter(QObject* watched, QEvent* event) override;
    void search();
    void list(std::vector<Match> matches);
    void choose();
    /// Gives the focus back.
    void leave();

    Workbench& m_workbench;
    QLineEdit* m_text;
    QListWidget* m_list;
    QLabel* m_hint;
    QPointer<QWidget> m_lastFocus;
    LatestJob m_searching;
    std::vector<Match> m_matches;
    bool m_choosesWhenFound = false;
};

} // namespace tg::ui
