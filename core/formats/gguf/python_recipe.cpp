#include "core/formats/gguf/ggml_types.h"
#include "core/formats/gguf/gguf.h"
#include "core/formats/support/python_loader.h"

namespace tg {
namespace {

bool loadWithGguf(PythonLoader& loader, bool needsDequantising) {
    PythonScript& script = loader.script;
    script.import("gguf");
    script.add(fmt::format("tensor = next(each for each in gguf.GGUFReader({}).tensors if each.name == {})",
                           loader.file().open(script, PythonFile::Need::Path), loader.quotedKey()));
    if (!needsDequantising)
        return loader.finish("tensor.data");
    // The last axis holds the bytes of whole blocks, so only the others can be sliced first.
    const size_t rank = loader.array.shape.size();
    return loader.finish("gguf.dequantize(tensor.data", {rank > 1 && !loader.isSliceEmpty() ? rank - 1 : 0},
                         ", tensor.tensor_type)");
}

} // namespace

PythonRecipe ggufRecipe(const GgmlType& type) {
    if (constexpr uint32_t idOfQ8K = 15; type.id == idOfQ8K) // The library cannot dequantise it.
        return {};
    // The library gives bfloat16 as bytes too.
    return [needsDequantising = type.dequantise || type.dtype == DType::BFloat16](PythonLoader& loader) {
        return loadWithGguf(loader, needsDequantising);
    };
}

} // namespace tg
