#include "core/formats/onnx/tensor_array.h"

#include "core/formats/support/python_loader.h"

#include <filesystem>

namespace tg::onnx {
namespace {

/// The library follows no link to external data, as a Hugging Face cache has them.
bool isPlainFile(const std::string& path) {
    std::error_code ignored;
    return is_regular_file(std::filesystem::symlink_status(path, ignored)) &&
           std::filesystem::hard_link_count(path, ignored) == 1;
}

} // namespace

PythonRecipe onnxRecipe(bool isLone, std::optional<std::string> dataPath) {
    return [isLone, dataPath = std::move(dataPath)](PythonLoader& loader) {
        const PythonFile file = loader.file();
        if (dataPath && (!file.isLocalPath() || !isPlainFile(*dataPath)))
            return false;
        PythonScript& script = loader.script;
        script.import("onnx");
        const std::string opened = file.open(script, PythonFile::Need::Path);
        if (isLone) {
            script.add(fmt::format(R"(tensor = onnx.load_tensor({}, format="protobuf"))", opened));
        } else {
            script.add(
                fmt::format(R"(model = onnx.load({}, format="protobuf", load_external_data=False))", opened));
            script.add("tensor = " + loader.array.origin.key);
        }
        if (dataPath)
            script.import("os");
        const std::string folder = dataPath ? fmt::format(", os.path.dirname({})", opened) : "";
        // NumPy itself lacks the types that the library takes from ml_dtypes.
        const bool isWidened = !loader.numpyHasType() || !loader.array.storage.storedType.empty();
        const std::string_view dtype = loader.numpyHasType() ? dtypeName(loader.array.dtype) : "float32";
        return loader.finish(fmt::format("onnx.numpy_helper.to_array(tensor{}){}", folder,
                                         isWidened ? fmt::format(R"(.astype("{}"))", dtype) : ""));
    };
}

} // namespace tg::onnx
