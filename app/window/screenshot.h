#pragma once

#include "core/formats/png/png.h"

#include <QImage>

namespace tg::ui {

inline std::string pngOfScreen(const QImage& screen) {
    const QImage pixels = screen.convertToFormat(QImage::Format_RGB32);
    return encodeScreenshot(pixels.constBits(), pixels.height(), pixels.width());
}

} // namespace tg::ui
