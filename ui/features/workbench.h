#pragma once

#include "core/formats/writer.h"
#include "ui/state/navigator.h"
#include "ui/state/view_flags.h"
#include "ui/support/jobs.h"

#include <QMainWindow>

namespace tg::ui {

class Badges;
class SampleSession;
class View;

/// A value of an array that the user can ask to be taken to.
enum class FindTarget { Nan, Inf, Min, Max };

/// Something that the user might mean by "export".
struct ExportChoice {
    QString label; ///< "Selection", "Whole array"
    ExportRequest request;
    /// For each item that is all of a source's array, that source, which may list more of it. Else null.
    std::vector<SourcePtr> sources;
};

/// The window, as a Feature sees it. Use it on the GUI thread only.
class Workbench : public QMainWindow {
    Q_OBJECT

public:
    enum class Menu { Open, Export, View, Go, Samples, Analyse, Help };
    /// Beneath the tree of sources, or in the inspector's place.
    enum class Side { Left, Right };

    virtual JobRunner& jobs() = 0;
    virtual OpenSources& sources() = 0;
    /// It takes the intents that change `state`.
    virtual Navigator& navigator() = 0;
    virtual const ViewState& state() const = 0;
    virtual SampleSession& samples() = 0;
    const ArrayRef& shown() const { return state().shown(); }
    /// The widget of `state().view()`.
    virtual View* currentView() const = 0;
    /// Those of a source are cleared when it is closed or reloaded.
    virtual Badges& badges() = 0;
    /// The files given with --names, and then those chosen for the source on show.
    virtual QStringList nameFiles() const = 0;
    /// The command that would bring back all that is on show. There must be a view.
    virtual CommandLine commandLine() const = 0;

    void showSource(const Location& location, const Destination& destination = ShowArray{}) {
        navigator().showSource(location, destination);
    }
    /// Tells the user something in a banner that floats over the view.
    virtual void notify(const QString& text, bool isError = false) = 0;

    /// The rows of arrays that are selected in the tree.
    virtual std::vector<ArrayRef> selectedRows() const = 0;
    /// The likeliest first. Empty if there is nothing to export.
    virtual std::vector<ExportChoice> exportChoices() const = 0;
    /// Exports in the background, and reports the end through `notify`.
    virtual void startExport(const ExportChoice& choice, const Location& target) = 0;

    /// The window takes ownership of all that is added.
    virtual void addView(View* view) = 0;
    /// Below the view. Its place is remembered in the settings, under its object name.
    virtual void addBottomPanel(QDockWidget* panel) = 0;
    /// A row of controls above the view or, if it is a Banner, floating over it. The feature shows and hides
    /// it.
    virtual void addStrip(QWidget* strip) = 0;
    /// A section near the inspector's top, under its window title. Its object name remembers if it is folded.
    virtual void addInspectorPanel(QWidget* panel) = 0;
    /// A page that shares its room with others, under tabs. It is hidden until `showPage`.
    virtual void addPage(Side side, QWidget* page, const QString& title) = 0;
    /// One that is shown comes to the front.
    virtual void showPage(QWidget& page, bool isShown) = 0;
    /// Gives a page half of the window's width, or else the width that it had before.
    virtual void widenPage(QWidget& page, bool isWide) = 0;
    /// Actions in `Menu::Open` are also offered by the empty window.
    virtual void addMenuAction(Menu menu, QAction* action) = 0;

    /// Brings a panel to the front. Others in its area go behind it as tabs, so that it has all their room.
    virtual void raisePanel(QDockWidget& panel) = 0;
    /// Hides side panels until the view is this wide, or none is left. They return with `restoreSidePanels`,
    /// or when the window closes.
    virtual void widenView(int width) = 0;
    virtual void restoreSidePanels() = 0;

Q_SIGNALS:
    /// `shown` is another array or source.
    void shownChanged();
    /// The view has been given a new `state`, as it is with each frame that is played.
    void viewChanged();
    /// The current view's display settings or scale may have changed.
    void displayChanged();
    /// The user wants to be taken to such a value in the array on show.
    void findWanted(tg::ui::FindTarget target);
    /// The user wants two sources compared. `view` of A is shown once the arrays are paired.
    void compareWanted(const tg::Location& a, const tg::Location& b, const tg::ui::ShowAs& view);
    /// The user has had the recent sources and the last session forgotten.
    void recentCleared();
    /// The user has ended the comparison.
    void compareEnded();
    /// The Timeline has read every step of this stack, so its figures now cost no reading.
    void stepsRead(const tg::Location& location);
};

} // namespace tg::ui
