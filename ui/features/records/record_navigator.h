#pragma once

#include "ui/features/workbench.h"

class QLabel;
class QSlider;
class QSpinBox;
class QToolButton;

namespace tg::ui {

/// Steps or jumps to a record, and keeps to the feature on show. Hidden unless the source has records.
class RecordNavigator : public QWidget {
    Q_OBJECT

public:
    /// Each of `extras` gets a button.
    RecordNavigator(Workbench& workbench, const QList<QAction*>& extras);

    /// In the record on show. If that lacks it, or none is on show, then where the summary points.
    void showFeature(const ColumnSummary& feature);

private:
    /// An array, and whether it is of the wanted feature.
    using Found = std::pair<ArrayPtr, bool>;

    QAction* addStep(const QString& text, const QKeySequence& shortcut, int by);
    void follow();
    void showCount();
    void goTo(int record);
    void arrive(int record, const Result<Found>& found);

    Workbench& m_workbench;
    QSpinBox* m_number;
    QSlider* m_slider;
    QLabel* m_count;
    QLabel* m_note;
    QAction* m_previous;
    QAction* m_next;
    QAction* m_all;
    /// The one that the user last chose. It outlasts records that lack it.
    std::string m_feature;
    /// What we last asked the window to show, and of which source.
    std::string m_requested;
    std::weak_ptr<const Source> m_source;
    LatestJob m_finding;
};

} // namespace tg::ui
