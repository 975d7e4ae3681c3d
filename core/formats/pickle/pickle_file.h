#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

/// What `pickle.dump` and `joblib.dump` write.
extern const Format pickleFormat;

namespace pickle {

/// Whether a file that is called `name` and begins with `head` is a pickle.
bool looksLikePickle(std::string_view head, std::string_view name, Job& job);

/// The first dump in the file, and then the others as "#2", "#3" and so on.
Listing listDumps(const StoredFile& file, int depth, Job& job);

struct PickledArray {
    Listing listing;
    /// Where it ends, if the file goes on.
    std::optional<int64_t> rest;
};

/// The pickle that stands for the values of an .npy file of objects.
PickledArray listPickledArray(const StoredFile& file, int64_t offset, int depth, Job& job);

} // namespace pickle
} // namespace tg
