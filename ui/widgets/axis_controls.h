#pragma once

#include "ui/state/ruler.h"
#include "ui/state/view_state.h"

#include <QScrollArea>
#include <QTimer>

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QSlider;
class QToolButton;

namespace tg::ui {

class FlowLayout;

/// A row for each axis that has a slider, with a button that plays through it. Beneath those, the roles of
/// all axes share a line, where they stay put as sliders come and go.
class AxisControls : public QScrollArea {
    Q_OBJECT

public:
    /// It only shows `state`. Playing waits while `isBusy`, so that no frame is skipped.
    AxisControls(const ViewState& state, JobRunner& jobs, std::function<bool()> isBusy);

    /// To be called after the state has changed.
    void refresh();
    /// At the end of the line of roles. It takes ownership.
    void addTool(QWidget* tool);
    void stopPlaying() { play(noAxis); }
    /// These act on the axis that was moved last, or else the first that can move.
    void step(int64_t by);
    void togglePlaying();

    /// In a low window it makes do with fewer rows.
    QSize sizeHint() const override { return {0, maximumHeight()}; }

Q_SIGNALS:
    void roleChosen(int axis, tg::ui::RoleChoice choice);
    void positionChosen(int axis, int64_t position);
    void indicesChosen(bool shows);
    /// Coordinates cannot be read, or none is as typed.
    void failed(const QString& sentence);

protected:
    bool event(QEvent* event) override;

private:
    struct Row {
        QLabel* name;
        QComboBox* role;
        QLabel* sliderName;
        QSlider* slider;
        QLineEdit* coordinate;
        QLineEdit* index;
        QLabel* length;
        QToolButton* play;
        std::shared_ptr<RulerLoader> loader;
    };

    void addRow();
    void fitHeight();
    void refreshRow(int axis);
    void showCoordinates(int axis);
    void showStepFile();
    void reportProblem(int axis);
    void seek(int axis, const QString& typed);
    bool canMove(int axis) const;
    int activeAxis() const;
    void moveTo(int axis, int64_t position);
    void play(int axis);

    const ViewState& m_whole;
    const SliceState& m_state;
    JobRunner& m_jobs;
    LatestJob m_seeking;
    QToolButton* m_indices;
    QLabel* m_stepFile;
    QGridLayout* m_grid;
    FlowLayout* m_roles;
    std::vector<Row> m_rows;
    QTimer m_player;
    int m_playing = noAxis;
    int m_lastMoved = noAxis;
};

} // namespace tg::ui
