#pragma once

#include <QStringList>

namespace tg::ui {
class MainWindow;
}

namespace tg::test {

/// A place to walk from, which chance alone would seldom reach.
struct Scene {
    /// Sources and flags, as `tensorglass` takes them.
    QStringList words;
    /// The object name of a widget to bring up, and of the action that does so unless it is a panel's own.
    const char* widget = nullptr;
    const char* action = nullptr;
};

/// Shows what the words ask for. Throws Usage.
void launch(ui::MainWindow& window, const QStringList& words);

/// Each flag that says what to show, with the placeholder of its value or else an empty string.
QList<std::pair<QString, QString>> viewFlags();

} // namespace tg::test
