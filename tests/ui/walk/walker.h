#pragma once

#include "tests/support/files.h"
#include "tests/support/model.h"
#include "tests/ui/walk/scene.h"
#include "tests/ui/walk/walk_log.h"
#include "ui/shell/main_window.h"

#include <QEventLoop>

class QFileDialog;

namespace tg::test {

/// Uses a window at random, through whatever actions and controls it finds there. It opens only
/// `locations` and `scenes`, writes only in `scratch`, and leaves alone all that would ask for an address.
class Walker : public QObject {
public:
    Walker(ui::MainWindow& window, const Scratch& scratch, QStringList locations, std::vector<Scene> scenes,
           uint64_t seed, WalkLog& log);

    /// Puts back the files that it has changed.
    ~Walker() override;

    /// It ends with no dialog open, but with jobs in flight.
    void walk(int steps);

private:
    void next();
    void step();
    bool closeADialog();
    void answerPopup(QWidget& popup);
    void answerFileDialog(QFileDialog& dialog);
    void useDialog(QWidget& dialog);
    void open();
    void giveFlags();
    void changeTheFile();
    void changeTheRun(const std::string& folder);
    void triggerAction();
    void useControl(QWidget& surface);
    void useWidget(QWidget& widget);
    void typeIn(QWidget& box);
    void point(QWidget& widget, QPoint from);
    void pressKey(QWidget& widget);

    QString outPath(const QString& extension);
    QString textFor(const QWidget& box);
    QString anyText();
    QPoint pointIn(const QRect& area);
    template <typename List> auto anyOf(const List& list) {
        return std::data(list)[m_random.below(std::ssize(list))];
    }
    template <typename T> T anyOf(std::initializer_list<T> list) {
        return list.begin()[m_random.below(std::ssize(list))];
    }

    ui::MainWindow& m_window;
    const Scratch& m_scratch;
    QStringList m_locations;
    std::vector<Scene> m_scenes;
    Random m_random;
    WalkLog& m_log;
    QEventLoop m_loop;
    int m_stepsLeft = 0;
    /// What the files held before the walk changed them.
    std::map<std::string, std::string> m_originals;
};

} // namespace tg::test
