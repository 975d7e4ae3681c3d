#include "ui/widgets/labels.h"

#include "ui/support/text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolButton>
#include <QToolTip>

namespace tg::ui {

ElidedLabel::ElidedLabel(QPalette::ColorRole colour, Qt::TextElideMode mode) : m_mode(mode) {
    setTextFormat(Qt::PlainText);
    setForegroundRole(colour);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::claimRoom() {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    setMinimumWidth(1);
}

bool ElidedLabel::isCut() const {
    return sizeHint().width() > width();
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !isCut())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
    return true;
}

void ElidedLabel::paintEvent(QPaintEvent* event) {
    if (!isCut())
        return QLabel::paintEvent(event);
    const QRect room = contentsRect();
    QPainter(this).drawText(room, static_cast<int>(alignment()),
                            fontMetrics().elidedText(text(), m_mode, room.width()));
}

QLabel* plainLabel(const QString& text, QWidget* parent) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* quietLabel(const QString& text, QWidget* parent) {
    QLabel* label = plainLabel(text, parent);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QToolButton* toolButton(const QString& text, const QString& help, bool checkable) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(help);
    button->setAccessibleName(help);
    button->setCheckable(checkable);
    return button;
}

QLabel* noteLabel(int leastLines) {
    QLabel* label = plainLabel();
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumSize(1, leastLines * label->fontMetrics().lineSpacing());
    if (leastLines > 0)
        label->setAlignment(Qt::AlignTop);
    return label;
}

void showNote(QLabel& label, const QString& text, bool isError) {
    label.setForegroundRole(isError ? errorRole : QPalette::WindowText);
    label.setText(text);
}

QString shortActionText(const QString& text, const QFontMetrics& metrics) {
    return plainActionText(metrics.elidedText(text, Qt::ElideMiddle, 32 * metrics.height()));
}

QString plainWindowTitle(const QString& text) {
    return QString(text).replace("[*]", "[*][*]");
}

} // namespace tg::ui
