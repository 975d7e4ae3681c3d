#pragma once

#include "ui/features/workbench.h"

class QBoxLayout;
class QLabel;
class QToolButton;

namespace tg::ui {

enum class Icon;

/// Buttons for the main commands, and the name of the array on show. It lies in the menu bar, beside the
/// menus, so that it takes no row from the view. In a narrow window the buttons lose their words.
class ToolBar : public QWidget {
public:
    /// Once all features are installed: it finds their actions by name. `waysToOpen` go in a menu.
    ToolBar(Workbench& workbench, const QList<QAction*>& waysToOpen);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// Without a `word`, it has only its icon.
    QToolButton* add(const char* actionName, Icon icon, const QString& word, const QString& help);
    void fitBesideMenus();
    void followShown();

    Workbench& m_workbench;
    QBoxLayout* m_row;
    QLabel* m_title;
    QToolButton* m_timeline = nullptr;
    /// In the order in which they lose their words.
    QList<QToolButton*> m_worded;
    /// What it needs with all its words.
    int m_fullWidth = 0;
};

} // namespace tg::ui
