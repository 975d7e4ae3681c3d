#include "ui/views/gallery/gallery_bar.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QSlider>
#include <QToolButton>

namespace tg::ui {

GalleryBar::GalleryBar() : goTo(new QLineEdit), captions(new QToolButton), size(new QSlider(Qt::Horizontal)) {
    goTo->setObjectName("goTo");
    goTo->setPlaceholderText(tr("Go to index"));
    goTo->setAccessibleName(goTo->placeholderText());
    goTo->setMaximumWidth(fontMetrics().horizontalAdvance(goTo->placeholderText()) + 24);
    captions->setObjectName("captions");
    captions->setText(tr("Captions"));
    captions->setToolTip(tr("Choose what stands under each thumbnail"));
    captions->setPopupMode(QToolButton::InstantPopup);
    captions->setMenu(new QMenu(captions));
    size->setObjectName("thumbnailSize");
    size->setAccessibleName(tr("Thumbnail size"));
    size->setRange(SampleGrid::usualSize / 2, SampleModel::largestThumbnail);
    size->setValue(SampleGrid::usualSize);
    size->setSingleStep(SampleGrid::usualSize / 4);
    size->setPageStep(SampleGrid::usualSize / 2);
    size->setMaximumWidth(130);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(4, 0, 4, 0);
    row->addWidget(goTo, 1);
    row->addWidget(captions);
    row->addStretch(1);
    row->addWidget(quietLabel(tr("Size")));
    row->addWidget(size, 1);
}

} // namespace tg::ui
