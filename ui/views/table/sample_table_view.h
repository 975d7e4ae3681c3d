#pragma once

#include "core/samples/listing/row_order.h"
#include "ui/views/cell_list.h"
#include "ui/views/sample_view.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/samples/sample_scales.h"

class QLabel;
class QMenu;

namespace tg::ui {

class CellSheet;
class SelectionSummary;

/// The samples as rows, with all their columns.
class SampleTableView : public SampleView, public CellList {
public:
    SampleTableView(JobRunner& jobs, SampleSession& session, Navigator& navigator);

    bool accepts(const ArrayRef& shown) const override { return SampleSession::accepts(shown); }
    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    bool isBusy() const override;
    /// If the selected cells lie in one column, the samples are of that.
    std::optional<ChosenSamples> chosenSamples() const override;
    /// Its row is the index of a sample.
    void markCell(const CellRect& cell) override;
    void cancelReadout() override { m_readout.cancel(); }

    ArrayPtr selectedCells() const override;
    ArrayPtr shownCells() const override;

private:
    /// Where the user is, which outlasts a reload and a visit to another view.
    struct Place {
        std::pair<Location, std::string> set;
        std::vector<std::string> columns;
        /// The rows to which `corner` refers.
        RowChoice rows;
        /// The first cell in sight.
        CellRect corner;
        std::optional<int64_t> current;
    };
    /// A Ctrl+click or drag that is under way.
    struct Amendment {
        std::vector<SampleRef> before;
        bool removes = false;
    };

    void showRows(bool isNewOrder) override;
    void showSelection() override;
    void showChoice() override;

    void connectGrid();
    void followFinding();
    /// Null if there is nothing to list yet.
    ArrayPtr tableToList() const;
    RowOrder orderToList() const;
    void list(const ArrayPtr& table, const RowOrder& order);
    void letGo();
    void showPixels();
    void showSorting();
    void sortBy(int64_t column);
    void offerSorting(QMenu* menu, int64_t column);
    void tellSelection(int64_t first, int64_t count, bool amends);
    void followCurrent();
    std::optional<SampleRef> sampleAtCursor() const;
    bool isSelected(int64_t index) const { return index < std::ssize(m_isSelected) && m_isSelected[index]; }
    void goToIndex(const std::optional<int64_t>& typed);
    void openItem(const ArrayPtr& items, int64_t index);
    /// Null for a column of the samples' own source.
    const SampleContent::Join* joinOf(const ArrayPtr& column) const;
    void showCurrentCell();
    void summarise();

    const Runtime& m_runtime;
    Navigator& m_navigator;
    CellSheet* m_sheet;
    SelectionSummary* m_summary;
    QLabel* m_unlisted;
    Readout m_readout;
    SampleScales m_scales;

    /// Every sample, with the columns that are listed. Null while nothing is.
    ArrayPtr m_table;
    RowOrder m_order;
    /// Null while the table is listed ahead of it.
    SampleContentPtr m_content;
    /// What the finding says of each sample, as a column. Null if there is no such.
    ArrayPtr m_notes;
    std::weak_ptr<const Finding> m_noted;
    std::vector<bool> m_isSelected;
    Place m_place;
    Amendment m_amendment;
    /// The sample to go to once the rows are there.
    std::optional<int64_t> m_marked;
    /// The user has selected cells before the session could take their rows.
    bool m_hasUntoldSelection = false;
    /// The session is being told of what the grid shows already.
    bool m_isTelling = false;
};

} // namespace tg::ui
