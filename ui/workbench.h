#pragma once

#include "core/formats/writer.h"
#include "ui/shown.h"
#include "ui/sources/open_sources.h"
#include "ui/support/jobs.h"

#include <QMainWindow>

namespace tg::ui {

class View;

/// Something that the user might mean by "export".
struct ExportChoice {
    QString label; ///< "Selection", "Whole array"
    ExportRequest request;
};

/// The window, as features see it (see features.h). Use it on the GUI thread only.
class Workbench : public QMainWindow {
    Q_OBJECT

public:
    enum class Menu { Open, Export, View, Analyse };

    virtual JobRunner& jobs() = 0;
    virtual OpenSources& sources() = 0;
    virtual const Shown& shown() const = 0;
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
    /// Actions in `Menu::Open` are also offered by the empty window.
    virtual void addMenuAction(Menu menu, QAction* action) = 0;

Q_SIGNALS:
    void shownChanged();
};

} // namespace tg::ui
