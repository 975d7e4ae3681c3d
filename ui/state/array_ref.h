#pragma once

#include "core/analysis/derive/reduction.h"
#include "core/source/source.h"
#include "ui/state/display_settings.h"
#include "ui/state/slice_state.h"

#include <QString>

namespace tg::ui {

/// What the window is showing. `array` is null if a source has none, and so is `source` if it
/// failed to open.
struct Shown {
    QString location;
    SourcePtr source;
    ArrayPtr array;
    /// With no array: the group that was chosen in the tree, if one was.
    std::string group;

    /// Whether this is the array of `earlier`, perhaps read anew, so that its settings still suit.
    bool continues(const Shown& earlier) const {
        return array && earlier.array && location == earlier.location && array->name == earlier.array->name &&
               array->dtype == earlier.array->dtype;
    }
};

/// What to show of a source. Whatever is left empty is guessed.
struct ShowRequest {
    std::optional<std::string> array;
    std::optional<QString> slice;
    QString view;
    /// Another shape for the array's values, to which the slice then refers.
    std::optional<Shape> shape;
    /// One for each axis, or none.
    std::vector<AxisUse> axes;
    Reduction reduction = Reduction::Mean; ///< For the Reduced among `axes`.
    DisplaySettings display;
    /// An index of the array itself: the sliders move to it, and the view zooms to it and marks it.
    std::optional<Index> cell;
    /// It brings back an earlier view, so it is no step in the history, and what no longer fits is left out.
    bool isReturn = false;

    bool operator==(const ShowRequest&) const = default;
};

} // namespace tg::ui
