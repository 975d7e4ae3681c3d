#pragma once

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QSlider;
class QToolButton;

namespace tg::ui {

/// The gallery's controls, which the gallery wires up.
class GalleryBar : public QWidget {
public:
    GalleryBar();

    /// A button at the right end.
    void offer(QAction* action);

    QComboBox* const labels;
    QLineEdit* const goTo;
    QToolButton* const shuffle;
    QSlider* const size;
    /// What the grid holds, and how much of it is selected.
    QLabel* const summary;
    QToolButton* const showAll;
    /// Why the labels cannot be used.
    QLabel* const problem;

private:
    QHBoxLayout* m_actions;
};

} // namespace tg::ui
