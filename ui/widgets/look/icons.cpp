#include "ui/widgets/look/icons.h"

#include "ui/widgets/labels.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QToolButton>

namespace tg::ui {
namespace {

/// The side of the square in which icons are drawn. Straight lines run through the middles of its cells.
constexpr double iconGrid = 16;

struct Drawing {
    QPainterPath lines;
    QPainterPath solid;
};

QPainterPath through(std::initializer_list<std::initializer_list<QPointF>> strokes) {
    QPainterPath path;
    for (const auto& points : strokes)
        path.addPolygon(QList<QPointF>(points));
    return path;
}

QPainterPath framed(QPainterPath path) {
    path.addRoundedRect(QRectF(1.5, 2.5, 13, 11), 1.5, 1.5);
    return path;
}

Drawing panelAt(double left, bool isShown) {
    const double edge = left < 8 ? left + 4 : left;
    Drawing drawing{framed(through({{{edge, 2.5}, {edge, 13.5}}})), {}};
    if (isShown)
        drawing.solid.addRect(left, 3, 4, 10);
    return drawing;
}

Drawing drawingOf(Icon icon, bool isOn) {
    Drawing drawing;
    QPainterPath& lines = drawing.lines;
    switch (icon) {
    case Icon::Open:
        lines = through({{{1.5, 13.5}, {1.5, 2.5}, {5.5, 2.5}, {7, 4.5}, {12.5, 4.5}, {12.5, 7.5}},
                         {{1.5, 13.5}, {4, 7.5}, {15, 7.5}, {12.5, 13.5}, {1.5, 13.5}}});
        break;
    case Icon::Back:
        lines = through({{{13.5, 8.5}, {2.5, 8.5}}, {{7, 4}, {2.5, 8.5}, {7, 13}}});
        break;
    case Icon::Forward:
        lines = through({{{2.5, 8.5}, {13.5, 8.5}}, {{9, 4}, {13.5, 8.5}, {9, 13}}});
        break;
    case Icon::Find:
        lines = through({{{10.5, 10.5}, {14, 14}}});
        lines.addEllipse(QPointF(7, 7), 4.6, 4.6);
        break;
    case Icon::Overview:
        lines =
            framed(through({{{1.5, 6.5}, {14.5, 6.5}}, {{1.5, 10}, {14.5, 10}}, {{5.5, 6.5}, {5.5, 13.5}}}));
        break;
    case Icon::Timeline:
        lines =
            through({{{1.5, 2.5}, {1.5, 13.5}, {14.5, 13.5}}, {{4.5, 10}, {7.5, 6}, {10, 8.5}, {14, 3.5}}});
        break;
    case Icon::Compare:
        lines = through({{{2, 4.5}, {13.5, 4.5}},
                         {{10.8, 1.8}, {13.5, 4.5}, {10.8, 7.2}},
                         {{14, 11.5}, {2.5, 11.5}},
                         {{5.2, 8.8}, {2.5, 11.5}, {5.2, 14.2}}});
        break;
    case Icon::Audit:
        lines = through(
            {{{5.5, 8}, {7.3, 9.8}, {10.6, 6}}, {{2.5, 8}, {2.5, 3.5}, {8, 1.5}, {13.5, 3.5}, {13.5, 8}}});
        lines.quadTo(13.5, 12.5, 8, 14.7);
        lines.quadTo(2.5, 12.5, 2.5, 8);
        break;
    case Icon::Export:
        lines = through({{{2.5, 9.5}, {2.5, 13.5}, {14.5, 13.5}, {14.5, 9.5}},
                         {{8.5, 10}, {8.5, 2}},
                         {{5.3, 5.2}, {8.5, 2}, {11.7, 5.2}}});
        break;
    case Icon::LeftPanel:
        return panelAt(1.5, isOn);
    case Icon::RightPanel:
        return panelAt(10.5, isOn);
    case Icon::More:
        lines = through({{{5, 7}, {8, 10}, {11, 7}}});
        break;
    case Icon::Close:
        lines = through({{{4.5, 4.5}, {11.5, 11.5}}, {{11.5, 4.5}, {4.5, 11.5}}});
        break;
    case Icon::Play:
        lines = drawing.solid = through({{{5.5, 4}, {12, 8}, {5.5, 12}, {5.5, 4}}});
        break;
    case Icon::Stop:
        lines.addRect(4.5, 4.5, 7, 7);
        drawing.solid = lines;
        break;
    case Icon::Expand:
    case Icon::Collapse:
        lines = through({{{5.5, 8.5}, {11.5, 8.5}}});
        lines.addRoundedRect(QRectF(2.5, 2.5, 12, 12), 1.5, 1.5);
        if (icon == Icon::Expand)
            lines.addPath(through({{{8.5, 5.5}, {8.5, 11.5}}}));
        break;
    }
    return drawing;
}

class LineIcon final : public QIconEngine {
public:
    explicit LineIcon(Icon icon) : m_icon(icon) {}

    QIconEngine* clone() const override { return new LineIcon(m_icon); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        const QPalette palette = QApplication::palette();
        const QColor ink = mode == QIcon::Disabled ? palette.color(QPalette::Disabled, QPalette::ButtonText)
                           : state == QIcon::On    ? palette.color(QPalette::Link)
                                                   : palette.color(QPalette::ButtonText);
        const Drawing drawing = drawingOf(m_icon, state == QIcon::On);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->translate(rect.topLeft());
        painter->scale(rect.width() / iconGrid, rect.height() / iconGrid);
        painter->fillPath(drawing.solid, ink);
        painter->strokePath(drawing.lines, QPen(ink, 1.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        painter.end();
        return pixmap;
    }

private:
    Icon m_icon;
};

} // namespace

QIcon iconOf(Icon icon) {
    return QIcon(new LineIcon(icon));
}

QToolButton* iconButton(Icon icon, const QString& help) {
    QToolButton* button = toolButton({}, help);
    button->setIcon(iconOf(icon));
    button->setAutoRaise(true);
    return button;
}

} // namespace tg::ui
