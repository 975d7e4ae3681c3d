#pragma once

#include "core/engine/pictures.h"
#include "core/formats/writer.h"
#include "ui/state/companions.h"
#include "ui/state/display_settings.h"
#include "ui/state/view_kind.h"

#include <QWidget>

class QToolButton;

namespace tg::ui {

struct Figure;

/// Samples of one array of images, by their indices along its first axis.
struct ChosenSamples {
    ArrayPtr images;
    std::vector<int64_t> indices;
};

/// For the scale of a view: the values' name and unit, and whether they are raw.
QString scaleTitle(const ArrayRef& shown);

/// Whether a view may keep its last picture in spite of this error, as the window will mark that as stale.
/// Nothing watches a URL: there only the view's failure tells the window of a change.
bool leavesStalePicture(const Error& error, const Location& source);

/// A widget that draws an array in one way. It sees shape, dtype and values, and never a format or the
/// window, so any widget can embed it. It reads through a LatestJob, and only what the screen can show.
class View : public QWidget, public ViewKind {
    Q_OBJECT

public:
    explicit View(Traits traits) : ViewKind(std::move(traits)) {}

    /// Called before each `present`. A view takes those whose role it knows.
    virtual void setCompanions(const std::vector<FoundCompanion>&) {}
    /// Called for a new array, and on every change of `state`. The slice is never empty.
    virtual void present(const ArrayRef& shown, const SliceState& state) = 0;
    /// It is out of sight: stop reading, and let go of the array.
    virtual void clear() = 0;
    /// Whether it is still waiting for the first picture of what `present` asked for.
    virtual bool isBusy() const { return false; }
    /// Whether something in sight is yet to be drawn, though no OnScreen job may be running for it.
    virtual bool hasWorkQueued() const { return false; }

    /// The cells that the user selected, in the plane of the state last presented.
    virtual std::optional<CellRect> selection() const { return std::nullopt; }
    /// In a view of samples: the selected ones, or else all that it shows. Throws Usage if those are not
    /// of one array.
    virtual std::optional<ChosenSamples> chosenSamples() const { return std::nullopt; }
    /// In an array of pictures or lists: the one that the user is at, unless `selection` tells.
    virtual std::optional<ItemName> currentItem() const { return std::nullopt; }
    /// The button that shows the row and the column through a cell. Null if it has none.
    virtual QToolButton* profileToggle() const { return nullptr; }
    /// Lets an exported picture look like the one on screen.
    virtual void styleExport(ExportRequest&) const {}
    /// Null unless it shows a plot that can be saved.
    virtual std::shared_ptr<Figure> figure() { return nullptr; }

    /// These three are for after `present`. Whenever `display` changes, it must emit `displayChanged`.
    virtual DisplaySettings display() const { return {}; }
    virtual void setDisplay(const DisplaySettings&) {}
    /// Brings one cell of the plane into sight, large enough to read, and marks it.
    virtual void markCell(const CellRect&) {}
    /// Drops a value that is on its way to `readout`, so that it does not replace another view's.
    virtual void cancelReadout() {}
    /// How values become colours or heights at the moment, if they do.
    virtual std::optional<ColourScale> scale() const { return std::nullopt; }

Q_SIGNALS:
    /// For the status bar.
    void readout(const QString& text);
    /// The window shows the error in the view's place, until the next `present`.
    void failed(const tg::Error& error);
    /// `display` or `scale` may have changed.
    void displayChanged();
    void selectionChanged();
    /// The user wants this part of the array on its own, in the view that suits it.
    void tileOpened(const tg::Slice& tile);
    /// The user wants one picture or list of an array in the source on show, as an array of its own.
    void itemOpened(const std::string& array, int64_t index);
    /// The user has moved the slider of an axis from inside the view.
    void positionChosen(int axis, int64_t position);
};

} // namespace tg::ui
