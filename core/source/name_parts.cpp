#include "core/source/name_parts.h"

#include "core/base/limits.h"

#include <algorithm>
#include <array>

namespace tg {
namespace {

constexpr std::string_view digits = "0123456789";

/// In a folder, a file with one array gives it its name.
bool endsLikeFile(std::string_view name) {
    static constexpr auto extensions = std::to_array<std::string_view>(
        {".bin",         ".bz2",        ".ckpt",       ".dat",  ".gguf", ".gz",   ".h5",  ".hdf5", ".hpt",
         ".idx",         ".idx1-ubyte", ".idx3-ubyte", ".mat",  ".nc",   ".npy",  ".npz", ".pt",   ".pth",
         ".safetensors", ".tfrecord",   ".xz",         ".zarr", ".zip",  ".zst",  ".hdr", ".nii",  ".tif",
         ".tiff",        ".TIF",        ".TIFF",       ".btf",  ".stk",  ".onnx", ".pb"});
    return std::ranges::any_of(extensions, [&](std::string_view end) { return name.ends_with(end); });
}

/// Between digits a dot is a decimal point, unless an index and a further part follow it, as in
/// "layer1.0.conv".
bool isDecimalPoint(std::string_view before, std::string_view after) {
    if (digits.find(before.back()) == digits.npos || digits.find(after.front()) == digits.npos)
        return false;
    const size_t end = after.find_first_not_of(digits);
    const bool indexFollows = end != after.npos && after[end] == '.' && (end == 1 || after.front() != '0');
    return !indexFollows || before.ends_with("_0") || before.ends_with("=0") || before.ends_with("-0");
}

} // namespace

std::vector<size_t> groupingSlashes(std::string_view name) {
    std::vector<size_t> slashes;
    for (size_t slash = name.find('/', 1); slash < name.size() - 1 && slashes.size() < limits::nesting;
         slash = name.find('/', slash + 2))
        slashes.push_back(slash);
    return slashes;
}

std::vector<size_t> groupingDots(std::string_view name, size_t begin) {
    std::vector<size_t> dots;
    if (endsLikeFile(name))
        return dots;
    for (size_t dot = name.find('.', begin + 1); dot < name.size() - 1 && dots.size() < limits::nesting;
         dot = name.find('.', dot + 1)) {
        const std::string_view before = name.substr(begin, dot - begin);
        const std::string_view after = name.substr(dot + 1);
        const bool isPunctuation = before.ends_with('.') || after.starts_with('.') || after.starts_with(' ');
        if (!isPunctuation && !isDecimalPoint(before, after))
            dots.push_back(dot);
    }
    return dots;
}

bool continuesWithDot(std::string_view name, std::string_view group) {
    if (name.size() <= group.size() || name[group.size()] != '.' || !name.starts_with(group))
        return false;
    const std::vector<size_t> slashes = groupingSlashes(name);
    return std::ranges::binary_search(groupingDots(name, slashes.empty() ? 0 : slashes.back() + 1),
                                      group.size());
}

} // namespace tg
