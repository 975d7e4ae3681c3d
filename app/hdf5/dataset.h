#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

wire::Dataset describeDataset(hid_t dataset, bool withAttributes);
/// Nothing unless the attribute holds numbers, and more than its text shows.
std::optional<wire::Dataset> describeLongAttribute(hid_t attribute);
/// Those of its external storage or its virtual sources, as it names them.
std::vector<std::string> filesNamedBy(hid_t dataset);

// These read a dataset's creation properties.

void addFilters(hid_t creation, google::protobuf::RepeatedPtrField<wire::Filter>* filters);
/// Otherwise what was never written is zeros.
bool hasFillValue(hid_t creation);
Shape chunkShapeIn(hid_t creation);

} // namespace tg::hdf5
