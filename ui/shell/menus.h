#pragma once

#include "ui/features/workbench.h"

namespace tg::ui {

class ArrayPage;
class MainWindow;
class SourcePanel;

/// The menu bar, and with it every shortcut.
class Menus : public QObject {
    Q_OBJECT

public:
    Menus(MainWindow& window, ArrayPage& page, SourcePanel& sourcePanel);

    /// Those that the empty window offers too.
    const QList<QAction*>& openActions() const { return m_openActions; }
    /// The entries after Open, down to the recent files.
    QList<QAction*> otherWaysToOpen() const;
    void add(Workbench::Menu menu, QAction* action);
    /// Sets the last feature's entries in the Analyse menu apart from the next one's.
    void endGroup();
    void addViewAction(const View& view);

private:
    void fillFile();
    void fillView(SourcePanel& sourcePanel);
    void fillRecent(QMenu& menu);
    void showAbout();
    /// An entry that would do nothing is greyed. `condition` is asked whenever the view changes.
    void enableWhile(QAction* action, const std::function<bool()>& condition);

    MainWindow& m_window;
    ArrayPage& m_page;
    QMenu* m_file;
    QMenu* m_view;
    QMenu* m_go;
    QMenu* m_samples;
    QMenu* m_analyse;
    QMenu* m_help;
    QList<QAction*> m_openActions;
    /// Features' actions go before these.
    QAction* m_endOfOpen = nullptr;
    QAction* m_endOfExport = nullptr;
    QAction* m_endOfViews = nullptr;
    QAction* m_endOfGo = nullptr;
    int m_viewCount = 0;
};

} // namespace tg::ui
