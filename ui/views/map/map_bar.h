#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QSpinBox;
class QToolButton;

namespace tg::ui {

/// The controls below a map. The view gives them their meaning.
struct MapBar : QWidget {
    MapBar();

    QComboBox* method;
    QSpinBox* seed;
    QComboBox* colourBy;
    QToolButton* lasso;
    QToolButton* zoomOut;
    QToolButton* zoomIn;
    QToolButton* fit;
    QLabel* status;
    QPushButton* stop;
    QPushButton* showSelected;
};

} // namespace tg::ui
