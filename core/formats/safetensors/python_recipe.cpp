#include "core/formats/safetensors/safetensors.h"
#include "core/formats/support/python_loader.h"

namespace tg {

bool loadWithSafetensors(PythonLoader& loader) {
    // PyTorch cannot widen floats of fewer than 8 bits.
    if (const DType dtype = loader.array.dtype;
        dtypeKind(dtype) == DTypeKind::Float && dtype >= DType::Float6E2M3FN)
        return false;
    PythonScript& script = loader.script;
    script.import("from safetensors import safe_open");
    script.add(fmt::format(R"(tensors = safe_open({}, framework="{}"))",
                           loader.file().open(script, PythonFile::Need::Path),
                           loader.numpyHasType() ? "numpy" : "pt"));
    const LazyIndexing lazily{.takesSteps = false};
    const bool isPart = !loader.index(lazily).lazy.empty() && !loader.isSliceEmpty();
    return loader.finish(fmt::format("tensors.get_{}({})", isPart ? "slice" : "tensor", loader.quotedKey()),
                         isPart ? lazily : LazyIndexing{0}, loader.numpyHasType() ? "" : ".float().numpy()");
}

} // namespace tg
