#pragma once

#include "ui/compare/diff_model.h"
#include "ui/workbench.h"

#include <QDockWidget>

class QBoxLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QTableView;

namespace tg::ui {

class SideChooser;

/// What is compared with what, and the table of how they differ. Choosing a row shows it.
class ComparePanel : public QDockWidget {
    Q_OBJECT

public:
    ComparePanel(Workbench& workbench, Comparer& comparer);

    /// Compares what is on show with another open source, or else asks for a file.
    void compareSources();
    /// Takes the array on show for A, and offers the arrays of B.
    void compareArray();
    /// Begins a comparison, and shows `view` of A once there are pairs.
    void reopen(const CompareRequest& request, const ShowRequest& view);
    /// Gives it a button above the table.
    void offer(QAction* action);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QBoxLayout* sidesRow();
    QBoxLayout* optionsRow();
    void begin(const CompareRequest& request);
    void makeRoom();
    void giveRoomBack();
    void readOptions();
    void showPairing();
    void showProgress();
    void showFirstChange();
    void markShown();
    void showPair(const ArrayPair& pair);
    /// The last opened source that is not on show. Empty if there is none.
    QString otherLocation() const;

    Workbench& m_workbench;
    Comparer& m_comparer;
    DiffModel m_model;
    QTableView* m_table;
    std::array<SideChooser*, 2> m_sides{};
    QBoxLayout* m_options = nullptr;
    QLabel* m_summary;
    QPushButton* m_suggestion;
    QLineEdit* m_prefixes;
    QLineEdit* m_absolute;
    QLineEdit* m_relative;
    bool m_isMarking = false;
    /// The user has asked for something new, so a pair is to be shown once there are any.
    bool m_wantsPair = false;
    std::optional<ShowRequest> m_wantedView;
    /// The array that was shown then, until a changed one takes its place or the user chooses another.
    ArrayPtr m_provisional;
    /// The side panels that have given way to the three pictures.
    std::vector<QWidget*> m_displaced;
};

} // namespace tg::ui
