#pragma once

#include "ui/support/jobs.h"
#include "ui/views/counts/counts_model.h"
#include "ui/views/view.h"
#include "ui/widgets/plot/read_offer.h"

#include <QSortFilterProxyModel>

class QLabel;
class QTableView;

namespace tg::ui {

/// How often each class occurs among labels, as a bar for each.
class CountsView : public View {
    Q_OBJECT

public:
    explicit CountsView(JobRunner& jobs);

    bool accepts(const ArrayRef& shown) const override { return isCountable(*shown.array); }
    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef& shown, const Slice& slice) const override;
    void present(const ArrayRef& shown, const SliceState& state) override;
    void clear() override;
    bool isBusy() const override { return m_counting.isRunning(); }

    /// Looks at integers whose name says nothing, if they are few, to see whether they are labels. It drops
    /// the last such look.
    void examine(const ArrayRef& shown);

Q_SIGNALS:
    /// The values of the array last given have changed its `suitability`.
    void suitabilityChanged();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Counted {
        ClassCounts counts;
        Categories names;
    };

    void count();
    void arrive(Result<Counted> counted);
    void judge(const ArrayPtr& array, bool holdsLabels);
    void fitRows();

    ArrayRef m_shown;
    Box m_box;
    /// What the values of an array have shown, against its name.
    std::map<std::weak_ptr<const Array>, bool, std::owner_less<>> m_holdsLabels;
    CountsModel m_model;
    QSortFilterProxyModel m_sorted;
    QTableView* m_table;
    QLabel* m_summary;
    ReadOffer m_offer;
    LatestJob m_counting;
    LatestJob m_examining;
};

} // namespace tg::ui
