#include "ui/views/map/map_legend.h"

#include "core/render/points/point_picture.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/plot/ticks.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QPainter>
#include <QScrollBar>

namespace tg::ui {

class NumberBar : public QWidget {
public:
    void setRange(const SampleColours::Range& range) {
        const ColourScale scale{.low = range.low, .high = range.high};
        const bool areTimes = dtypeKind(range.dtype) == DTypeKind::Time;
        m_ticks = areTimes && range.low < range.high ? timeTicks(scale, range.dtype, 5) : Ticks();
        if (range.low == range.high)
            m_ticks[0.5] = areTimes ? tr("all alike") : shownText(formatFloat(range.low));
        else if (m_ticks.isEmpty())
            m_ticks = valueTicks(scale, 6);
        const auto markClipped = [&](double end, const QString& words) {
            m_ticks.removeIf([&](Ticks::iterator tick) { return std::abs(tick.key() - end) < 0.07; });
            m_ticks[end] = words;
        };
        if (range.isLowClipped)
            markClipped(0, areTimes ? tr("or earlier") : u"≤ "_qs + QString::number(range.low, 'g', 3));
        if (range.isHighClipped)
            markClipped(1, areTimes ? tr("or later") : u"≥ "_qs + QString::number(range.high, 'g', 3));
        setAccessibleDescription(m_ticks.values().join(", "));
        setToolTip(plainToolTip(m_ticks.values().join(u'\n')));
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        const std::span<const Rgb> colours = numberColours();
        QImage ramp(1, static_cast<int>(colours.size()), QImage::Format_RGB32);
        for (int row = 0; row < ramp.height(); ++row)
            ramp.setPixel(0, row, colours[colours.size() - 1 - row]);
        const int line = fontMetrics().height();
        const QRect bar(5, line, 12, height() - 2 * line);
        QPainter painter(this);
        painter.drawImage(bar, ramp);
        painter.setPen(palette().color(QPalette::Text));
        for (auto tick = m_ticks.begin(); tick != m_ticks.end(); ++tick) {
            const int y = bar.bottom() - qRound(tick.key() * (bar.height() - 1));
            const QRect room(bar.right() + 6, y - line / 2, width() - bar.right() - 6, line);
            painter.drawLine(bar.right() + 1, y, bar.right() + 3, y);
            painter.drawText(room, Qt::AlignVCenter,
                             fontMetrics().elidedText(tick.value(), Qt::ElideRight, room.width()));
        }
    }

private:
    Ticks m_ticks;
};

MapLegend::MapLegend() : m_problem(noteLabel()), m_bar(new NumberBar), m_entries(new QListWidget) {
    setFixedWidth(8 * fontMetrics().height());
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_problem->setObjectName("mapColourProblem");
    m_bar->setObjectName("mapColourBar");
    m_bar->setAccessibleName(tr("Colour bar"));
    m_entries->setObjectName("mapLegend");
    m_entries->setAccessibleName(tr("Legend"));
    m_entries->setFrameShape(QFrame::NoFrame);
    m_entries->setSelectionMode(QAbstractItemView::NoSelection);
    m_entries->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_entries->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_entries->setFocusPolicy(Qt::TabFocus);
    m_entries->setUniformItemSizes(true);
    m_entries->setIconSize({12, 12});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 6, 2, 2);
    layout->addWidget(m_problem);
    layout->addWidget(m_bar, 1);
    layout->addWidget(m_entries, 1);
    setColours(nullptr);
}

void MapLegend::setColours(std::shared_ptr<const SampleColours> colours, const QString& problem) {
    m_colours = std::move(colours);
    showNote(*m_problem, problem, true);
    m_problem->setVisible(!problem.isEmpty());
    m_bar->setVisible(m_colours && m_colours->range);
    if (m_colours && m_colours->range)
        m_bar->setRange(*m_colours->range);
    fill();
}

void MapLegend::setMarks(bool hasExcluded, bool hasHidden) {
    if (hasExcluded == m_hasExcluded && hasHidden == m_hasHidden)
        return;
    m_hasExcluded = hasExcluded;
    m_hasHidden = hasHidden;
    fill();
}

void MapLegend::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        fill();
}

void MapLegend::fill() {
    const auto add = [&](const QString& name, const QColor& colour, bool isCross = false) {
        QPixmap mark(24, 24);
        mark.fill(Qt::transparent);
        QPainter painter(&mark);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colour, isCross ? 2.5 : 20, Qt::SolidLine, Qt::RoundCap));
        isCross ? painter.drawLines(QList<QLine>{{4, 4, 20, 20}, {4, 20, 20, 4}}) : painter.drawPoint(12, 12);
        painter.end();
        (new QListWidgetItem(QIcon(mark), name, m_entries))->setToolTip(plainToolTip(name));
    };
    const int scrolled = m_entries->verticalScrollBar()->value();
    const QColor ink = palette().color(QPalette::Text);
    m_entries->clear();
    if (m_colours) {
        for (const SampleColours::Entry& entry : m_colours->legend)
            add(shownText(entry.name), entry.colour);
        if (m_colours->unlistedClasses > 0)
            add(tr("and %1 more").arg(shownText(formatCount(m_colours->unlistedClasses))), Qt::transparent);
    }
    if (m_hasExcluded)
        add(tr("excluded"), ink, true);
    if (m_hasHidden)
        add(tr("filtered out"), faintColour(palette().color(QPalette::Base).rgb(), ink.rgb()));
    m_entries->verticalScrollBar()->setValue(scrolled);
}

} // namespace tg::ui
