#pragma once

#include "ui/features/timeline/timeline_reader.h"
#include "ui/features/workbench.h"

#include <QDockWidget>

class QComboBox;
class QLabel;
class QToolButton;

namespace tg::ui {

class NameFilter;
class StepCurves;
class StepHeatmap;

/// The Timeline of the source on show. It comes and goes with local stacks, unless the user has opened or
/// closed it for a source.
class TimelinePanel : public QDockWidget {
    Q_OBJECT

public:
    explicit TimelinePanel(Workbench& workbench);

    TimelineReader& reader() { return m_reader; }
    /// As if the user had opened it for that source.
    void openFor(const Location& location, Measure measure);
    Measure measure() const;

private:
    QWidget* makeTitleBar();
    QWidget* makeBody();
    void addActions();

    void wish(bool isOpen);
    void followSource();
    void followView();
    void choose();
    void present();
    QString status() const;
    void showReadout(const std::optional<TimelineSpot>& hovered);

    void goTo(const TimelineSpot& spot);
    void goToOnset();
    void moveToWantedStep();
    void askToExport();

    const OpenSource* shownSource() const { return m_workbench.sources().find(m_workbench.shown().location); }

    Workbench& m_workbench;
    TimelineReader m_reader;
    const NameFilter* m_filter;
    /// Whether the user wants it open for a source.
    std::map<Location, bool> m_wishes;
    /// The array and step last seen in the view.
    std::pair<std::string, std::string> m_seen;
    std::weak_ptr<const std::vector<Step>> m_seenSteps;
    /// The array that is on its way, and the position to move it to.
    std::optional<std::pair<std::string, int64_t>> m_wanted;

    QLabel* m_headline = nullptr;
    QLabel* m_status = nullptr;
    QLabel* m_readout = nullptr;
    QToolButton* m_go = nullptr;
    QToolButton* m_read = nullptr;
    QToolButton* m_perRow = nullptr;
    QToolButton* m_sorted = nullptr;
    QComboBox* m_measure = nullptr;
    StepHeatmap* m_heatmap = nullptr;
    StepCurves* m_curves = nullptr;
    QAction* m_goToOnset = nullptr;
    QAction* m_export = nullptr;
};

} // namespace tg::ui
