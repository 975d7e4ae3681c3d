#pragma once

#include "ui/views/table/cell_sheet.h"
#include "ui/views/view.h"
#include "ui/widgets/cell_text.h"

class QLabel;

namespace tg::ui {

class ProfilePanel;
class RowPane;
class SelectionSummary;

/// Exact values, in one scroll however many they are.
class TableView : public View {
public:
    /// One that is embedded in another view has no box for a row's number, and no pane for its values.
    enum class Mode { Standalone, Embedded };

    explicit TableView(JobRunner& jobs, Mode mode = Mode::Embedded);

    bool accepts(const ArrayRef&) const override { return true; }
    int suitability(const ArrayRef& shown, const Slice&) const override {
        return shown.array->table() || shown.array->items() ? 10 : 1;
    }
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override {
        return m_sheet->isReading() || m_rows.isLoading() || m_columns.isLoading();
    }
    std::optional<CellRect> selection() const override;
    void setDisplay(const DisplaySettings& settings) override;
    std::shared_ptr<Figure> figure() override;

    QToolButton* profileToggle() const override;
    void cancelReadout() override { m_readout.cancel(); }
    void markCell(const CellRect& cell) override;

    /// The button that shows the values of the current row. It is hidden for plain numbers.
    QToolButton* rowToggle() const { return m_rowToggle; }

private:
    void connectParts();
    void readRulers();
    void showRulers();
    void goToTypedRow(const std::optional<int64_t>& typed);
    void showCurrentCell();
    void showRow();
    void showSelection();

    Mode m_mode;
    ArrayRef m_shown;
    CellSheet* m_sheet;
    CellModel& m_model;
    CellGrid* m_grid;
    RowPane* m_pane;
    QToolButton* m_rowToggle;
    SelectionSummary* m_summary;
    ProfilePanel* m_profiles;
    Readout m_readout;
    QLabel* m_caption;
    RulerLoader m_rows;
    RulerLoader m_columns;
    bool m_prefersIndices = false;
};

} // namespace tg::ui
