#pragma once

#include "ui/features/workbench.h"
#include "ui/views/view.h"
#include "ui/widgets/cell_copier.h"
#include "ui/widgets/record_page.h"

namespace tg::ui {

/// All the features of the record that the array on show belongs to, with their values.
class RecordView : public View {
public:
    static constexpr auto id = "record";

    explicit RecordView(Workbench& workbench);

    bool accepts(const ArrayRef& shown) const override;
    /// Beside the tab of a sparse array's entries, a small screen has no room for this one.
    bool isListed(const ArrayRef& shown) const override { return accepts(shown) && !shown.array->sparse(); }
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override { return m_listing.isRunning(); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void list(const std::vector<ArrayPtr>& features);
    void open(const RecordField& field);

    Workbench& m_workbench;
    RecordPage* m_page;
    LatestJob m_listing;
    CellCopier m_copier;
    ArrayRef m_shown;
    std::vector<RecordField> m_fields;
};

/// Apart from `installRecords`, so that its tab can come last and leave the others their number keys.
void installRecordPage(Workbench& workbench);

} // namespace tg::ui
