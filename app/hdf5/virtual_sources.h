#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

/// Throws unless every source from which a virtual dataset takes the values of `selection` can be read.
/// Without a word, libhdf5 would give the fill value for a source that it cannot open, and other bytes of
/// the file for one that is too small.
/// Keep the result while reading: it holds open the virtual sources, whose shapes libhdf5 would else forget.
[[nodiscard]] std::vector<Handle> requireSources(hid_t dataset, hid_t creation, hid_t selection);

/// The same for the sources that decide how long an unlimited axis is. libhdf5 would make it shorter.
void requireSourcesOfShape(hid_t dataset, hid_t creation);
/// The files of its sources, as it names them. A pattern gives those that exist, and one more.
std::vector<std::string> sourceFiles(hid_t dataset, hid_t creation);

} // namespace tg::hdf5
