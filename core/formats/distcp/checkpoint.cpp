#include "core/formats/distcp/checkpoint.h"

#include "core/formats/collection/collection.h"
#include "core/formats/distcp/assembly.h"
#include "core/formats/distcp/shard_file.h"
#include "core/formats/pytorch/embedded.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::distcp {
namespace {

using pytorch::TorchType;
using Files = std::map<std::string, std::shared_ptr<const ShardFile>>;

/// The dtype that the PyTorch reader gives to such a tensor.
DType dtypeShown(const TorchType& type) {
    if (type.name.starts_with('q'))
        return DType::Float32;
    return type.name.ends_with("complex32") ? DType::Complex64 : type.dtype.value();
}

/// Each item of float4 is two values here.
Shape unpacked(Shape numbers, DType dtype, int64_t forNoAxis) {
    if (dtype == DType::Float4E2M1FN && numbers.empty())
        return {forNoAxis};
    if (dtype == DType::Float4E2M1FN)
        numbers.back() = checkedMultiply(numbers.back(), 2);
    return numbers;
}

/// There an extent has the length of the values alone, whereas torch.save adds a header.
bool isSafetensors(const Item& item, const Shard& shard) {
    const TorchType* type = pytorch::torchType(item.dtype);
    const auto bytes = attempt([&] {
        validateShape(shard.shape, type ? type->bytes : 1);
        return type ? elementCount(shard.shape) * type->bytes : -1;
    });
    return bytes && shard.extent && shard.extent->transforms.empty() && shard.extent->length == *bytes;
}

const Extent& extentOf(const Shard& shard) {
    if (!shard.extent)
        fail(ErrorKind::Damaged, "the metadata does not say where its shard at {} lies",
             formatIndex(shard.origin));
    return *shard.extent;
}

Part partOf(const Item& item, const Shard& shard, DType dtype, const Files& files) {
    const std::shared_ptr<const ShardFile> file = files.at(extentOf(shard).file);
    file->bytesOf(extentOf(shard));
    const Shape shape = unpacked(shard.shape, dtype, 2);
    const auto open = [=, extent = extentOf(shard), inSafetensors = isSafetensors(item, shard)](Job& job) {
        Array array = file->tensorOf(extent, inSafetensors, job);
        if (array.dtype != dtype || array.shape != shape)
            fail(ErrorKind::Damaged, "shard {} holds {} {}, where {} {} belongs", inQuotes(array.name),
                 array.typeName(), formatShape(array.shape), dtypeName(dtype), formatShape(shape));
        return std::make_shared<const Array>(std::move(array));
    };
    return {unpacked(shard.origin, dtype, 0), shape, open, !extentOf(shard).transforms.empty()};
}

/// Fills in `array` as it goes, so that one that fails still shows what is known.
void describeTensor(Array& array, const Item& item, const Files& files) {
    const TorchType* type = pytorch::torchType(item.dtype);
    validateShape(item.shape, 16);
    array.shape = item.shape;
    if (item.problem)
        throw *item.problem;
    if (!type || !type->dtype)
        fail(ErrorKind::Unsupported, "the dtype torch.{} is not supported", printable(item.dtype));
    array.dtype = dtypeShown(*type);
    array.shape = unpacked(item.shape, array.dtype, 2);
    array.header = {{"dtype", "torch." + item.dtype}};
    if (elementCount(array.shape) == 0) {
        array.layout = arrayOf({}, Block::allocate(array.dtype, array.shape))->layout;
        return;
    }
    std::vector<Part> parts;
    std::set<std::string> names;
    int64_t stored = 0;
    for (const Shard& shard : item.shards) {
        if (std::ranges::count(shard.shape, 0) > 0) // A rank's share of a short axis may be nothing.
            continue;
        parts.push_back(partOf(item, shard, array.dtype, files));
        names.insert(extentOf(shard).file);
        stored = checkedAdd(stored, extentOf(shard).length);
    }
    if (std::ranges::any_of(parts, &Part::isPacked))
        array.storage = {.codec = "zstd", .storedBytes = stored};
    array.storage.chunks = formatCount(std::ssize(parts), "shard");
    Chunked layout = assembled(array.dtype, array.shape, std::move(parts));
    layout.remote = files.at(*names.begin())->isRemote();
    array.layout = std::move(layout);
    array.header.emplace_back(
        "file",
        *names.begin() + (names.size() > 1 ? " and " + formatCount(std::ssize(names) - 1, "other") : ""));
}

Listing listItem(const Item& item, const Files& files, int depth, Job& job) {
    Array array{.name = item.name};
    Result<Listing> listing = attempt([&]() -> Listing {
        if (!item.dtype.empty() || item.problem) {
            describeTensor(array, item, files);
            return {.arrays = {array}};
        }
        const Extent& extent = extentOf(item.shards.at(0));
        const ByteSourcePtr bytes = files.at(extent.file)->bytesOf(extent);
        std::optional<Listing> saved = pytorch::listEmbedded(bytes, depth, job);
        if (!saved)
            fail(ErrorKind::Unsupported, "the bytes at offset {} of shard {} are not what torch.save writes",
                 extent.offset, inQuotes(extent.file));
        return pytorch::named(std::move(*saved), item.name);
    });
    job.checkCancelled();
    if (listing)
        return std::move(*listing);
    array.layout = Unreadable{listing.error(), item.dtype.empty() ? "unknown" : printable(item.dtype)};
    return {.arrays = {std::move(array)}};
}

/// What the items take of one file.
struct Usage {
    std::map<int64_t, int64_t> lengths; ///< By offset.
    /// Its header says where such a file ends.
    bool hasSafetensors = false;
};

std::optional<Error> problemOf(const std::string& name, const ShardFile& file, const Usage& usage) {
    if (file.failure())
        return file.failure();
    int64_t unused = file.size();
    for (const auto& [offset, length] : usage.lengths) {
        if (length > file.size() - offset)
            return Error(ErrorKind::Truncated, fmt::format("shard {} is truncated: it has only {} bytes",
                                                           inQuotes(name), file.size()));
        unused = std::max<int64_t>(unused - length, 0);
    }
    if (unused == 0 || usage.hasSafetensors)
        return std::nullopt;
    return Error(ErrorKind::Damaged, fmt::format("shard {} has {} that the metadata does not describe",
                                                 inQuotes(name), formatCount(unused, "byte")));
}

} // namespace

Listing listItems(const Input& input, const std::string& metadataKey, const std::vector<Item>& items,
                  std::set<std::string>& used, Job& job) {
    std::map<std::string, Usage> usages;
    for (const Item& item : items) {
        for (const Shard& shard : item.shards) {
            if (!shard.extent)
                continue;
            Usage& usage = usages[shard.extent->file];
            int64_t& length = usage.lengths[shard.extent->offset];
            length = std::max(length, shard.extent->length);
            usage.hasSafetensors |= isSafetensors(item, shard);
        }
    }
    if (std::ssize(usages) > limits::parts)
        fail(ErrorKind::OverLimit, "the metadata names more than the limit of {} shards",
             formatCount(limits::parts));
    Files files;
    std::vector<Files::iterator> queue;
    for (const auto& [name, usage] : usages)
        queue.push_back(files.try_emplace(name).first);
    const Workload workload = input.store && input.store->isRemote() ? Workload::Waiting : Workload::Decoding;
    const auto open = [&](int64_t i) {
        queue[i]->second = std::make_shared<const ShardFile>(input, metadataKey, queue[i]->first, job);
    };
    job.forEach(std::ssize(queue), open, workload);
    std::vector<Listing> parts(items.size());
    job.forEach(
        std::ssize(items), [&](int64_t i) { parts[i] = listItem(items[i], files, input.depth, job); },
        workload);

    Listing listing{.format = "pytorch", .attributes = {{"shards", ItemCount{std::ssize(files)}}}};
    for (const auto& [name, file] : files) {
        used.insert(file->key());
        if (std::optional<Error> problem = problemOf(name, *file, usages.at(name)))
            listing.problems.push_back(std::move(*problem));
    }
    for (Listing& part : parts)
        append(listing, std::move(part));
    // An optimiser has a dozen settings for each parameter.
    constexpr size_t mostAttributes = 1'000;
    listing.attributes.abbreviate(mostAttributes);
    return listing;
}

} // namespace tg::distcp
