#pragma once

#include "core/samples/sample_image.h"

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
        Block values;
        /// Two decimals say enough, as for normalised values.
        bool isNearOne = false;
    };

    PixelCanvas();

    void setContent(Content content);
    void setShowsValues(bool shown);
    /// One line for each channel. A cell rounds a float; the readout is exact.
    QString textAt(int64_t row, int64_t column, bool exact) const;

Q_SIGNALS:
    void readout(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void fit();

    Content m_content;
    bool m_showsValues = false;
    QRect m_drawn;
};

} // namespace tg::ui
