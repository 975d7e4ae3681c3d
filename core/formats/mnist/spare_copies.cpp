#include "core/formats/mnist/spare_copies.h"

#include "core/io/stores/unwrap.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QtEndian>
#include <libdeflate.h>

#include <mutex>

namespace tg {
namespace {

/// Whether `packed` is a gzip file that ends with the checksum and the size of `plain`.
bool statesContents(const ByteSource& packed, const ByteSource& plain, Job& job) {
    constexpr int64_t trailerBytes = 8;
    if (packed.size(job) < trailerBytes || packed.peek(0, 2, job) != "\x1f\x8b")
        return false;
    const Bytes trailer = packed.fetch(packed.size(job) - trailerBytes, trailerBytes, job);
    const int64_t size = plain.size(job);
    uint32_t crc = 0;
    for (int64_t offset = 0; offset < size; offset += MiB) {
        job.checkCancelled();
        const Bytes part = plain.fetch(offset, std::min(MiB, size - offset), job);
        crc = libdeflate_crc32(crc, part.data(), part.size());
    }
    return qFromLittleEndian<quint32>(trailer.data()) == crc &&
           qFromLittleEndian<quint32>(trailer.data() + 4) == static_cast<uint32_t>(size);
}

bool areEqual(const ByteSource& a, const ByteSource& b, Job& job) {
    for (int64_t offset = 0;; offset += MiB) {
        job.checkCancelled();
        const std::string part = a.peek(offset, MiB, job);
        if (part != b.peek(offset, MiB, job))
            return false;
        if (part.empty())
            return true;
    }
}

void requireSame(const Store& store, const SpareCopy& copy, Job& job) {
    const StoredFile spare = store.open(copy.key, job);
    const StoredFile listed = store.open(copy.listedKey, job);
    if (!spare.bytes || !listed.bytes)
        fail(ErrorKind::Changed, "the file has gone");
    const ByteSourcePtr contents = unwrapped(listed, job).bytes;
    if (!statesContents(*spare.bytes, *contents, job) &&
        !areEqual(*unwrapped(spare, job).bytes, *contents, job))
        fail(ErrorKind::Unsupported, "it differs from {}, which is shown in its place; open it by itself",
             inQuotes(copy.listedKey));
}

class WithSpareCopies final : public Source {
public:
    WithSpareCopies(SourcePtr listed, StorePtr store, std::vector<SpareCopy> copies)
        : m_listed(std::move(listed)), m_store(std::move(store)), m_copies(std::move(copies)) {}

    std::vector<Error> problems(Job& job) const override {
        if (const std::scoped_lock lock(m_mutex); m_problems)
            return *m_problems;
        std::vector<Error> found = m_listed->problems(job);
        for (const SpareCopy& copy : m_copies) {
            const auto outcome = attempt([&] { requireSame(*m_store, copy, job); });
            job.checkCancelled();
            if (!outcome)
                found.push_back(outcome.error().within(printable(copy.key)));
        }
        const std::scoped_lock lock(m_mutex);
        return m_problems.emplace(std::move(found));
    }

    std::string format() const override { return m_listed->format(); }
    Attributes attributes() const override { return m_listed->attributes(); }
    std::vector<Error> warnings(Job& job) const override { return m_listed->warnings(job); }
    FileKinds passedOver() const override { return m_listed->passedOver(); }
    ArrayPtr find(const std::string& name, Job& job) const override { return m_listed->find(name, job); }
    Attributes attributesOf(const std::string& group, Job& job) const override {
        return m_listed->attributesOf(group, job);
    }
    Page children(const std::string& group, int64_t first, int64_t limit, Job& job) const override {
        return m_listed->children(group, first, limit, job);
    }
    void forEachArray(Job& job, const std::function<bool(const ArrayPtr&)>& visit) const override {
        m_listed->forEachArray(job, visit);
    }
    Totals totalsOf(const std::string& group, Job& job) const override {
        return m_listed->totalsOf(group, job);
    }
    Page search(const std::string& text, int64_t limit, Job& job) const override {
        return m_listed->search(text, limit, job);
    }

private:
    SourcePtr m_listed;
    StorePtr m_store;
    std::vector<SpareCopy> m_copies;
    mutable std::mutex m_mutex;
    mutable std::optional<std::vector<Error>> m_problems;
};

} // namespace

SourcePtr withSpareCopies(SourcePtr listed, StorePtr store, std::vector<SpareCopy> copies) {
    if (copies.empty())
        return listed;
    return std::make_shared<WithSpareCopies>(std::move(listed), std::move(store), std::move(copies));
}

} // namespace tg
