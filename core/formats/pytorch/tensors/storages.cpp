#include "core/formats/pytorch/tensors/storages.h"

#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace tg::pytorch {
namespace {

constexpr auto types = std::to_array<TorchType>({
    {"float32", "FloatStorage", 4, DType::Float32},
    {"bfloat16", "BFloat16Storage", 2, DType::BFloat16},
    {"float16", "HalfStorage", 2, DType::Float16},
    {"float64", "DoubleStorage", 8, DType::Float64},
    {"bool", "BoolStorage", 1, DType::Bool},
    {"int8", "CharStorage", 1, DType::Int8},
    {"int16", "ShortStorage", 2, DType::Int16},
    {"int32", "IntStorage", 4, DType::Int32},
    {"int64", "LongStorage", 8, DType::Int64},
    {"uint8", "ByteStorage", 1, DType::UInt8},
    {"uint8", "UntypedStorage", 1, DType::UInt8},
    {"uint16", "", 2, DType::UInt16},
    {"uint32", "", 4, DType::UInt32},
    {"uint64", "", 8, DType::UInt64},
    {"complex64", "ComplexFloatStorage", 8, DType::Complex64},
    {"complex128", "ComplexDoubleStorage", 16, DType::Complex128},
    {"complex32", "", 4, DType::Float16},
    {"bcomplex32", "", 4, DType::BFloat16},
    {"float8_e4m3fn", "", 1, DType::Float8E4M3FN},
    {"float8_e4m3fnuz", "", 1, DType::Float8E4M3FNUZ},
    {"float8_e5m2", "", 1, DType::Float8E5M2},
    {"float8_e5m2fnuz", "", 1, DType::Float8E5M2FNUZ},
    {"float8_e8m0fnu", "", 1, DType::Float8E8M0FNU},
    {"float4_e2m1fn_x2", "", 1, DType::Float4E2M1FN},
    {"qint8", "QInt8Storage", 1, DType::Int8},
    {"quint8", "QUInt8Storage", 1, DType::UInt8},
    {"qint32", "QInt32Storage", 4, DType::Int32},
    {"quint4x2", "QUInt4x2Storage", 1},
    {"quint2x4", "QUInt2x4Storage", 1},
});

/// Storage classes lie in torch, torch.cuda or torch.storage.
const TorchType* typeBy(std::string_view TorchType::*field, const Value& global) {
    if (!global.is(Value::Kind::Global) || !global.text.starts_with("torch.") || global.text.ends_with('.') ||
        global.text.size() > 100)
        return nullptr;
    const auto* type = std::ranges::find(types, global.text.substr(global.text.rfind('.') + 1), field);
    return type != types.end() ? type : nullptr;
}

class DeferredSource final : public ByteSource {
public:
    DeferredSource(int64_t size, ReadHints hints, Checksum checksum, std::function<ByteSourcePtr(Job&)> open)
        : m_size(size), m_hints(hints), m_checksum(checksum), m_open(std::move(open)) {
        m_hints.inMemory = false;
    }

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    ReadHints hints() const override { return m_hints; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        m_bytesRead.fetch_add(std::ssize(out), std::memory_order_relaxed);
        return opened(job)->readSome(
            offset, out.first(std::clamp<int64_t>(m_size - offset, 0, std::ssize(out))), job);
    }

    void verify(Job& job) const override {
        if (m_checksum == Checksum::Compare)
            opened(job)->verify(job);
    }

    void verifyPart(Job& job) const override {
        if (m_bytesRead >= m_size / 2 && job.priority() == Priority::Background)
            verify(job);
    }

private:
    /// Two threads may both open it, so that neither waits on the other's job.
    ByteSourcePtr opened(Job& job) const {
        if (const std::scoped_lock lock(m_mutex); m_opened)
            return m_opened;
        ByteSourcePtr source = m_open(job);
        const std::scoped_lock lock(m_mutex);
        return m_opened ? m_opened : m_opened = std::move(source);
    }

    int64_t m_size;
    ReadHints m_hints;
    Checksum m_checksum;
    std::function<ByteSourcePtr(Job&)> m_open;
    mutable std::mutex m_mutex;
    mutable ByteSourcePtr m_opened;
    mutable std::atomic<int64_t> m_bytesRead{0};
};

class SmallView final : public ByteSource {
public:
    explicit SmallView(ByteSourcePtr storage) : m_storage(std::move(storage)) {}

    int64_t size(Job& job) const override { return m_storage->size(job); }
    int64_t sizeBound() const override { return m_storage->sizeBound(); }
    ReadHints hints() const override { return m_storage->hints(); }
    int64_t segmentEnd(int64_t offset) const override { return m_storage->segmentEnd(offset); }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        return m_storage->readSome(offset, out, job);
    }

    void verify(Job& job) const override { m_storage->verifyPart(job); }

private:
    ByteSourcePtr m_storage;
};

} // namespace

const TorchType* torchType(const Value& dtype) {
    return typeBy(&TorchType::name, dtype);
}

const TorchType* torchType(std::string_view name) {
    const auto* type = std::ranges::find(types, name, &TorchType::name);
    return type != types.end() ? type : nullptr;
}

StorageReference storageReference(const Value& persistent) {
    constexpr size_t longestName = 200;
    const Value& id = persistent.at(0);
    const std::string_view key = id.at(2).text;
    if (persistent.is(Value::Kind::Persistent) && id.at(0).text != "storage")
        fail(ErrorKind::Unsupported, "it refers to something outside the pickle");
    if (!persistent.is(Value::Kind::Persistent) || key.size() > longestName)
        fail(ErrorKind::Damaged, "its description is damaged: it refers to no storage");
    const TorchType* type = typeBy(&TorchType::storageClass, id.at(1));
    if (!type)
        fail(ErrorKind::Unsupported, "the storage class {} is not supported",
             inQuotes(id.at(1).text.substr(0, longestName)));
    const auto bytesOf = [&](const Value& count) {
        return checkedMultiply(count.asCount("storage size"), type->bytes);
    };
    // torch.package numbers its storages.
    return {id.at(2).is(Value::Kind::Integer) ? std::to_string(id.at(2).number) : std::string(key), type,
            bytesOf(id.at(4)), std::string(id.at(3).text.substr(0, longestName)),
            id.at(5).isSequence() ? bytesOf(id.at(5).at(1)) : 0};
}

ByteSourcePtr deferredSource(int64_t size, ReadHints hints, Checksum checksum,
                             std::function<ByteSourcePtr(Job&)> open) {
    return std::make_shared<DeferredSource>(size, hints, checksum, std::move(open));
}

ByteSourcePtr forSmallView(const ByteSourcePtr& storage) {
    return std::make_shared<SmallView>(storage);
}

} // namespace tg::pytorch
