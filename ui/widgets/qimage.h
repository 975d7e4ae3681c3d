#pragma once

#include "core/render/image.h"

#include <QImage>

namespace tg::ui {

/// Takes the pixels over without copying them.
inline QImage toQImage(Image image) {
    auto owner = std::make_unique<Image>(std::move(image));
    QImage result(
        reinterpret_cast<uchar*>(owner->pixels().data()), static_cast<int>(owner->width()),
        static_cast<int>(owner->height()), owner->hasAlpha() ? QImage::Format_ARGB32 : QImage::Format_RGB32,
        [](void* held) { delete static_cast<Image*>(held); }, owner.get());
    if (!result.isNull()) // A null image never calls the function that frees them.
        std::ignore = owner.release();
    return result;
}

} // namespace tg::ui
