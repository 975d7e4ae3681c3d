#pragma once

#include "ui/widgets/samples/pixel_canvas.h"

namespace tg::ui {

/// One sample, as the detail pane shows it.
struct EnlargedSample {
    PixelCanvas::Content content;
    /// Of an encoded picture: its path, and its size, mode and format.
    QString path;
    QString facts;
    /// Why it, or its mask, is not shown.
    std::optional<Error> problem;
};

struct DetailSample {
    ArrayPtr images; ///< Null for none.
    int64_t index = 0;
    /// These two are not for encoded pictures, each of which has its own.
    ImageLayout layout;
    SampleScale scale;
    ArrayPtr masks;

    /// Shrunk to fit in `room`. The values of a large encoded picture take long, so they are read on request.
    EnlargedSample read(const QSize& room, bool needsValues, Job& job) const;
};

} // namespace tg::ui
