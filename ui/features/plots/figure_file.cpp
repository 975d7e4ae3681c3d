#include "ui/features/plots/figure_file.h"

#include "core/io/output/output_file.h"

#include <QApplication>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextDocument>
#include <QtMath>

namespace tg::ui {
namespace {

constexpr int margin = 10;

/// The title, then the panels in a row, then the profiles in another.
class Page {
public:
    Page(const Figure& figure, QString title) : m_title(std::move(title)), m_key(figure.key) {
        m_bold.setBold(true);
        const std::array rows{&figure.panels, &figure.profiles};
        const auto widthOf = [](const std::vector<Figure::Panel>* row) {
            int width = 0;
            for (const Figure::Panel& panel : *row)
                width += panel.plot->printedSize().width();
            return width;
        };
        const int width = std::max({widthOf(rows[0]), widthOf(rows[1]), 300});
        m_titleRect = {margin, margin, width, 0};
        if (!m_title.isEmpty())
            m_titleRect.setHeight(
                QFontMetrics(m_bold).boundingRect(m_titleRect, titleFlags, m_title).height());
        int top = margin + m_titleRect.height();
        for (const auto* row : rows) {
            QPoint corner(margin + (width - widthOf(row)) / 2, top);
            for (const Figure::Panel& panel : *row) {
                const QRect rect(corner + QPoint(0, panel.caption.isEmpty() ? 0 : m_line),
                                 panel.plot->printedSize());
                m_places.emplace_back(panel, rect);
                corner.rx() += rect.width();
                top = std::max(top, rect.bottom() + (panel.legend.isEmpty() ? 0 : m_line));
            }
            if (row == &figure.panels && !m_key.isEmpty()) {
                m_keyRect = {margin, top, width, 0};
                top += qCeil(keyDocument()->size().height());
            }
        }
        m_size = {width + 2 * margin, top + margin};
    }

    QSize size() const { return m_size; }

    void paint(QPainter& painter) const {
        painter.fillRect(QRect({}, m_size), Qt::white);
        painter.setFont(m_bold);
        painter.drawText(m_titleRect, titleFlags | Qt::TextDontClip, m_title);
        painter.setFont(QApplication::font());
        for (const auto& [panel, rect] : m_places) {
            painter.drawText(QRect(rect.left(), rect.top() - m_line, rect.width(), m_line),
                             Qt::AlignHCenter | Qt::AlignBottom, panel.caption);
            painter.save();
            painter.translate(rect.topLeft());
            panel.plot->print(painter);
            QTextDocument legend;
            legend.setDocumentMargin(0);
            legend.setHtml("<font color='black'>" + panel.legend + "</font>");
            painter.translate((rect.width() - legend.idealWidth()) / 2, rect.height());
            legend.drawContents(&painter);
            painter.restore();
        }
        painter.translate(m_keyRect.topLeft());
        keyDocument()->drawContents(&painter);
    }

private:
    static constexpr int titleFlags = Qt::AlignHCenter | Qt::TextWrapAnywhere;

    std::unique_ptr<QTextDocument> keyDocument() const {
        auto document = std::make_unique<QTextDocument>();
        document->setHtml("<center><font color='black'>" + m_key + "</font></center>");
        document->setTextWidth(m_keyRect.width());
        return document;
    }

    QString m_title;
    QString m_key;
    QRect m_keyRect;
    QFont m_bold = QApplication::font();
    int m_line = QFontMetrics(QApplication::font()).height() + 6;
    QRect m_titleRect;
    QSize m_size;
    std::vector<std::pair<Figure::Panel, QRect>> m_places;
};

void write(const QString& path, const QByteArray& bytes) {
    OutputFile out(path.toStdString());
    out.write({bytes.data(), static_cast<size_t>(bytes.size())});
    out.commit();
}

QByteArray pdfOf(const Page& page, const QString& title) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    // At the screen's resolution, text takes the room that the plot has left for it.
    const int resolution = QImage(1, 1, QImage::Format_RGB32).logicalDpiX();
    pdf.setResolution(resolution);
    pdf.setPageSize(QPageSize(QSizeF(page.size()) / resolution, QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    pdf.setTitle(title);
    pdf.setCreator("Tensorglass");
    QPainter painter(&pdf);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    page.paint(painter);
    painter.end();
    return buffer.data();
}

} // namespace

std::function<void()> paintFigure(const Figure& figure, const QString& title, const QString& path) {
    const Page page(figure, title);
    if (path.endsWith(".pdf", Qt::CaseInsensitive))
        return [path, bytes = pdfOf(page, title)] { write(path, bytes); };

    // About 300 dots to the inch, and never fewer than the screen has, or pooled pixels would be dropped.
    const int printedPixels = std::max(3, qCeil(qApp->devicePixelRatio()));
    QImage image(page.size() * printedPixels, QImage::Format_RGB32);
    QPainter painter(&image);
    painter.scale(printedPixels, printedPixels);
    page.paint(painter);
    painter.end();
    image.setDotsPerMeterX(image.dotsPerMeterX() * printedPixels);
    image.setDotsPerMeterY(image.dotsPerMeterY() * printedPixels);
    return [path, image] {
        QBuffer png;
        if (!image.save(&png, "PNG"))
            throw std::bad_alloc();
        write(path, png.data());
    };
}

} // namespace tg::ui
