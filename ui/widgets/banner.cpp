#include "ui/widgets/banner.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QToolButton>

namespace tg::ui {

Banner::Banner() : m_text(noteLabel()) {
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QToolButton* dismiss = toolButton("✕", tr("Dismiss"));
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 3, 3, 3);
    layout->addWidget(m_text, 1);
    layout->addWidget(dismiss, 0, Qt::AlignTop);
    hide();
}

void Banner::showMessage(const QString& text, bool isError) {
    m_isError = isError;
    m_text->setText(text);
    show();
    update();
}

void Banner::paintEvent(QPaintEvent*) {
    QColor tint = m_isError ? errorColour(palette()) : palette().color(QPalette::Highlight);
    QPainter painter(this);
    painter.fillRect(QRect(0, 0, 3, height()), tint);
    tint.setAlpha(36);
    painter.fillRect(rect(), tint);
}

} // namespace tg::ui
