#pragma once

#include "core/analysis/diff/subtraction.h"
#include "ui/features/compare/comparer.h"
#include "ui/features/compare/linked_panes.h"
#include "ui/features/workbench.h"
#include "ui/state/reducer.h"
#include "ui/widgets/cell_copier.h"

namespace tg::ui {

/// The array on show as A, beside its counterpart B and their difference.
class CompareView : public View {
    Q_OBJECT

public:
    CompareView(Workbench& workbench, const Comparer& comparer);

    const LinkedPanes& panes() const { return *m_panes; }

    bool accepts(const ArrayRef& shown) const override { return counterpartOf(shown) != nullptr; }
    int suitability(const ArrayRef&, const Slice&) const override { return overriding; }
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override;

    /// To the rest of the window, this is a view of A.
    std::optional<CellRect> selection() const override;
    std::optional<ColourScale> scale() const override;
    std::shared_ptr<Figure> figure() override;
    DisplaySettings display() const override { return m_panes->display(); }
    void setDisplay(const DisplaySettings& settings) override { m_panes->setDisplay(settings); }
    QToolButton* profileToggle() const override { return m_panes->profileToggle(); }
    void markCell(const CellRect& cell) override;
    /// Goes to where only one side is finite, or else to the largest |A − B| of the whole array.
    void goToLargestDifference();

protected:
    bool event(QEvent* event) override;

private:
    /// Null unless `shown` is the A of a pair.
    const ArrayPair* pairOf(const ArrayRef& shown) const;
    /// With the axes of A, if it is compared transposed.
    ArrayPtr counterpartOf(const ArrayRef& shown) const;
    /// Under the other shape, the axes and the reduction that the window has given A.
    ArrayPtr treatedAsA(const ArrayPtr& b);
    void presentDifference(const ArrayPtr& b);

    Workbench& m_workbench;
    const Comparer& m_comparer;
    LinkedPanes* m_panes;
    ArrayRef m_shown;
    SliceState m_state;
    /// What is derived stays the same array while sliders move, so that its chunks stay in the cache.
    struct Derived {
        ArrayPtr a;
        ArrayPtr b;
        ArrayPtr reshaped;
        Reducer reducer;
        std::array<ArrayPtr, 2> operands;
        ArrayPtr difference;
        Overflow overflow = Overflow::Refuse;
    };
    Derived m_derived;
    CellCopier m_copier;
    LatestJob m_seeking;
};

} // namespace tg::ui
