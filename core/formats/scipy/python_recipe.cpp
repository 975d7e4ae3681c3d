#include "core/formats/scipy/scipy.h"
#include "core/formats/support/python_loader.h"

namespace tg {

bool loadWithScipy(PythonLoader& loader) {
    const Shape& shape = loader.array.shape;
    const bool isMatrix = shape.size() == 2;
    // Only a matrix can be sliced before it is made dense, and only in its own shape.
    const bool staysSparse =
        elementCount(loader.shape || !isMatrix ? shape : shapeOf(loader.slice.box)) > mostDenseValues;
    if (staysSparse && (loader.shape || loader.isReduced || !isMatrix))
        return false;
    PythonScript& script = loader.script;
    script.import("scipy.sparse");
    script.add(fmt::format("stored = scipy.sparse.load_npz({})",
                           loader.file().open(script, PythonFile::Need::Seeking)));
    if (staysSparse) {
        script.add(fmt::format("array = stored.tocsr(){}  # Left sparse, as it is large.",
                               splitIndex(Slice::of(loader.slice.box), shape, {0}).rest));
        return true;
    }
    return loader.finish(isMatrix ? "stored.tocsr()" : "stored",
                         {.axes = isMatrix ? 2U : 0U, .takesIntegers = false}, ".toarray()");
}

} // namespace tg
