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

    /// Whether this is the array of `earlier`, perhaps read anew, so that its settings still suit.
    bool continues(const Shown& earlier) const {
        return array && earlier.array && location == earlier.location && array->name == earlier.array->name &&
               array->dtype == earlier.array->dtype;
    }
};

/// What to show of a source. Whatever is left empty is guessed.
struct ShowRequest {
    std::optional<std::string> array;
    std::optional<QString> slice;
    QString view;
};

} // namespace tg::ui
