#pragma once

#include "ui/state/array_ref.h"
#include "ui/views/table/cell_model.h"

#include <QTimer>
#include <QWidget>

class QLineEdit;
class QMenu;
class QToolButton;

namespace tg::ui {

class CellGrid;
class ContextMenu;

/// A grid that reads the cells in sight, with their thumbnails and the figures above their columns.
class CellSheet : public QWidget {
    Q_OBJECT

public:
    /// What still holds of the last plane. Each includes those before it.
    enum class Keeps { Nothing, Widths, Thumbnails, ValuesUntilRead };

    explicit CellSheet(JobRunner& jobs);
    ~CellSheet() override;

    void showPlane(const ArrayRef& shown, const PlaneSpec& spec, Keeps keeps, RowListing listing = {});
    void clear();
    bool isReading() const { return m_reading.isRunning(); }
    /// For the listing's `pixels`, which have no thumbnails while it is null.
    void setPainter(ThumbnailCache::Painter painter);

    const ArrayRef& shown() const { return m_shown; }
    CellModel& model() { return m_model; }
    CellGrid& grid() const { return *m_grid; }
    /// These two are hidden at first, and the owner gives them a place.
    QToolButton* countAllButton() const { return m_countAll; }
    QLineEdit* rowBox() const { return m_rowNumber; }

    /// Puts the focus in the box that takes a row's number.
    void askForRow();
    /// The answers to `rowTyped`. The row is a position in the plane.
    void goToRow(int64_t row);
    void refuseRow(const QString& reason);

Q_SIGNALS:
    /// Other cells are in sight, or their values have come.
    void sightChanged();
    /// A negative one counts from the end. Nothing if it is no number.
    void rowTyped(const std::optional<int64_t>& index);
    void itemOpened(const tg::ArrayPtr& items, int64_t index);
    /// The same gesture, on a cell that is no picture or list.
    void rowOpened();
    /// The owner may add entries about the column.
    void headerMenuOpening(QMenu* menu, int64_t column);
    void readout(const QString& text);
    void failed(const tg::Error& error);

private:
    void connectParts();
    bool holdsItem(const CellRect& cell) const;
    void openCurrentCell();
    void fillCellMenu(ContextMenu& menu, JobRunner& jobs, CellRect cell);
    void fillHeaderMenu(ContextMenu& menu);
    void readVisible();
    void readListed(const CellRect& cells);
    void takeValues(Result<std::vector<CellPreview>> values);
    void loadThumbnails();
    void loadFigures();
    void widenColumns(const CellRect& cells);

    const Runtime& m_runtime;
    ArrayRef m_shown;
    ThumbnailCache m_thumbnails;
    FigureLoader m_figures;
    CellModel m_model;
    CellGrid* m_grid;
    QLineEdit* m_rowNumber;
    QToolButton* m_countAll;
    LatestJob m_reading;
    CellRect m_beingRead;
    std::weak_ptr<const Array> m_readFrom;
    /// The model's values are of an earlier table.
    bool m_areValuesOld = false;
    QTimer m_readSoon;
};

} // namespace tg::ui
