#include "core/export/usual_extension.h"

#include "core/formats/arrow/arrow.h"

namespace tg {

std::string_view usualExtensionFor(const Array& array) {
    // A .npy file has no columns or items, and no NaN to stand for a missing string.
    if (!array.table() && !array.items() && !(array.validity && array.dtype == DType::String))
        return ".npy";
    return hasApacheArrow() ? ".parquet" : array.pictures() ? ".npy" : ".csv";
}

} // namespace tg
