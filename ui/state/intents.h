#pragma once

#include "core/base/error.h"
#include "ui/state/saved_view.h"

#include <variant>

// Every way in which the window's ViewState can change. A Destination says which array of a source to show,
// and how. An Adjustment changes the view of the array that is on show.
namespace tg::ui {

/// Shows an array as it was left. On a first visit, an array with the shape and dtype of the one on show
/// takes over its slice, roles and chosen view, and any other starts from a guess.
struct ShowArray {
    std::optional<std::string> array; ///< If none, the source's most useful one.
    QString view;                     ///< If given, it replaces the view that the array would get.
    bool operator==(const ShowArray&) const = default;
};

/// Like ShowArray, and then moves the sliders to a cell, zooms to it and marks it. A shape, slice or view
/// that cannot show the cell is replaced.
struct ShowCell {
    std::string array;
    Index cell; ///< In the array's own shape.
    QString view;
    bool operator==(const ShowCell&) const = default;
};

/// Shows an array as the command line's flags describe it, whatever was shown before. What they leave out is
/// guessed, and what does not fit the array is an error.
struct ShowAs {
    std::optional<std::string> array;
    std::optional<QString> slice;
    QString view;
    /// Another shape for the array's values, to which the slice then refers. One length may be -1.
    std::optional<Shape> shape;
    /// One for each axis, or none.
    std::vector<AxisUse> axes;
    Reduction reduction = Reduction::Mean; ///< For the Reduced among `axes`.
    DisplaySettings display;
    std::vector<AxisLabels> labels;
    bool showsIndices = false; ///< If not, that stays as it is.
    std::vector<Companion> companions;
    /// For a view of samples. If none, they stay as they were left.
    std::optional<SampleChoice> samples;
    bool operator==(const ShowAs&) const = default;
};

/// Goes back or forward to a view in the history. What no longer fits the array is left out.
struct Restore {
    SavedView view;
    bool operator==(const Restore&) const = default;
};

/// Keeps the view of an array whose source has changed. What no longer fits the array is left out.
struct Reload {
    std::string array;
    bool operator==(const Reload&) const = default;
};

/// Shows another item of the same array, as the last one was left. As with a slider, Back does not undo it.
struct StepToItem {
    std::string array; ///< Such as "images[12]".
    bool operator==(const StepToItem&) const = default;
};

using Destination = std::variant<ShowArray, ShowCell, ShowAs, Restore, Reload, StepToItem>;

/// Unless the user has chosen the view, it is guessed again for the new slice.
struct SetSlice {
    Slice slice;
};

struct SetShape {
    std::optional<Shape> shape; ///< If none, the array's own.
};

struct SetRole {
    int axis = 0;
    RoleChoice choice;
};

/// Moves the slider of an axis.
struct SetPosition {
    int axis = 0;
    int64_t position = 0;
};

/// Does nothing unless there is such a view, and it accepts the array.
struct ChooseView {
    QString id;
};

/// A view has learnt from the values whether it suits them. A view that the user has chosen stays.
struct GuessView {};

/// Shows one tile of a montage on its own.
struct OpenTile {
    Slice tile;
};

/// Puts the values of a 1-D array along an axis, once the Navigator has found it.
struct LabelAxis {
    AxisLabels labels;
};

/// Gives an axis its own coordinates, or its indices, again.
struct UnlabelAxis {
    int axis = 0;
};

/// The Navigator has looked for the arrays that the labels name.
struct RecordLabels {
    std::vector<FoundLabels> found;
    std::optional<Error> error;
};

/// Replaces the companions that have this role.
struct SetCompanions {
    Companion::Role role = Companion::Role::Line;
    std::vector<Companion> companions;
    QString view; ///< If given, it is chosen in the same step.
};

/// The Navigator has looked for the companions.
struct RecordCompanions {
    std::vector<FoundCompanion> found;
    std::optional<Error> error;
};

/// Indices in the place of coordinates, for every array from now on.
struct ShowIndices {
    bool isOn = true;
};

/// The user agrees to read an array that has a warning.
struct AllowReading {};

/// Reads the picture again, as when the array has turned out to be damaged.
struct ReadAgain {};

/// The view tells of its zoom and colours, after the user or the view itself has changed them.
struct RecordDisplay {
    DisplaySettings display;
};

/// The SampleSession tells of its choice.
struct RecordSamples {
    SampleChoice samples;
};

/// The view could not read its picture.
struct RecordFailure {
    Error error;
};

using Adjustment =
    std::variant<SetSlice, SetShape, SetRole, SetPosition, ChooseView, GuessView, OpenTile, AllowReading,
                 LabelAxis, UnlabelAxis, RecordLabels, SetCompanions, RecordCompanions, ShowIndices,
                 ReadAgain, RecordDisplay, RecordSamples, RecordFailure>;

} // namespace tg::ui
