#pragma once

#include <QAction>
#include <QPointer>

namespace tg::ui {

/// An entry of a menu, as Ctrl+P lists it.
struct Command {
    QPointer<QAction> action;
    /// "File ▸ Export…"
    QString path;
    /// In lower case: the words of its own text, and then all others that may be typed for it.
    QStringList ownWords;
    QStringList otherWords;
};

/// All that is enabled in the menus of `bar`, in their order.
std::vector<Command> commandsIn(const QWidget& bar);
/// Those in which each of `typed` begins a word, the closest first.
std::vector<Command> commandsMatching(const std::vector<Command>& commands, const QString& typed);

} // namespace tg::ui
