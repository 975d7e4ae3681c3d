#include "ui/views/map/map_bar.h"

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>

namespace tg::ui {

MapBar::MapBar()
    : method(new QComboBox), seed(new QSpinBox), colourBy(new QComboBox),
      lasso(
          toolButton(tr("Lasso"), tr("Drag around points to select them (or Shift+drag; Ctrl adds)"), true)),
      zoomOut(toolButton("−", tr("Zoom out (-)"))), zoomIn(toolButton("+", tr("Zoom in (+)"))),
      fit(toolButton(tr("Fit"), tr("Show the whole map (0)"))), status(new ElidedLabel),
      stop(new QPushButton(tr("Stop"))), showSelected(new QPushButton) {
    const auto name = [](QWidget* widget, const char* id, const QString& help = {}) {
        widget->setObjectName(id);
        if (help.isEmpty())
            return;
        widget->setAccessibleName(help);
        widget->setToolTip(help);
    };
    name(method, "mapMethod", tr("How the map is made"));
    name(seed, "mapSeed", tr("The seed of UMAP"));
    name(colourBy, "mapColourBy", tr("The column that colours the points"));
    name(lasso, "mapLasso");
    name(zoomOut, "mapZoomOut");
    name(zoomIn, "mapZoomIn");
    name(fit, "mapFit");
    name(status, "mapStatus");
    name(stop, "mapStop");
    name(showSelected, "mapShowSelected");
    seed->setPrefix(tr("Seed "));
    seed->setRange(0, INT_MAX);
    seed->setKeyboardTracking(false);
    for (QComboBox* box : {method, colourBy}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(box == method ? 5 : 11);
    }
    // Their words change, but not their places. In a narrow window they give way.
    const int line = fontMetrics().height();
    seed->setMaximumWidth(5 * line);
    stop->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    showSelected->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    showSelected->setMaximumWidth(fontMetrics().horizontalAdvance(tr("Show 5,000,000 in the gallery")) +
                                  line);
    for (QWidget* widget : std::initializer_list<QWidget*>{method, seed, colourBy})
        widget->setMinimumWidth(2 * line);

    auto* upper = new QHBoxLayout;
    upper->addWidget(status, 1);
    upper->addWidget(stop);
    upper->addWidget(showSelected, 2);
    auto* lower = new QHBoxLayout;
    lower->addWidget(method);
    lower->addWidget(seed);
    lower->addWidget(plainLabel(tr("Colour")));
    lower->addWidget(colourBy);
    lower->addStretch(1);
    for (QToolButton* button : {lasso, zoomOut, zoomIn, fit})
        lower->addWidget(button);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 0, 0, 0);
    layout->setSpacing(3);
    layout->addLayout(upper);
    layout->addLayout(lower);
}

} // namespace tg::ui
