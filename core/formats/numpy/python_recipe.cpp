#include "core/formats/numpy/npy.h"
#include "core/formats/support/python_loader.h"

namespace tg {

bool loadWithNumpy(PythonLoader& loader) {
    const Origin& origin = loader.array.origin;
    const PythonFile file = loader.file();
    loader.script.import("numpy as np");
    const std::string fields = fieldIndices(origin.key);
    if (const std::string_view suffix = ".npy";
        !origin.files.empty() && origin.files.back().ends_with(suffix)) {
        if (const auto zip = file.openZip(loader.script)) {
            const auto& [archive, member] = *zip;
            const std::string name = member.substr(0, member.size() - suffix.size());
            return loader.finish(fmt::format("np.load({})[{}]{}", archive,
                                             pythonString(name.ends_with(suffix) ? member : name), fields));
        }
    }
    const std::string opened = file.open(loader.script, PythonFile::Need::Stream);
    return loader.finish(file.isLocalPath() ? fmt::format(R"(np.load(path, mmap_mode="r"){})", fields)
                                            : fmt::format("np.lib.format.read_array({}){}", opened, fields));
}

} // namespace tg
