#include "core/formats/support/python_loader.h"
#include "core/formats/zarr/describe.h"

namespace tg::zarr {

std::string openStoreInPython(PythonLoader& loader) {
    const PythonFile file = loader.file();
    const bool isZip = file.bytes() && looksLikeZip(file.bytes()->peek(0, 4, loader.job));
    if (file.bytes() && !isZip)
        return {};
    const std::string store = file.open(loader.script, PythonFile::Need::Path);
    if (isZip)
        loader.script.import("zarr");
    return isZip ? "zarr.storage.ZipStore(" + store + ")" : store;
}

bool loadWithZarr(PythonLoader& loader) {
    if (!loader.numpyHasType() && loader.array.dtype != DType::String)
        return false;
    const std::string store = openStoreInPython(loader);
    if (store.empty())
        return false;
    loader.script.import("zarr");
    loader.script.import("numpy as np");
    loader.script.add(
        fmt::format(R"(stored = zarr.open_array({}, path={}, mode="r"))", store, loader.quotedKey()));
    return loader.finish("np.asarray(stored", {}, ")", "[...]");
}

} // namespace tg::zarr
