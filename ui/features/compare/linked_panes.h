#pragma once

#include "ui/features/compare/pane.h"

class QBoxLayout;
class QGridLayout;

namespace tg::ui {

class ScaleControls;

/// Panes for A, B and their difference. They zoom together, and A and B share one range of colours.
class LinkedPanes : public QWidget {
    Q_OBJECT

public:
    explicit LinkedPanes(JobRunner& jobs);

    Pane& a() const { return *m_panes[0]; }
    Pane& b() const { return *m_panes[1]; }
    Pane& difference() const { return *m_panes[2]; }
    const std::array<Pane*, 3>& all() const { return m_panes; }

    /// Puts A and B in one place, with the other of them on top each time.
    QAction* flickAction() const { return m_flick; }
    QAction* spreadAction() const { return m_spread; }

    /// One button serves all the panes.
    QToolButton* profileToggle() const { return m_profile; }

    /// Unlocks the ranges, and offers what suits the dtypes.
    void startPair(DType dtype, bool isComplex);
    /// To be called after the panes have been given something new.
    void link();

    DisplaySettings display() const;
    void setDisplay(const DisplaySettings& settings);

Q_SIGNALS:
    void displayChanged();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QBoxLayout* controlsRow();
    /// `top` is null to put them side by side.
    void arrange(Pane* top);
    void follow(const Pane& leader);
    void shareColours();

    std::array<Pane*, 3> m_panes;
    QGridLayout* m_grid;
    Pane* m_top = nullptr;
    QAction* m_flick;
    QAction* m_spread;
    QToolButton* m_profile;
    ScaleControls* m_shared;
    ScaleControls* m_own; ///< Of the difference.
    bool m_isLinking = false;
    bool m_wasImage = false;
};

} // namespace tg::ui
