#pragma once

#include "ui/state/view_state.h"

#include <QStringList>

class QCommandLineParser;

// The flags of `tensorglass` that say what to show, in both directions.
namespace tg::ui {

/// A command line that is being put together. It never holds the secrets of a URL.
struct CommandLine {
    QStringList words;
    /// A URL has lost its password or query, so the command may not be enough to open it.
    bool lacksSecrets = false;
    /// `writeViewFlags` is to leave out what has been chosen for the samples.
    bool omitsSamples = false;

    /// As in "--flag=value".
    void add(const char* flag, const std::string& value);
    /// Without a `flag`, as a word of its own.
    void addLocation(const Location& location, const char* flag = nullptr);
};

void declareViewFlags(QCommandLineParser& parser);
/// Throws Usage.
ShowAs readViewFlags(const QCommandLineParser& parser);
/// Of --raw and --dtype. Throws Usage.
Interpretation readInterpretation(const QCommandLineParser& parser);
/// The flags that bring `state` back, which must have a view. They leave out the zoom, part and frames that a
/// view has at first.
void writeViewFlags(const ViewState& state, CommandLine& command);

/// One line for a POSIX shell. Control characters are written as escapes, in bash's $'…'.
QString shellLine(const QStringList& words);

} // namespace tg::ui
