#pragma once

#include "core/base/location.h"
#include "core/source/source.h"

namespace tg::ui {

/// An array, with the open source that it comes from. `array` is null if the source has none, and so is
/// `source` if it has not opened. It keeps both alive, and so keeps their files open.
struct ArrayRef {
    Location location;
    SourcePtr source;
    ArrayPtr array;

    /// Whether this is the array of `earlier`, perhaps reloaded, so that its picture may stay for now.
    bool continues(const ArrayRef& earlier) const {
        return array && earlier.array && location == earlier.location && array->name == earlier.array->name &&
               array->dtype == earlier.array->dtype;
    }
};

/// A row of the source tree: an array, a group or, if it has neither, a source.
struct TreeItem : ArrayRef {
    std::string group;
};

} // namespace tg::ui
