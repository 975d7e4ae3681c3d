#pragma once

#include "core/array/bytes.h"
#include "core/base/limits.h"

#include <optional>

namespace tg {

class Job;

/// What the slicer needs to know to read a source well.
struct ReadHints {
    /// Ranges closer than this are cheaper to read as one.
    int64_t mergeGap = 8 * KiB;
    int64_t largestRead = 1 * MiB;
    /// One compressed stream: reading on is cheap, seeking is not, and damage spreads.
    bool sequential = false;
    /// Made of pieces that are decoded whole: see ByteSource::segmentEnd.
    bool segmented = false;
    /// `fetch` borrows memory that stays put, so it costs nothing.
    bool inMemory = false;
    /// Another process may reuse that memory, so bytes count only if `verify` passes after their use.
    bool revocable = false;
    /// Each read waits on a network, so reads are kept off the decoding pool.
    bool remote = false;
};

/// Bytes that can be read at any offset, by several threads at once.
class ByteSource {
public:
    virtual ~ByteSource() = default;

    /// May have to decompress everything to find out.
    virtual int64_t size(Job& job) const = 0;
    /// Known at once: the size, or else a number that it cannot exceed.
    virtual int64_t sizeBound() const = 0;
    /// Fills `out`, unless the source ends first, and says how many bytes it gave.
    virtual int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const = 0;
    /// Exactly `length` bytes, without a copy where the source has them in memory.
    virtual Bytes fetch(int64_t offset, int64_t length, Job& job) const;
    /// Throws if a checksum over the whole source is wrong. It may read all of it, once.
    virtual void verify(Job&) const {}
    /// The same for a reader of only a small part, so the source may skip a check that costs far more.
    virtual void verifyPart(Job& job) const { verify(job); }

    /// Whether it states no size, so that only decompressing it finds its end, as with a gzip file.
    virtual bool isOpenEnded() const { return false; }
    /// For such a source: whether its trailer agrees with that size. This is cheap, but no proof.
    virtual bool seemsToEndAt(int64_t /*size*/, Job&) const { return false; }

    virtual ReadHints hints() const { return {}; }
    /// Where the piece that holds `offset` ends.
    virtual int64_t segmentEnd(int64_t /*offset*/) const { return INT64_MAX; }

    /// If these bytes are all of one local file, its open descriptor, for another process to read.
    virtual std::optional<int> descriptor() const { return std::nullopt; }

    /// Fills `out`, or throws Truncated.
    void read(int64_t offset, std::span<uint8_t> out, Job& job) const;
    /// Up to `length` bytes.
    std::string peek(int64_t offset, int64_t length, Job& job) const;
    /// Throws Truncated, naming `what`, if the range is known not to exist.
    void require(int64_t offset, int64_t length, std::string_view what) const;
};

using ByteSourcePtr = std::shared_ptr<const ByteSource>;

ByteSourcePtr memorySource(Bytes bytes);

/// A range of another source, whose `verify` compares it with `crc32` if that is given.
ByteSourcePtr rangeOf(ByteSourcePtr whole, int64_t offset, int64_t length,
                      std::optional<uint32_t> crc32 = std::nullopt);

} // namespace tg
