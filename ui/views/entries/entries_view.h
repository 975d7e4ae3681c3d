#pragma once

#include "ui/support/jobs.h"
#include "ui/views/entries/entries_model.h"
#include "ui/views/view.h"

class QComboBox;
class QLabel;
class QSplitter;
class QTableView;

namespace tg::ui {

class DensityCanvas;

/// What a sparse array stores: its entries as a table, beside a picture of how densely they lie.
class EntriesView : public View {
    Q_OBJECT

public:
    /// `exporting` gets a button here.
    EntriesView(JobRunner& jobs, QAction* exporting);

    bool accepts(const ArrayRef& shown) const override;
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override { return m_listing.isRunning() || m_drawing.isRunning(); }

private:
    void offerAxes();
    void listEntries();
    void fitColumns();
    void layOutPattern();
    void drawPattern();
    void showReadout();
    CellRect cellOf(const QModelIndex& entry) const;
    void pointAt(const QModelIndex& current);

    ArrayPtr m_array;
    EntriesModel m_model;
    QLabel* m_summary;
    QComboBox* m_rowAxis;
    QComboBox* m_columnAxis;
    QTableView* m_table;
    DensityCanvas* m_picture;
    QLabel* m_legend;
    QSplitter* m_halves;
    LatestJob m_listing;
    LatestJob m_drawing;
};

} // namespace tg::ui
