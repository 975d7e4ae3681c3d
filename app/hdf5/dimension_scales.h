#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

/// An entry of a scale's list of the axes to which it is attached.
struct ScaleUser {
    hobj_ref_t dataset = 0;
    int32_t axis = 0;

    static Handle type();
};

// These fill in the dimensions that `out` has already.

/// As h5py's `dims[i].label` stores them.
void addLabels(hid_t dataset, wire::Dataset& out);
void addScales(hid_t dataset, wire::Dataset& out);

} // namespace tg::hdf5
