#pragma once

#include "core/text/json_text.h"
#include "ui/shell/main_window.h"

namespace tg::ui {

/// What the user has last selected in one source.
struct Pick {
    /// The array that was on show, or whose rows the samples are.
    std::string array;
    Shape shape;
    std::optional<Slice> rectangle;
    SampleRuns samples;
    /// In their place, if all that are shown are selected.
    SampleRowsPtr allShown;
    std::weak_ptr<const Source> shownIn;
    std::vector<std::string> splits;
    /// A reshape has made the indices others than the array's.
    bool isReshaped = false;

    /// For Python's `selection`. Nothing is selected if the array has changed its shape since.
    JsonMembers asJson(const Source& source, Job& job) const;
};

/// Keeps each source's Pick, also while the user looks at another.
class Picks : public QObject {
public:
    explicit Picks(MainWindow& window);

    Pick of(const Location& location);

private:
    void note();

    MainWindow& m_window;
    std::map<Location, Pick> m_picks;
};

} // namespace tg::ui
