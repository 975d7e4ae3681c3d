#pragma once

#include "core/array/array.h"
#include "core/formats/pickle/value.h"
#include "core/io/bytes/byte_source.h"

namespace tg::pytorch {

using pickle::Value;

struct TorchType {
    std::string_view name;         ///< After "torch.".
    std::string_view storageClass; ///< Newer types have none, and lie in untyped storage.
    int64_t bytes;
    /// Of the stored numbers, which may be packed, quantised or halves of a complex one.
    std::optional<DType> dtype;
};

/// From a Global such as torch.float32. Null if it is unknown.
const TorchType* torchType(const Value& dtype);
/// From a name such as "float32".
const TorchType* torchType(std::string_view name);

/// The pickle's reference to a run of numbers, which any number of tensors may view.
struct StorageReference {
    std::string key;
    const TorchType* type;
    int64_t bytes;
    std::string device;
    /// Before PyTorch 0.4.1, a storage could itself be a view of another.
    int64_t viewOffset;
    /// Set if it lies in the pickle itself.
    ByteSourcePtr own;
};

StorageReference storageReference(const Value& persistent);

/// Where a checkpoint keeps its storages.
struct Storages {
    /// Gives `bytes` bytes, or throws. It reads nothing.
    std::function<ByteSourcePtr(const StorageReference&)> find;
    Encoding encoding = Encoding::LittleEndian;
    Storage storage;
    /// How many files lie around the checkpoint.
    int depth = 0;
    /// Describes one that plain pickle saved as these bytes.
    std::function<StorageReference(const Value&)> inPickle;
};

enum class Checksum { Compare, Ignore };

/// `size` bytes that `open` finds when they are first read. Finding a storage takes a read, and
/// listing must not make one for each.
ByteSourcePtr deferredSource(int64_t size, ReadHints hints, Checksum checksum,
                             std::function<ByteSourcePtr(Job&)> open);

/// A storage from `deferredSource`, for a view of a small part of it. Its checksum covers it all, so
/// that is compared only once all its views together have read half as much.
ByteSourcePtr forSmallView(const ByteSourcePtr& storage);

} // namespace tg::pytorch
