#pragma once

#include "core/samples/sample_image.h"
#include "core/samples/sample_picture.h"

#include <QImage>
#include <QWidget>

namespace tg::ui {

/// One sample, enlarged. With values it grows until they fit, so it belongs in a scroll area.
class PixelCanvas : public QWidget {
    Q_OBJECT

public:
    struct Content {
        QImage picture;
        ImageLayout layout;
        /// A large picture comes without them, until `valuesWanted`.
        Block values;
        /// Two decimals say enough, as for normalised values.
        bool isNearOne = false;
        /// Of the size of `layout`, and painted at that of `picture`.
        std::shared_ptr<const MaskFile> mask;
        QImage overlay;
        /// The picture is itself that mask, whose labels stand in for `values`.
        bool isMask = false;

        bool hasValues() const { return isMask || values.count() > 0; }
    };

    PixelCanvas();

    void setContent(Content content);
    const ImageLayout& sampleLayout() const { return m_content.layout; }
    void setShowsValues(bool shown);
    void setShowsMask(bool shown);
    /// One line for each channel. A cell rounds a float; the readout is exact.
    QString textAt(int64_t row, int64_t column, bool exact) const;

Q_SIGNALS:
    void readout(const QString& text);
    void valuesWanted();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent*) override { m_pointer.reset(); }

private:
    void fit();
    void drawValues(QPainter& painter, const QRect& exposed);
    void readOut();

    Content m_content;
    bool m_showsValues = false;
    bool m_showsMask = true;
    QRect m_drawn;
    /// Where a value has been asked for that is not at hand.
    std::optional<QPoint> m_pointer;
};

} // namespace tg::ui
