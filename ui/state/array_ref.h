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
    /// If `array` is one picture or list of an array of them: that array, and the index in it.
    ArrayPtr items;
    int64_t item = 0;

    /// Whether this is the array of `earlier`, perhaps reloaded, so that its picture may stay for now.
    bool continues(const ArrayRef& earlier) const {
        return array && earlier.array && location == earlier.location && array->name == earlier.array->name &&
               array->dtype == earlier.array->dtype;
    }
    /// Whether these are the pictures of `earlier`, with any that their source has found since.
    bool grewFrom(const ArrayRef& earlier) const {
        return continues(earlier) && source == earlier.source && source && !source->traits().isLive &&
               array->pictures() && earlier.array->pictures() && array->shape[0] >= earlier.array->shape[0];
    }
};

/// The same without its location, for when there may be a great many.
struct SourcedArray {
    SourcePtr source;
    ArrayPtr array;
};

/// A row of the source tree: an array, a group or, if it has neither, a source.
struct TreeItem : ArrayRef {
    std::string group;
};

} // namespace tg::ui
