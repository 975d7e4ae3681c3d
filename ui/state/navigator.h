#pragma once

#include "ui/state/open_sources.h"
#include "ui/state/view_state.h"

#include <map>
#include <set>

namespace tg::ui {

/// Owns the window's ViewState, and is the only one to change it. It finds the arrays that intents name,
/// follows their source as that opens, grows, reloads or closes, and keeps the history and each array's view.
class Navigator : public QObject {
    Q_OBJECT

public:
    Navigator(JobRunner& jobs, OpenSources& sources);

    /// The reference stays valid, and always has the present state.
    const ViewState& state() const { return m_state; }
    const History& history() const { return m_history; }
    /// Whether what was asked for is still being listed.
    bool awaitsListing() const;
    /// It must outlive every intent.
    void addView(const ViewKind& view) { m_views.add(view); }

    /// Opens the source, unless it is open. The state changes once the array has been found.
    void showSource(const Location& location, const Destination& destination = ShowArray{});
    /// The same, at once, for an array that is at hand.
    void showArray(const ArrayRef& shown, const Destination& destination = ShowArray{});
    void adjust(const Adjustment& adjustment);
    /// Gives the view of an earlier session to the array that `flags` name, for when that is first shown. It
    /// goes without the labels and companions of sources that are not open by then.
    void expect(const Location& location, ShowAs flags);
    /// Shows one of the pictures or lists of an array in the source on show, in the view that suits it unless
    /// one is given.
    void openItem(const std::string& array, int64_t index, const QString& view = {});
    /// Goes from one of them back to all, as they were left.
    void leaveItem();
    void goBack();
    void goForward();

Q_SIGNALS:
    /// The state still has the view that is about to be replaced.
    void leaving();
    /// The state has another array or source. `updated` follows, and then `shownChanged`.
    void moved(bool isOtherSource);
    void updated(const tg::ui::ViewUpdate& update);
    void shownChanged();
    void historyChanged();
    /// The picture is not of the file as it is now. That holds until the next `moved`.
    void wentStale(const QString& sentence);
    void notice(const QString& text, bool isError);

private:
    void findArray(const OpenSource& source, const Destination& destination, bool isRefresh);
    /// Takes the view that is expected of the array, if there is one and `destination` leaves the view open.
    Destination withExpectedView(const ArrayRef& shown, const Destination& destination);
    /// Follows a change that came while an array was being found.
    void catchUp();
    /// Looks for the arrays that label the axes, in the sources as they are now.
    void findLabels();
    void findCompanions();
    /// Gives the location that was on show.
    Location replaceState(ViewState next);
    void sourceChanged(const Location& location, bool isSettled);
    void reportFaults(const OpenSource& source);
    /// Shows the array on show as the source has it now, if its picture can be read.
    void followReload(const OpenSource& source);
    void markStale(const Error& reason);
    void sourceClosed(const Location& location);
    /// Shows why `destination` cannot be reached yet, and keeps it for when the source changes.
    void await(const OpenSource& source, Destination destination, const Result<QString>& reason);
    /// Remembers the view on show, which is about to be replaced, and drops any that is on its way.
    void leave(const Destination& destination);
    void addStep(const SavedView& left);
    void restore(const std::optional<SavedView>& view);
    void announceMove(const Location& from, const ViewUpdate& update);
    void announce(const ViewUpdate& update);

    JobRunner& m_jobs;
    OpenSources& m_sources;
    ViewCatalogue m_views;
    ViewState m_state;
    History m_history;
    /// How each array was last left, by its source and name, until the source is closed.
    std::map<Location, std::map<std::string, SavedView>> m_remembered;
    std::map<Location, std::map<std::string, ShowAs>> m_expected;
    /// What to show once the source on show has opened, or has grown to hold it.
    std::optional<Destination> m_pending;
    std::set<Location> m_faultsReported;
    LatestJob m_finding;
    Location m_findingIn;
    bool m_hasMissedChange = false;
    LatestJob m_findingLabels;
    LatestJob m_findingCompanions;
};

} // namespace tg::ui
