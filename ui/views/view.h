#pragma once

#include "core/formats/writer.h"
#include "ui/state/array_ref.h"
#include "ui/state/slice_state.h"

#include <QWidget>

namespace tg::ui {

struct Figure;

/// One way to look at an array. It sees shape, dtype and values, and never a format.
/// It reads through a LatestJob, and only what the screen can show.
class View : public QWidget {
    Q_OBJECT

public:
    struct Traits {
        QString id; ///< As --view names it.
        QString title;
        ViewAxes axes = ViewAxes::Plane;
    };

    explicit View(Traits traits) : m_traits(std::move(traits)) {}
    const Traits& traits() const { return m_traits; }

    /// Whether its tab is offered. Neither this nor `suitability` may read.
    virtual bool accepts(const Shown& shown) const = 0;
    /// The view with the highest number is the guess. The basic ones answer from 0 to 10.
    virtual int suitability(const Shown&, const Slice&) const { return 0; }

    /// Called for a new array, and on every change of `state`. The slice is never empty.
    virtual void present(const Shown& shown, const SliceState& state) = 0;
    /// It is out of sight: stop reading, and let go of the array.
    virtual void clear() = 0;
    /// Whether it is still waiting for the first picture of what `present` asked for.
    virtual bool isBusy() const { return false; }

    /// The cells that the user selected, in the plane of the state last presented.
    virtual std::optional<CellRect> selection() const { return std::nullopt; }
    /// Lets an exported picture look like the one on screen.
    virtual void styleExport(ExportRequest&) const {}
    /// Null unless it shows a plot that can be saved.
    virtual std::shared_ptr<Figure> figure() { return nullptr; }

    /// These three are for after `present`.
    virtual DisplaySettings display() const { return {}; }
    virtual void setDisplay(const DisplaySettings&) {}
    /// Brings one cell of the plane into sight, large enough to read, and marks it.
    virtual void markCell(const CellRect&) {}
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
    void sliceWanted(const tg::Slice& slice);

private:
    Traits m_traits;
};

} // namespace tg::ui
