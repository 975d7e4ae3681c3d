#pragma once

#include "ui/views/gallery/gallery_content.h"
#include "ui/views/view.h"

namespace tg::ui {

class ClassList;
class GalleryBar;
class OpenSources;
class SampleDetail;
class SampleGrid;

/// Some samples of a dataset, which may lie in several of its splits.
struct SampleSet {
    DatasetPtr dataset;
    std::vector<SampleRef> samples;
    QString title;

    /// The split of them all, and their indices in it. Throws Usage if they lie in several.
    std::pair<const Split&, std::vector<int64_t>> inOneSplit() const;
};

/// An array's samples as labelled thumbnails. It remembers what was set for each array, until its
/// source is closed.
class GalleryView : public View {
public:
    GalleryView(JobRunner& jobs, OpenSources& sources);

    bool accepts(const ArrayRef& shown) const override;
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    void present(const ArrayRef& shown, const SliceState&) override;
    void clear() override;
    bool isBusy() const override;
    bool hasWorkQueued() const override;
    /// Its zoom is the size of the thumbnails, beside the one that suits them, and its row the place in the
    /// grid of the one at the top left.
    DisplaySettings display() const override;
    void setDisplay(const DisplaySettings& settings) override;

    std::optional<ChosenSamples> chosenSamples() const override;
    std::optional<ItemName> currentItem() const override;
    /// Its row is the index of a sample.
    void markCell(const CellRect& cell) override;

    void offer(QAction* action);
    /// With the labels that the user chose for the arrays of this source, if any.
    PairRequest requestFor(const ArrayRef& shown) const;
    /// The range that the user set for these images of the source at `location`, if any.
    std::optional<Limits> limitsFor(const Location& location, const Array& images) const;
    /// Narrows the grid to `set`, if the images of its first sample are the next to be presented.
    void expect(const Location& location, const SampleSet& set);
    /// The selection, or else all that passes the filter. It has no dataset while that is being read.
    SampleSet samples(bool onlySelected) const;

private:
    struct State {
        SampleChoice choice;
        double scrolled = 0;
        /// What the samples in `choice.only` were found to be, which holds only for that reading of the
        /// source.
        QString finding;
        std::weak_ptr<const Source> foundIn;
        double zoom = 1;
        std::weak_ptr<const Source> shownIn;
    };

    /// What `expect` was given. It holds no data, since those images may never be presented.
    struct Finding {
        Location location;
        std::string images;
        std::vector<SampleRun> samples;
        QString title;
    };

    void connectControls();
    /// `m_state` with what has since been done in the grid.
    State state() const;
    /// What was last set for the array, in this shape or in another that has the same samples.
    State keptFor(const ArrayRef& shown, double zoom);
    /// Empties the grid, to read what `state` needs.
    void start(State state);
    /// Fills the grid again, after `change` has chosen other samples or another order.
    void refill(const std::function<void(SampleChoice&)>& change);
    void sourceSettled(const Location& location);
    void sourceClosed(const Location& location);
    void load();
    void adopt(GalleryContent content);
    void offerLabelChoices();
    /// Takes over the samples that have been listed since, without emptying the grid.
    void extend(GalleryContent content);
    int suitedSize() const;
    void fill(bool hasGrown = false);
    /// These three take what does not fit out of the choice, and throw the reason.
    void applyClass();
    std::vector<SampleRef> namedSamples();
    void applySelection();
    void showDetail();
    void summarise();
    void goToTyped();

    OpenSources& m_sources;
    ArrayRef m_shown;
    GalleryContent m_content;
    State m_state;
    /// Of the arrays that are not on show, by their source's location.
    std::map<Location, std::map<ImagesKey, State>> m_kept;
    std::optional<Finding> m_expected;
    /// The grid's selection, which takes long to list again at each step of a scroll.
    mutable std::optional<std::vector<SampleRun>> m_selectedRuns;
    bool m_awaitsLabels = false;
    /// The array has grown while its labels were being read.
    bool m_isOutgrown = false;
    /// The sample to bring into sight once the grid is filled.
    std::optional<int64_t> m_marked;
    uint64_t m_seed = 0;

    GalleryBar* m_bar;
    SampleGrid* m_grid;
    SampleDetail* m_detail;
    ClassList* m_classes;
    LatestJob m_loading;
};

} // namespace tg::ui
