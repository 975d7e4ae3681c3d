#pragma once

#include "ui/views/gallery/tile_captions.h"
#include "ui/views/sample_view.h"
#include "ui/widgets/plot/read_offer.h"

class QItemSelection;

namespace tg::ui {

class GalleryBar;
class SampleGrid;

/// The samples as thumbnails with captions.
class GalleryView : public SampleView {
public:
    GalleryView(JobRunner& jobs, OpenSources& sources, SampleSession& session);

    bool accepts(const ArrayRef& shown) const override;
    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    bool isBusy() const override { return SampleView::isBusy() || hasWorkQueued(); }
    bool hasWorkQueued() const override;
    /// Its zoom is the size of the thumbnails, beside the one that suits them, and its row the place in the
    /// grid of the one at the top left.
    DisplaySettings display() const override { return {.zoom = Zoom{m_place.zoom, m_place.scrolled}}; }
    void setDisplay(const DisplaySettings& settings) override;

    std::optional<ItemName> currentItem() const override;
    /// Its row is the index of a sample.
    void markCell(const CellRect& cell) override;

private:
    /// Where the user is in one set of samples.
    struct Place {
        double zoom = 1;
        double scrolled = 0;
        /// The rows to which `scrolled` refers.
        RowChoice rows;
    };
    using SetKey = std::pair<Location, std::string>;

    void showContent() override;
    void showRows(bool isNewOrder) override;
    void showSelection() override;
    void showChoice() override;

    void connectGrid();
    /// Takes up the place that was left in the session's set.
    void followSet();
    void applyPlace();
    void tellSelection(const QItemSelection& added, const QItemSelection& removed);
    int suitedSize() const;
    void goToTyped();
    void revealMarked();

    GalleryBar* m_bar;
    SampleGrid* m_grid;
    ReadOffer m_offer;
    CaptionWriter m_captions;
    SetKey m_set;
    bool m_isOfPictures = false;
    Place m_place;
    /// It was asked for, and so holds for the next rows, whichever they are.
    bool m_isPlaceGiven = false;
    std::map<SetKey, Place> m_places;
    /// That of the samples in the grid.
    ArrayRef m_anchor;
    /// The sample to bring into sight once the grid has it, and whether to select it.
    std::optional<int64_t> m_marked;
    bool m_selectsMarked = false;
    /// The session has a selection that the grid only paints.
    bool m_isSelectionScattered = false;
    /// One side is being brought in line with the other, so its signals are not the user's doing.
    bool m_isFollowing = false;
};

} // namespace tg::ui
