#include "ui/widgets/banner.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"
#include "ui/widgets/look/style.h"
#include "ui/widgets/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {

Banner::Banner() : m_label(noteLabel()), m_close(iconButton(Icon::Close, tr("Dismiss"))) {
    m_label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    connect(m_close, &QToolButton::clicked, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 5, 5, 5);
    row->setSpacing(8);
    row->addWidget(m_label, 1);
    row->addWidget(m_close);
    hide();
}

QPushButton* Banner::addButton(const QString& text, const QString& help) {
    auto* button = new QPushButton(text);
    button->setToolTip(help);
    markAsPrimary(*button);
    auto* row = static_cast<QBoxLayout*>(layout());
    row->insertWidget(row->indexOf(m_close), button);
    return button;
}

void Banner::showMessage(const QString& text, bool isError) {
    m_isError = isError;
    m_age.start();
    m_label->setText(text);
    show();
    update();
}

void Banner::follow(const QString& text, bool isError) {
    if (text.isEmpty()) {
        m_label->clear();
        hide();
    } else if (text != m_label->text()) {
        showMessage(text, isError);
    }
}

void Banner::dismissIfRead() {
    if (isVisible() && !m_isError && !underMouse() && m_age.hasExpired(5000))
        hide();
}

int Banner::unwrappedWidth() const {
    return layout()->minimumSize().width() + m_label->fontMetrics().size(0, m_label->text()).width() + 4;
}

void Banner::paintEvent(QPaintEvent*) {
    const QColor tint = m_isError ? errorColour(palette()) : palette().color(QPalette::Highlight);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(tint);
    painter.setBrush(mixed(palette().color(QPalette::Base), tint, isDark(palette()) ? 0.2F : 0.1F));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

} // namespace tg::ui
