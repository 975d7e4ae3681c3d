#include "ui/shell/drop_target.h"

#include <QApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QPainter>

namespace tg::ui {

DropTarget::DropTarget(QWidget& window) : QWidget(&window) {
    setObjectName("dropHighlight");
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
    window.setAcceptDrops(true);
    qApp->installEventFilter(this);
}

bool DropTarget::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::DragLeave)
        hide();
    if (type != QEvent::DragEnter && type != QEvent::DragMove && type != QEvent::Drop)
        return false;
    auto* drop = static_cast<QDropEvent*>(event);
    if (!watched->isWidgetType() || static_cast<QWidget*>(watched)->window() != window() ||
        !drop->mimeData()->hasUrls())
        return false;
    // Never the proposed action: to the sender, a move means that it may delete the file.
    drop->setDropAction(Qt::CopyAction);
    drop->accept();
    if (type == QEvent::DragEnter) {
        m_count = drop->mimeData()->urls().size();
        setGeometry(window()->rect());
        raise();
        show();
    } else if (type == QEvent::Drop) {
        hide();
        QStringList locations;
        for (const QUrl& url : drop->mimeData()->urls())
            locations << (url.isLocalFile() ? url.toLocalFile() : url.toString());
        Q_EMIT dropped(locations);
    }
    return true;
}

void DropTarget::paintEvent(QPaintEvent*) {
    const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
    QColor veil = accent;
    veil.setAlpha(48);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(accent, 3));
    painter.setBrush(veil);
    painter.drawRoundedRect(QRectF(rect()).adjusted(3.5, 3.5, -3.5, -3.5), 8, 8);

    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.7);
    painter.setFont(large);
    const QString text = m_count > 1 ? tr("Drop to open all %1").arg(m_count) : tr("Drop to open");
    QRect card(QPoint(), painter.fontMetrics().size(0, text) + QSize(56, 32));
    card.moveCenter(rect().center());
    painter.setBrush(accent);
    painter.drawRoundedRect(card, 10, 10);
    painter.setPen(palette().color(QPalette::Active, QPalette::HighlightedText));
    painter.drawText(card, Qt::AlignCenter, text);
}

} // namespace tg::ui
