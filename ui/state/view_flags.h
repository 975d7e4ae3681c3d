#pragma once

#include "ui/state/array_ref.h"

#include <QStringList>

class QCommandLineParser;

namespace tg::ui {

// The options of `tensorglass` that say what to show, in both directions.

void declareViewOptions(QCommandLineParser& parser);
/// Throws Usage.
ShowRequest requestFrom(const QCommandLineParser& parser);
/// Leaves out the zoom, part and frames that a view has at first.
QStringList argumentsFor(const ShowRequest& request);

/// One line for a POSIX shell. Control characters are written as escapes, in bash's $'…'.
QString shellLine(const QStringList& words);

} // namespace tg::ui
