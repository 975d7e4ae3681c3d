#pragma once

#include "core/formats/writer.h"
#include "ui/state/array_ref.h"
#include "ui/state/open_sources.h"
#include "ui/state/slice_state.h"
#include "ui/support/jobs.h"

#include <QMainWindow>

namespace tg::ui {

class Badges;
class View;

/// What the view has been given: the array after another shape and a reduction, if the user chose any.
/// `shown.array` is null while a message is in the view's place.
struct OnScreen {
    Shown shown;
    SliceState state;
};

enum class FindTarget { Nan, Inf, Min, Max };

/// Something that the user might mean by "export".
struct ExportChoice {
    QString label; ///< "Selection", "Whole array"
    ExportRequest request;
};

/// The window, as features see it (see features.h). Use it on the GUI thread only.
class Workbench : public QMainWindow {
    Q_OBJECT

public:
    enum class Menu { Open, Export, View, Go, Analyse, Help };

    virtual JobRunner& jobs() = 0;
    virtual OpenSources& sources() = 0;
    virtual const Shown& shown() const = 0;
    virtual const OnScreen& onScreen() const = 0;
    /// Null while there is no array.
    virtual View* currentView() const = 0;
    /// What would bring back all that is on show.
    virtual ShowRequest currentRequest() const = 0;
    /// Those of a source are cleared when it is closed or read anew.
    virtual Badges& badges() = 0;
    /// The files given with --names.
    virtual const QStringList& nameFiles() const = 0;

    /// Opens the source, unless it is open, and shows what `request` asks for.
    virtual void showSource(const QString& location, const ShowRequest& request = {}) = 0;
    /// Switches to the view with this id, if it accepts the array on show.
    virtual void showView(const QString& id) = 0;
    /// Tells the user something in a banner above the view.
    virtual void notify(const QString& text, bool isError = false) = 0;

    /// The likeliest first. Empty if there is nothing to export.
    virtual std::vector<ExportChoice> exportChoices() const = 0;
    /// Exports in the background, and reports the end through `notify`.
    virtual void startExport(const ExportRequest& request, const QString& target) = 0;

    /// The window takes ownership. Panels are added with QMainWindow::addDockWidget, and need an
    /// object name for their place to be remembered.
    virtual void addView(View* view) = 0;
    /// A row of controls between the view's tabs and the slice. The feature shows and hides it.
    virtual void addStrip(QWidget* strip) = 0;
    /// Beneath the inspector's text.
    virtual void addInspectorPanel(QWidget* panel) = 0;
    /// Actions in `Menu::Open` are also offered by the empty window.
    virtual void addMenuAction(Menu menu, QAction* action) = 0;

Q_SIGNALS:
    void shownChanged();
    /// `onScreen` or `currentView` has changed, as it does with each frame that is played.
    void viewChanged();
    /// From the current view.
    void displayChanged();
    /// The user is leaving what `currentRequest` gives, by more than a slider.
    void aboutToMove();
    /// The user wants to be taken to such a value in the array on show.
    void findWanted(tg::ui::FindTarget sought);
};

} // namespace tg::ui
