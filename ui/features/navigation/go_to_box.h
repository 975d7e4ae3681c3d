#pragma once

#include "ui/features/navigation/commands.h"
#include "ui/features/workbench.h"

#include <QFrame>
#include <QPointer>

class QLabel;
class QLineEdit;
class QListWidget;

namespace tg::ui {

/// Finds an array in any open source by parts of its name, and shows it. It finds and runs commands too.
class GoToBox : public QFrame {
public:
    explicit GoToBox(Workbench& workbench);
    void open();

private:
    struct Match {
        Location location;
        ArrayPtr array; ///< Null for a command.
        Command command;
    };

    bool eventFilter(QObject* watched, QEvent* event) override;
    void search();
    /// With the commands that match.
    void list(std::vector<Match> arrays);
    void choose();
    /// Gives the focus back.
    void leave();

    Workbench& m_workbench;
    QLineEdit* m_text;
    QListWidget* m_list;
    QLabel* m_hint;
    QPointer<QWidget> m_lastFocus;
    LatestJob m_searching;
    /// Those that were enabled when the box opened.
    std::vector<Command> m_commands;
    std::vector<Match> m_matches;
    bool m_choosesWhenFound = false;
};

} // namespace tg::ui
