#pragma once

#include "core/formats/source.h"

#include <QString>

namespace tg::ui {

/// What the window is showing. `array` is null if a source has none, and so is `source` if it
/// failed to open.
struct Shown {
    QString location;
    SourcePtr source;
    ArrayPtr array;
};

/// What to show of a source. Whatever is left empty is guessed.
struct ShowRequest {
    std::optional<std::string> array;
    std::optional<QString> slice;
    QString view;
};

} // namespace tg::ui
