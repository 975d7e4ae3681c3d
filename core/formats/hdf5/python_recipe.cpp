#include "core/formats/hdf5/arrays.h"
#include "core/formats/hdf5/filter_ids.h"
#include "core/formats/support/python_loader.h"

#include <algorithm>

namespace tg::hdf5 {
namespace {

bool loadWithH5py(PythonLoader& loader, const std::string& fieldPath, bool needsPlugin, bool isSwmr) {
    const bool isText = loader.array.dtype == DType::String;
    // h5py has no shape for a null dataspace, which we list as (0,).
    if (loader.array.shape == Shape{0} || (!loader.numpyHasType() && !isText))
        return false;
    const PythonFile file = loader.file();
    if (isSwmr && !file.isLocalPath())
        return false;
    PythonScript& script = loader.script;
    script.import("h5py");
    script.import("numpy as np");
    if (needsPlugin)
        script.import("hdf5plugin");
    script.add(fmt::format(R"(dataset = h5py.File({}, "r"{})[{}])",
                           file.open(script, PythonFile::Need::Seeking), isSwmr ? ", swmr=True" : "",
                           loader.quotedKey()));
    if (!fieldPath.empty())
        return loader.finish("np.asarray(dataset[()])" + fieldIndices(fieldPath));
    return loader.finish(isText ? R"(np.asarray(dataset.asstr("utf-8", "surrogateescape"))"
                                : "np.asarray(dataset",
                         {}, ")", "[()]");
}

} // namespace

bool needsHdf5plugin(const wire::Dataset& dataset) {
    return std::ranges::any_of(dataset.filters(), [](const wire::Filter& filter) {
        return filter.id() != Lzf && std::ranges::count(pluginFilters, filter.id()) > 0;
    });
}

PythonRecipe h5pyRecipe(const wire::Dataset& dataset, const wire::Field& field, bool isSwmr) {
    const wire::Dataset::Layout layout = dataset.layout();
    // h5py looks for a dataset's other files from the working folder.
    const bool liesElsewhere = layout == wire::Dataset::EXTERNAL || layout == wire::Dataset::VIRTUAL;
    // In a read-only file, it cannot fill an absent chunk with strings of varying length.
    const bool mayHoldText = dtypeNamed(field.dtype()) == DType::String || !field.name().empty();
    const bool mayFailToFill = mayHoldText && dataset.defines_fill() && layout == wire::Dataset::CHUNKED;
    // It reads all the fields of a compound together, so one that it has no type for spoils the rest.
    const bool hasOddField = std::ranges::any_of(
        dataset.fields(), [](const wire::Field& each) { return !each.unsupported().empty(); });
    if (layout == wire::Dataset::ATTRIBUTE || field.reinterpreted() || field.ragged() || liesElsewhere ||
        mayFailToFill || hasOddField)
        return {};
    return [fieldPath = field.name(), needsPlugin = needsHdf5plugin(dataset), isSwmr](PythonLoader& loader) {
        return loadWithH5py(loader, fieldPath, needsPlugin, isSwmr);
    };
}

} // namespace tg::hdf5
