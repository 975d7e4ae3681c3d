#include "core/formats/support/python_loader.h"
#include "core/formats/zarr/describe.h"

namespace tg::zarr {

bool loadWithZarr(PythonLoader& loader) {
    if (!loader.numpyHasType() && loader.array.dtype != DType::String)
        return false;
    const PythonFile file = loader.file();
    const bool isZip = file.bytes() && looksLikeZip(file.bytes()->peek(0, 4, loader.job));
    if (file.bytes() && !isZip) // The store was opened by one of its metadata files.
        return false;
    PythonScript& script = loader.script;
    script.import("zarr");
    script.import("numpy as np");
    const std::string store = file.open(script, PythonFile::Need::Path);
    script.add(fmt::format(R"(stored = zarr.open_array({}, path={}, mode="r"))",
                           isZip ? "zarr.storage.ZipStore(" + store + ")" : store, loader.quotedKey()));
    return loader.finish("np.asarray(stored", {}, ")", "[...]");
}

} // namespace tg::zarr
