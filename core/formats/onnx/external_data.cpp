#include "core/formats/onnx/external_data.h"

#include "core/formats/shards/shard_index.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <charconv>

namespace tg::onnx {
namespace {

std::string locationOf(const TensorProto& tensor) {
    const auto location = tensor.external.find("location");
    return location != tensor.external.end() ? location->second : "";
}

std::optional<int64_t> sizeNamed(const std::string& key, const TensorProto& tensor) {
    const auto entry = tensor.external.find(key);
    if (entry == tensor.external.end())
        return std::nullopt;
    const std::string& text = entry->second;
    int64_t size = -1;
    if (std::from_chars(text.data(), text.data() + text.size(), size).ptr != text.data() + text.size() ||
        size < 0)
        fail(ErrorKind::Damaged, "the {} of its external data, {}, is not a size", key, inQuotes(text));
    return size;
}

ExternalData::File openBeside(const Input& model, const std::string& location, Job& job) {
    if (location.empty())
        fail(ErrorKind::Damaged, "its external data has no location");
    const std::string name = inQuotes(location);
    if (!model.store)
        fail(ErrorKind::Unsupported, "its values are in the file {}, and the model lies in no folder", name);
    // The files that another format leaves to a folder may not include this one.
    const Store& store = model.store->whole();
    if (const auto inside = attempt([&] { requireInsideFolder(&store, model.key, location, job); });
        !inside) {
        const ErrorKind kind = inside.error().kind();
        if (kind != ErrorKind::Damaged && kind != ErrorKind::Unsupported)
            throw inside.error();
        fail(kind, "its values are in the file {}, which {} outside the model's folder", name,
             kind == ErrorKind::Damaged ? "lies" : "is a link to");
    }
    std::string key = shardKey(model.key, location);
    StoredFile file = within("the file " + name, [&] { return store.open(key, job); });
    if (!file.bytes)
        fail(ErrorKind::Damaged, "its values are in the file {}, which is missing", name);
    return {location, std::move(key), std::move(file)};
}

} // namespace

ExternalData::ExternalData(const Input& model, const std::vector<ModelTensor>& tensors, Job& job) {
    std::vector<decltype(m_files)::iterator> files;
    for (const ModelTensor& tensor : tensors) {
        const TensorProto& whole = tensor.proto;
        for (const TensorProto* part : {&whole, whole.sparseValues.get(), whole.sparseIndices.get()}) {
            if (!part || !part->isExternal)
                continue;
            if (const auto [file, isNew] = m_files.try_emplace(locationOf(*part)); isNew)
                files.push_back(file);
        }
    }
    if (std::ssize(files) > limits::parts)
        fail(ErrorKind::OverLimit, "the model names more than the limit of {} files",
             formatCount(limits::parts));
    job.forEach(
        std::ssize(files),
        [&](int64_t i) {
            files[i]->second = attempt([&] { return openBeside(model, files[i]->first, job); });
        },
        model.file.bytes->hints().remote ? Workload::Waiting : Workload::Decoding);
}

ExternalData::Range ExternalData::rangeOf(const TensorProto& tensor, int64_t bytes) const {
    const Result<File>& file = *m_files.at(locationOf(tensor));
    if (!file)
        throw file.error();
    const int64_t offset = sizeNamed("offset", tensor).value_or(0);
    if (const int64_t length = sizeNamed("length", tensor).value_or(bytes); length != bytes)
        fail(ErrorKind::Damaged, "its external data has {}, but its type and shape need {}",
             formatCount(length, "byte"), bytes);
    if (const int64_t size = file->stored.bytes->sizeBound(); checkedAdd(offset, bytes) > size)
        fail(ErrorKind::Truncated,
             "its values end at offset {} of the file {}, which has only {}, as after a download cut short",
             offset + bytes, inQuotes(file->location), formatCount(size, "byte"));
    return {*file, offset};
}

std::vector<std::string> ExternalData::keys() const {
    std::vector<std::string> keys;
    for (const auto& [location, file] : m_files) {
        if (*file)
            keys.push_back((*file)->key);
    }
    return keys;
}

} // namespace tg::onnx
