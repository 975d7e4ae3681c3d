#pragma once

#include "ui/views/table/cell_model.h"
#include "ui/views/view.h"
#include "ui/widgets/cell_text.h"

#include <QTimer>

class QLabel;
class QSpinBox;
class QTableView;

namespace tg::ui {

class ProfilePanel;
class SelectionSummary;

/// Exact values. Qt's table keeps a record for each row, so a huge plane is shown in pages.
class TableView : public View {
public:
    explicit TableView(JobRunner& jobs);

    bool accepts(const ArrayRef&) const override { return true; }
    int suitability(const ArrayRef& shown, const Slice&) const override {
        return shown.array->isRegular() ? 1 : 10;
    }
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override {
        return m_reading.isRunning() || m_rows.isLoading() || m_columns.isLoading();
    }
    std::optional<CellRect> selection() const override;
    std::shared_ptr<Figure> figure() override;

    QToolButton* profileToggle() const override;
    void cancelReadout() override { m_readout.cancel(); }
    void markCell(const CellRect& cell) override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showPage(const PlaneSpec& spec);
    void readVisible();
    void showRulers();
    void widenColumns(const CellRect& cells, const Cells& values);
    void showCurrentCell();
    void showSelection();

    ArrayRef m_shown;
    CellModel m_model;
    QTableView* m_table;
    QSpinBox* m_rowPage;
    QSpinBox* m_columnPage;
    SelectionSummary* m_summary;
    ProfilePanel* m_profiles;
    LatestJob m_reading;
    Readout m_readout;
    QLabel* m_caption;
    RulerLoader m_rows;
    RulerLoader m_columns;
    bool m_prefersIndices = false;
    QTimer m_readSoon;
};

} // namespace tg::ui
