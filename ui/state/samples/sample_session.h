#pragma once

#include "ui/state/navigator.h"
#include "ui/state/samples/sample_rows.h"

namespace tg::ui {

/// The one set of samples that the Gallery, Table, Map and Confusion views share: its columns and roles, and
/// its filter, order and selection. It follows the Navigator, and remembers each set until its source closes.
class SampleSession : public QObject {
    Q_OBJECT

public:
    SampleSession(JobRunner& jobs, OpenSources& sources, Navigator& navigator);

    /// For each of the navigator's updates, before the view that it brings is presented.
    void follow(const ViewUpdate& update);

    /// Whether an array's rows can be such a set. It reads nothing.
    static bool accepts(const ArrayRef& shown);
    /// Whether they plainly are one: images that are named as such, pictures, or a table.
    static bool isDataset(const ArrayRef& shown);
    /// The array whose rows the samples would be: itself, or the images that it describes.
    ArrayRef anchorFor(const ArrayRef& shown) const;

    /// Whether a view of samples is on show. If not, the rest is of the last set that was.
    bool isActive() const { return m_isActive; }
    /// Without an array if there is no set.
    const ArrayRef& anchor() const { return m_anchor; }
    /// Whether the anchor is to be seen as images.
    bool hasImages() const;
    const SampleChoice& choice() const { return m_choice; }
    /// Null while a set is first being read. It then stays, with its rows, until the next is ready.
    const SampleContentPtr& content() const { return m_content; }
    /// Never null. They are of `content`.
    const SampleRowsPtr& rows() const { return m_rows; }
    /// Whether those two have yet to follow the choice, the edits or the source.
    bool isBusy() const { return m_awaitsSource || m_loading.isRunning(); }
    /// What of the choice cannot be followed.
    std::optional<Error> problem() const;
    /// Null unless the samples are a finding that still holds.
    const Finding* finding() const;

    /// In rising order. All are shown.
    const std::vector<SampleRef>& selected() const { return m_selected; }
    /// The one that the user is at, which is shown.
    const std::optional<SampleRef>& current() const { return m_current; }
    /// The one to show in detail: the current one, or else the first that is selected, or shown.
    std::optional<SampleRef> subject() const;
    /// What a command about samples acts on: the selection, or else the current one.
    std::vector<SampleRef> targets() const;

    void change(const std::function<void(SampleChoice&)>& edit);
    /// Samples that are not shown are passed over.
    void select(std::vector<SampleRef> samples, const std::optional<SampleRef>& current);
    /// Leaves the selection as it is.
    void goTo(const SampleRef& current);
    /// Drops every filter, and keeps the order.
    void showAll();
    /// Lists the samples, in the gallery if they have images, after `edit` has chosen which. Back undoes it.
    void browse(const std::function<void(SampleChoice&)>& edit);
    /// Lists only these, in this order. `dataset` is of the anchor's source, and may have any of its splits.
    void showFinding(const Dataset& dataset, const std::vector<SampleRef>& samples, Finding finding);
    /// Goes to the samples of `images`, which may be the anchor, and joins another open source to them.
    void join(const ArrayRef& images, const JoinChoice& wanted);
    /// Takes a joined source's columns away, with the filters that may need them.
    void leave(const Location& joined);

    /// Shows one image by itself, as an array. Back returns to the samples.
    void openImage(const SampleRef& sample);
    /// The sample on show, for as long as the user keeps to single images after that.
    std::optional<SampleRef> opened() const;
    /// Shows another in its place. Back does not undo that, unless it is of another split.
    void stepTo(const SampleRef& sample);
    /// Returns to the samples as they were left, but at that one.
    void closeImage();

    /// What has been chosen for each set of a source, by the name of its anchor.
    std::map<std::string, SampleChoice> choicesIn(const Location& location) const;
    /// Gives the choice of an earlier session to a set, for when that is first shown. It goes without the
    /// sources that are not open by then.
    void expect(const Location& location, const std::string& anchor, SampleChoice choice);

    /// Null until they have been given, as the source may have some that are still being read.
    EditsPtr editsOf(const Location& location) const;
    void setEdits(const Location& location, const EditsPtr& edits);

    /// With the labels that the user chose for the arrays of this source, if any.
    PairRequest requestFor(const ArrayRef& shown) const;
    /// The range that the user set for these images of the source at `location`, if any.
    std::optional<Limits> limitsFor(const Location& location, const Array& images) const;

Q_SIGNALS:
    /// `isActive` or `anchor` has changed.
    void activeChanged();
    void choiceChanged();
    /// `rowsChanged` always follows, and `selectionChanged` follows that.
    void contentChanged();
    /// `isNewOrder` is false if the choice is the same, as after an edit or a reload, so a view keeps its
    /// place.
    void rowsChanged(bool isNewOrder);
    /// Or the current sample.
    void selectionChanged();

private:
    struct Kept {
        SampleChoice choice;
        std::weak_ptr<const Source> shownIn;
    };
    struct Loaded {
        SampleContentPtr stored;
        SampleContentPtr content;
        SampleRowsPtr rows;
        /// Those of the choice, by the labels that they now have.
        std::vector<std::string> classes;
        /// The choice, if its samples have had to follow their paths.
        std::optional<SampleChoice> moved;
    };
    /// What is out of date. Each needs those after it to be done again.
    enum class Stale { Stored, Predictions, Edits, Rows, Nothing };

    void moveTo(const ArrayRef& anchor);
    void keep();
    SampleChoice keptFor(const ArrayRef& anchor);
    /// Null unless the array is one of the content's columns.
    const SampleTable::Column* columnFor(const ArrayRef& shown) const;
    void takeChoice(SampleChoice choice, bool isFromHistory);
    void setChoice(SampleChoice choice);
    void outdate(Stale stale) { m_stale = std::min(m_stale, stale); }
    void record();
    void browse(const ArrayRef& anchor, SampleChoice choice);
    /// Reads what is out of date.
    void load();
    /// Nothing while a source that it needs is opening.
    std::optional<ContentRequest> contentRequest() const;
    PairRequest pairRequest(const ArrayRef& shown) const;
    void announceContent(bool hasChanged = true);
    /// Keeps the choice, and no array.
    void letGo();
    void adopt(const Result<Loaded>& loaded);
    void applySelection();
    /// Takes those that are shown. `current` has one sample or none.
    void selectShown(std::vector<SampleRef> samples, std::vector<SampleRef> current);
    void sourceSettled(const Location& location);
    void sourceClosed(const Location& location);

    OpenSources& m_sources;
    Navigator& m_navigator;
    bool m_isActive = false;
    /// The array on show when the anchor was last chosen.
    ArrayRef m_shown;
    ArrayRef m_anchor;
    /// The view from which an image was opened.
    std::optional<SavedView> m_left;
    bool m_wantsImages = false;
    /// After a reload: the paths to which the choice's indices still refer.
    ArrayPtr m_earlierPaths;
    SampleChoice m_choice;
    /// Of the sets that are not on show, by their source's location.
    std::map<Location, std::map<ImagesKey, Kept>> m_kept;
    std::map<Location, std::map<std::string, SampleChoice>> m_expected;
    std::map<Location, EditsPtr> m_edits;

    SampleContentPtr m_stored;
    SampleContentPtr m_content;
    SampleRowsPtr m_rows = std::make_shared<const SampleRows>();
    std::vector<SampleRef> m_selected;
    std::optional<SampleRef> m_current;
    std::optional<Error> m_selectionProblem;

    Stale m_stale = Stale::Nothing;
    bool m_isNewOrder = false;
    bool m_awaitsSource = false;
    /// The anchor has grown while it was being read.
    bool m_isOutgrown = false;
    LatestJob m_loading;
};

} // namespace tg::ui
