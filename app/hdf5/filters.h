#pragma once

namespace tg::hdf5 {

/// Has libhdf5 ask the program to undo the filters for which it would need plugins. It comes to that only
/// for values that the program cannot read by itself, such as those of a virtual dataset.
void registerFilters();

} // namespace tg::hdf5
