#pragma once

#include "ui/state/intents.h"
#include "ui/state/reducer.h"
#include "ui/state/view_kind.h"

namespace tg::ui {

/// What intents draw on, apart from the state.
struct ViewContext {
    const ViewCatalogue& views;
    const Runtime& runtime;
};

/// What an intent did, and so what the widgets must do besides showing the new state.
struct ViewUpdate {
    enum class Scope {
        Nothing, ///< The widgets show it already.
        Message, ///< Only `message` has changed.
        Slice,   ///< The slice, the roles or the view have changed.
        Array,   ///< So has the array, or its shape.
        Reload,  ///< The same array has come from a newer source, so text that is being typed may stay.
    };

    Scope scope = Scope::Nothing;
    bool stopsPlaying = false;
    /// The view is to be given `display`. Otherwise it keeps what it can of its own settings.
    bool restoresDisplay = false;
    bool readsAgain = false;
    std::optional<CellRect> markedCell;
    /// For the SampleSession to take, and whether it comes from the history.
    std::optional<SampleChoice> samples;
    bool restoresSamples = false;
    /// Text that was given as the slice and is not one, for the user to mend.
    std::optional<QString> rejectedSlice;
    /// For the banner.
    QString notice;
    bool isNoticeAnError = false;
};

/// All that the middle of the window shows: which array, under which shape, slice and roles, in which view,
/// with which zoom and colours, or else which message. It reads nothing, and changes only by an intent.
///
/// The array goes through three steps on its way to the view: `shown` → `reshapedArray` → `labelledArray` →
/// `drawn`.
class ViewState {
public:
    /// Text in the place of the picture.
    struct Message {
        enum class Kind { Plain, Error, AsksConsent };
        QString text;
        Kind kind = Kind::Plain;
    };

    /// No source is open.
    ViewState() = default;
    /// A source that is still opening, has failed to, or lacks the array.
    ViewState(Location location, SourcePtr source, const Result<QString>& reason);

    /// `shown` is the array that `destination` names, and `remembered` is how it was last left, or null.
    /// The items of one array are remembered as one.
    ViewUpdate arrive(const ArrayRef& shown, const Destination& destination, const SavedView* remembered,
                      const ViewContext& context);
    /// Only ShowIndices does anything while there is no view.
    ViewUpdate adjust(const Adjustment& adjustment, const ViewContext& context);

    /// The array as its source gives it.
    const ArrayRef& shown() const { return m_shown; }
    /// Null if there is no array, or it is unreadable. What follows, down to `drawnSlicing`, is then empty.
    const ViewKind* view() const { return m_view; }
    bool usesSlice() const { return m_view && m_view->usesSlice(); }
    /// Under the shape that the user chose, to which `slicing` refers.
    ArrayRef reshapedArray() const {
        return {m_shown.location, m_shown.source, m_reshaped, m_shown.items, m_shown.item};
    }
    bool isReshaped() const { return m_reshaped && m_reshaped != m_shown.array; }
    /// In the order of their axes.
    const std::vector<AxisLabels>& labels() const { return m_labels; }
    /// With those of them that have been found as its coordinates.
    const ArrayPtr& labelledArray() const { return m_labelled; }
    const std::vector<Companion>& companions() const { return m_companions; }
    const std::vector<FoundCompanion>& foundCompanions() const { return m_foundCompanions; }
    bool showsIndices() const { return m_showsIndices; }
    const SliceState& slicing() const { return m_slicing; }
    const DisplaySettings& display() const { return m_display; }
    /// Only in a view of samples.
    std::optional<SampleChoice> samples() const {
        return m_view && m_view->traits().isOfSamples ? m_samples : std::nullopt;
    }
    /// What the view is given: each reduced axis has been reduced to length 1.
    const ArrayRef& drawn() const { return m_drawn; }
    const SliceState& drawnSlicing() const { return m_drawnSlicing; }

    /// The part of `slicing` that these cells of the plane on screen stand for. The axes keep the array's
    /// order.
    Slice sliceOfCells(const CellRect& cells) const;
    /// Whether the view may read: the slice has values, and no warning awaits the user's consent.
    bool isDrawable() const { return m_view && !hasEmptySlice() && !m_awaitsConsent; }
    const std::optional<Message>& message() const { return m_message; }
    /// Why what was last asked for is not on screen.
    const std::optional<Error>& error() const { return m_error; }

    /// Nothing while there is no view.
    std::optional<SavedView> saved() const;

private:
    class Transition;

    bool hasEmptySlice() const { return usesSlice() && elementCount(m_slicing.slice().shape()) == 0; }

    ArrayRef m_shown;
    SliceState m_slicing;
    const ViewKind* m_view = nullptr;
    bool m_isViewChosen = false; ///< If not, another slice or array may bring another view.
    DisplaySettings m_display;
    std::optional<SampleChoice> m_samples;
    std::vector<AxisLabels> m_labels;
    std::vector<FoundLabels> m_foundLabels;
    std::optional<Error> m_labelFault;
    std::vector<Companion> m_companions;
    std::vector<FoundCompanion> m_foundCompanions;
    std::optional<Error> m_companionFault;
    bool m_showsIndices = false;
    bool m_awaitsConsent = false;
    std::optional<Message> m_message;
    std::optional<Error> m_error;

    // These follow from the members above.
    ArrayPtr m_reshaped;
    Labeller m_labeller;
    ArrayPtr m_labelled;
    Reducer m_reducer;
    ArrayRef m_drawn;
    SliceState m_drawnSlicing;
};

} // namespace tg::ui
