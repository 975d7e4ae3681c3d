#pragma once

#include "core/base/location.h"
#include "ui/state/companions.h"
#include "ui/state/display_settings.h"
#include "ui/state/samples/sample_choice.h"
#include "ui/state/slice_state.h"

#include "core/source/source.h"
#include "ui/state/axis_labels.h"
#include <deque>

namespace tg::ui {

/// A ViewState without its data, so that keeping one keeps no file open.
struct SavedView {
    Location location;
    std::string array;
    Shape ownShape; ///< The array's at that time. That of `slicing` differs if it was reshaped.
    SliceState slicing;
    QString view;
    bool isViewChosen = false;
    DisplaySettings display;
    std::vector<AxisLabels> labels;
    Interpretation interpretation; ///< Of the source at that time.
    std::vector<Companion> companions;
    std::optional<SampleChoice> samples; ///< In a view of samples.

    /// Whether they look the same, no matter what in them was chosen and what was guessed.
    bool operator==(const SavedView& other) const;
};

/// The views that lie behind and ahead of the one on show, as in a web browser.
class History {
public:
    /// The user has left `view` for something new, so nothing lies ahead any more.
    void addStep(const SavedView& view);
    /// These give the view to restore, if there is one. `here` is empty while no array is on show.
    std::optional<SavedView> goBack(const std::optional<SavedView>& here);
    std::optional<SavedView> goForward(const std::optional<SavedView>& here);
    void forget(const Location& location);

    bool canGoBack() const { return !m_behind.empty(); }
    bool canGoForward() const { return !m_ahead.empty(); }

private:
    /// The nearest is last.
    std::deque<SavedView> m_behind;
    std::deque<SavedView> m_ahead;
};

} // namespace tg::ui
