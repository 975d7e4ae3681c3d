#pragma once

#include <QWidget>

class QLineEdit;
class QSlider;
class QToolButton;

namespace tg::ui {

/// The gallery's own controls, which the gallery wires up.
class GalleryBar : public QWidget {
public:
    GalleryBar();

    QLineEdit* const goTo;
    QToolButton* const captions;
    QSlider* const size;
};

} // namespace tg::ui
