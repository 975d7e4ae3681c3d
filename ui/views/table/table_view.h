#pragma once

#include "ui/views/cell_text.h"
#include "ui/views/table/cell_model.h"
#include "ui/views/view.h"

#include <QTimer>

class QSpinBox;
class QTableView;

namespace tg::ui {

/// Exact values. Qt's table keeps a record for each row, so a huge plane is shown in pages.
class TableView : public View {
public:
    explicit TableView(JobRunner& jobs);

    bool accepts(const Shown&) const override { return true; }
    int suitability(const Shown&, const Slice&) const override { return 1; }
    void present(const Shown& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override { return m_reading.isRunning(); }
    std::optional<CellRect> selection() const override;

    void markCell(const CellRect& cell) override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showPage(const PlaneSpec& spec);
    void readVisible();
    void widenColumns(const Block& values);
    void showReadout();

    Shown m_shown;
    CellModel m_model;
    QTableView* m_table;
    QSpinBox* m_rowPage;
    QSpinBox* m_columnPage;
    LatestJob m_reading;
    Readout m_readout;
    QTimer m_readSoon;
};

} // namespace tg::ui
