#include "tests/support/small_datasets.h"

#include "core/export/export.h"
#include "core/formats/open_source.h"
#include "tests/support/jobs.h"

namespace tg::test {

std::string idxFile(const Shape& shape, std::string_view values) {
    std::string bytes{0, 0, 8, static_cast<char>(shape.size())};
    for (const int64_t length : shape) {
        for (const int shift : {24, 16, 8, 0})
            bytes += static_cast<char>(length >> shift);
    }
    return bytes.append(values);
}

std::string idxImages(int64_t count) {
    std::string pixels(count * 784, '\0');
    for (size_t i = 0; i < pixels.size(); ++i)
        pixels[i] = static_cast<char>((i / 784 + i % 784) % 251);
    return idxFile({count, 28, 28}, pixels);
}

std::string idxLabels(std::string_view digits) {
    std::string values(digits);
    for (char& value : values)
        value -= '0';
    return idxFile({std::ssize(values)}, values);
}

std::string writeNpz(const std::string& path, const std::vector<std::pair<std::string, Block>>& arrays) {
    ExportRequest request;
    for (const auto& [name, block] : arrays)
        request.items.push_back({name, arrayOf(name, block), Slice::all(block.shape)});
    TestJob job;
    exportArrays(request, path, job);
    return path;
}

Dataset datasetAt(const std::string& location) {
    TestJob job;
    return loadDataset(findPairs(openSource(location, job), location, job), job);
}

} // namespace tg::test
