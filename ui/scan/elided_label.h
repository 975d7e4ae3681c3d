#pragma once

#include <QLabel>
#include <QPainter>

namespace tg::ui {

/// One line of plain text that gives way in a narrow window. It ends in "…" then, since a number that is
/// merely cut off reads as another.
class ElidedLabel final : public QLabel {
public:
    explicit ElidedLabel(QPalette::ColorRole colour = QPalette::WindowText) {
        setTextFormat(Qt::PlainText);
        setForegroundRole(colour);
        setMinimumWidth(1);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        const QString shown = fontMetrics().elidedText(text(), Qt::ElideRight, width() + 1);
        QPainter(this).drawText(rect(), Qt::AlignVCenter, shown);
    }
};

} // namespace tg::ui
