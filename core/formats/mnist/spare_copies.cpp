#include "core/formats/mnist/spare_copies.h"

#include "core/formats/support/late_problems.h"
#include "core/io/stores/unwrap.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QtEndian>
#include <libdeflate.h>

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

} // namespace

SourcePtr withSpareCopies(SourcePtr listed, StorePtr store, std::vector<SpareCopy> copies) {
    if (copies.empty())
        return listed;
    return withLateProblems(std::move(listed),
                            [store = std::move(store), copies = std::move(copies)](Job& job) {
                                std::vector<Error> found;
                                for (const SpareCopy& copy : copies) {
                                    const auto outcome = attempt([&] { requireSame(*store, copy, job); });
                                    job.checkCancelled();
                                    if (!outcome)
                                        found.push_back(outcome.error().within(printable(copy.key)));
                                }
                                return found;
                            });
}

} // namespace tg
