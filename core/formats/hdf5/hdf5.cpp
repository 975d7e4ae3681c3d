#include "core/formats/hdf5/hdf5.h"

namespace tg {

const Format hdf5Format{[](const Input&, Job&) { return false; }, nullptr};
const Writer hdf5Writer{".h5", "HDF5", true, [](const ExportRequest&, OutputFile&, Job&) {
                            fail(ErrorKind::Unsupported, "it cannot be written yet");
                        }};

} // namespace tg
