#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// `stored` as an array of pictures if its items are their files: lists of uint8, opaque bytes or strings of
/// a fixed width. Otherwise `stored` itself. It looks into at most three items, and only of those types.
ArrayPtr withPictures(const ArrayPtr& stored, const wire::Dataset& facts, Job& job);

} // namespace tg::hdf5
