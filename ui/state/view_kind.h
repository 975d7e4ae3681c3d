#pragma once

#include "ui/state/array_ref.h"
#include "ui/state/slice_state.h"

#include <QString>

namespace tg::ui {

/// What the state needs to know of a view, such as the heatmap: its name, and which arrays it suits.
class ViewKind {
public:
    struct Traits {
        QString id; ///< As --view names it.
        QString title;
        ViewAxes axes = ViewAxes::Plane;
        bool needsCompanion = false;
        /// It shows the samples of the SampleSession.
        bool isOfSamples = false;
        /// It shows figures about the plane, in which no cell has a place.
        bool isSummary = false;
    };
    /// The highest suitability of the views that take any array.
    static constexpr int basic = 10;
    /// A view with this suitability also replaces the one that was guessed on an earlier visit.
    static constexpr int overriding = 100;

    explicit ViewKind(Traits traits) : m_traits(std::move(traits)) {}
    virtual ~ViewKind() = default;

    const Traits& traits() const { return m_traits; }
    bool usesSlice() const { return m_traits.axes != ViewAxes::Own; }
    /// Not so for a view of many samples or tiles, or for a summary.
    bool showsOnePlane() const {
        return usesSlice() && m_traits.axes != ViewAxes::Montage && !m_traits.isSummary;
    }

    /// Whether it can show the array, as it then does when a flag or the View menu asks. Neither this nor
    /// `suitability` may read.
    virtual bool accepts(const ArrayRef& shown) const = 0;
    /// Whether it suits the array well enough to have a tab while another view is on show.
    virtual bool isListed(const ArrayRef& shown) const { return accepts(shown); }
    /// The view with the highest number is the guess.
    virtual int suitability(const ArrayRef&, const Slice&) const { return 0; }
    /// Moves sliders to where this view is best begun, when it is chosen.
    virtual void placeSliders(const Array&, SliceState&) const {}

private:
    Traits m_traits;
};

/// The views that there are to choose from. One of them must accept every array, and show one plane.
class ViewCatalogue {
public:
    /// It does not take ownership.
    void add(const ViewKind& view) { m_views.push_back(&view); }

    /// Null unless there is such a view, and it accepts the array.
    const ViewKind* accepting(const QString& id, const ArrayRef& shown) const;
    /// The view that suits best, of all or of those that show one plane.
    const ViewKind& guess(const ArrayRef& shown, const Slice& slice, bool onePlane) const;

private:
    std::vector<const ViewKind*> m_views;
};

} // namespace tg::ui
