#pragma once

#include "ui/features/workbench.h"

#include <set>

namespace tg::ui {

/// Gives names to the sources that take them: from --names, from a file that the user chooses, and
/// from a dropped file that is no source itself.
class NameFiles : public QObject {
    Q_OBJECT

public:
    explicit NameFiles(Workbench& workbench);

    QAction* choosing() const { return m_choosing; }

private:
    void choose();
    void tryUnopenedFiles();
    /// `isGuess`: if the file turns out not to be text, it keeps the error that it had as a source.
    void apply(const Location& path, bool isGuess);
    void followShown();

    Workbench& m_workbench;
    QAction* m_choosing;
    /// The last that was on show of a source that takes names.
    Location m_location;
    ShowArray m_request;
    std::set<Location> m_tried;
    QString m_notice; ///< Held back until the renamed array is on show, which clears the banner.
};

} // namespace tg::ui
