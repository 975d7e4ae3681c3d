#include "ui/views/gallery/gallery_bar.h"

#include "ui/views/gallery/sample_grid.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QToolButton>

namespace tg::ui {

GalleryBar::GalleryBar()
    : labels(new QComboBox), goTo(new QLineEdit),
      shuffle(toolButton(tr("Shuffle"), tr("Show the samples in a random order"), true)),
      size(new QSlider(Qt::Horizontal)), summary(new ElidedLabel(QPalette::PlaceholderText)),
      showAll(toolButton(tr("Show all"), tr("Go back to all the samples"))), problem(noteLabel()),
      m_actions(new QHBoxLayout) {
    labels->setObjectName("labels");
    labels->setAccessibleName(tr("Labels"));
    labels->setToolTip(tr("The array that gives each sample its class"));
    labels->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    labels->setMinimumContentsLength(12);
    goTo->setObjectName("goTo");
    goTo->setPlaceholderText(tr("Go to index"));
    goTo->setAccessibleName(goTo->placeholderText());
    goTo->setMaximumWidth(fontMetrics().horizontalAdvance(goTo->placeholderText()) + 24);
    shuffle->setObjectName("shuffle");
    size->setObjectName("thumbnailSize");
    size->setAccessibleName(tr("Thumbnail size"));
    size->setRange(SampleGrid::usualSize / 2, SampleModel::largestThumbnail);
    size->setValue(SampleGrid::usualSize);
    size->setSingleStep(SampleGrid::usualSize / 4);
    size->setPageStep(SampleGrid::usualSize / 2);
    size->setMaximumWidth(130);
    summary->setObjectName("summary");
    showAll->setObjectName("showAll");
    showAll->hide();
    problem->setObjectName("labelProblem");
    problem->hide();
    problem->setForegroundRole(errorRole);

    auto* controls = new QHBoxLayout;
    controls->addWidget(quietLabel(tr("Labels")));
    controls->addWidget(labels, 2);
    controls->addWidget(goTo, 1);
    controls->addWidget(shuffle);
    controls->addStretch(1);
    controls->addWidget(quietLabel(tr("Size")));
    controls->addWidget(size, 1);
    m_actions->addWidget(summary, 1);
    m_actions->addWidget(showAll);
    auto* rows = new QVBoxLayout(this);
    rows->setContentsMargins(4, 2, 0, 0);
    rows->setSpacing(3);
    controls->setSpacing(6);
    rows->addLayout(controls);
    rows->addLayout(m_actions);
    rows->addWidget(problem);
}

void GalleryBar::offer(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setPopupMode(QToolButton::InstantPopup);
    m_actions->addWidget(button);
}

} // namespace tg::ui
