#pragma once

#include "core/render/plane.h"
#include "core/samples/listing/row_order.h"
#include "ui/state/ruler.h"
#include "ui/views/table/figure_loader.h"
#include "ui/widgets/cell_look.h"

#include <QAbstractTableModel>

namespace tg::ui {

struct RowMarks {
    bool isSelected = false;
    bool isExcluded = false;
    bool isMistake = false;
};

/// How the rows of a table of two axes are listed as samples. The plane's rows are then positions in `order`.
struct RowListing {
    RowOrder order;
    /// By a row's index. Null unless the rows are samples.
    std::function<RowMarks(int64_t)> marksOf;
    /// The columns that hold images as pixels, and a model's classes. Each may be null.
    ArrayPtr pixels;
    ArrayPtr predicted;
};

struct ColumnSorting {
    int64_t column = -1;
    bool isDescending = false;
};

/// A window on to a plane, as exact text. Qt counts rows in 32 bits and keeps a record for each, so a large
/// plane passes through the window. The model holds the values of a few screens, and never reads.
class CellModel : public QAbstractTableModel {
public:
    static constexpr int64_t mostRows = 2048;
    static constexpr int64_t mostColumns = 512;

    CellModel(const ThumbnailCache& thumbnails, const FigureLoader& figures, const Runtime& runtime)
        : m_thumbnails(thumbnails), m_figures(figures), m_runtime(runtime) {}

    /// Headers give the indices of the original array, or its columns' names. Says
    /// whether the rows and columns are those that it had; if not, the window starts at the first cell.
    bool setPlane(const ArrayPtr& array, const PlaneSpec& spec, RowListing listing, bool keepsValues);
    void setSorting(const ColumnSorting& sorting);
    void moveWindow(int64_t row, int64_t column);
    /// `values` were read from `spec().boxOf(cells)`.
    void setValues(const CellRect& cells, std::vector<CellPreview> values);
    /// A thumbnail may have come.
    void announceValues();
    /// Puts coordinates in the headers, where these show them.
    void setRulers(const Ruler& rows, const Ruler& columns);

    const PlaneSpec& spec() const { return m_spec; }
    const RowListing& listing() const { return m_listing; }
    bool listsSamples() const { return m_listing.marksOf != nullptr; }
    const ColumnSorting& sorting() const { return m_sorting; }
    const CellRect& window() const { return m_window; }
    const CellRect& held() const { return m_held; }

    // These take positions in the plane.
    QString heading(Qt::Orientation orientation, int64_t position) const;
    RowMarks marksAt(int64_t row) const;
    bool holdsPixels(int64_t column) const;
    /// Null unless it is held.
    const CellPreview* valueAt(int64_t row, int64_t column) const;
    /// The one row of an array, or of a table's column, that a cell is.
    ColumnRows placeOf(int64_t row, int64_t column) const;
    std::optional<PictureRef> pictureAt(int64_t row, int64_t column) const;
    const Thumbnail* thumbnailAt(int64_t row, int64_t column) const;
    /// Whether each column has a type of its own, and so a header with figures.
    bool hasTypedColumns() const;
    /// One of those, with all the plane's rows.
    ColumnRows typedColumnAt(int64_t column) const;
    /// Null until they are known.
    const Result<ColumnFigures>* figuresAt(int64_t column) const {
        return m_figures.find(typedColumnAt(column));
    }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void announceHeader(Qt::Orientation orientation);
    QString helpFor(Qt::Orientation orientation, int64_t position) const;

    const ThumbnailCache& m_thumbnails;
    const FigureLoader& m_figures;
    const Runtime& m_runtime;
    ArrayPtr m_array;
    PlaneSpec m_spec;
    RowListing m_listing;
    ColumnSorting m_sorting;
    /// The listed rows of the columns that have been in sight, where those are not all the rows.
    mutable std::map<ArrayPtr, ArrayPtr> m_subsets;
    CellRect m_window;
    CellRect m_held;
    Shape m_heldShape;
    std::vector<CellPreview> m_values;
    Ruler m_rows;
    Ruler m_columns;
};

/// Whether every cell of `inner` lies in `outer`.
bool covers(const CellRect& outer, const CellRect& inner);

} // namespace tg::ui
