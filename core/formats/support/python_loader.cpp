#include "core/formats/support/python_loader.h"

#include "core/formats/numpy/npy.h"

#include <QStringList>

namespace tg {

bool PythonLoader::numpyHasType() const {
    return !numpyTypeCode(array.dtype).empty();
}

SplitIndex PythonLoader::index(LazyIndexing library) const {
    if (!shape)
        return splitIndex(slice, array.shape, library);
    return {"", fmt::format(".reshape({}){}", formatShape(*shape), splitIndex(slice, *shape, {0}).rest)};
}

bool PythonLoader::finish(const std::string& stored, LazyIndexing library, std::string_view toNumpy,
                          std::string_view everything) {
    const auto [lazy, rest] = index(library);
    script.add(fmt::format("array = {}{}{}{}", stored, lazy.empty() ? everything : lazy, toNumpy, rest));
    return true;
}

std::string fieldIndices(const std::string& path) {
    std::string indices;
    for (const QString& field : QString::fromStdString(path).split(u'/').sliced(1))
        indices += "[" + pythonString(field.toStdString()) + "]";
    return indices;
}

} // namespace tg
