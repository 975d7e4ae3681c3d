#pragma once

#include "ui/views/confusion/confusion_figures.h"
#include "ui/views/sample_view.h"

class QCheckBox;
class QLabel;
class QStandardItemModel;
class QTableView;

namespace tg::ui {

class ConfusionGrid;
class ContextMenu;

/// Each true class against each predicted one, and the commonest confusions. Either opens its samples.
class ConfusionView : public SampleView {
    Q_OBJECT

public:
    ConfusionView(JobRunner& jobs, SampleSession& session);

    bool accepts(const ArrayRef& shown) const override { return SampleSession::accepts(shown); }
    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef&, const Slice&) const override { return -1; }
    bool isBusy() const override { return SampleView::isBusy() || m_counting.isRunning(); }

protected:
    void showRows(bool) override;
    void showChoice() override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QLayout* makeControls();
    void makeList();
    /// Why there is nothing to count, and whether that is a fault. Empty if there is something.
    std::pair<QString, bool> obstacle() const;
    void showMessage(const QString& text, bool isError);
    void showFigures(const ConfusionFiguresPtr& figures);
    void summarise(const ConfusionFigures& figures);
    void listCommonest(const ConfusionFigures& figures);
    void open(const ConfusionSpot& spot);
    void addEntriesFor(const ConfusionSpot& spot, ContextMenu& menu);
    void copy();

    QLabel* m_message;
    QWidget* m_body;
    QLabel* m_summary;
    ConfusionGrid* m_grid;
    QCheckBox* m_hidesExcluded;
    QStandardItemModel* m_commonest;
    QTableView* m_list;
    /// Of the last set that was shown, whose place the grid has kept.
    std::pair<Location, std::string> m_set;
    LatestJob m_counting;
    LatestJob m_copying;
};

} // namespace tg::ui
