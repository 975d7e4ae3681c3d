#pragma once

#include "core/io/inflate/inflate_reader.h"
#include "tests/support/model.h"

// DEFLATE streams of every make, and what zlib and our reader make of them.
namespace tg::test {

enum class Content { Weights, Pictures, Records, Noise, Zeros, Mixed };

std::string contentOf(Content kind, int64_t bytes, Random& random);

/// As for zlib's deflateInit2. A low `memoryLevel` gives short blocks.
struct Packing {
    DeflateFrame frame = DeflateFrame::Gzip;
    int level = 6;
    int memoryLevel = 3;
    int strategy = 0;
    int64_t flushEvery = INT32_MAX;  ///< With an empty stored block, as pigz writes.
    int64_t memberBytes = INT32_MAX; ///< With an extra field, a name and a header CRC each, if gzip.
};

std::string deflatedByZlib(std::string_view plain, const Packing& packing);

/// In memory, and all of a file unless it is raw.
DeflateStream streamOf(std::string_view stored, DeflateFrame frame);

struct Inflated {
    std::string bytes;
    std::string fault; ///< Empty if the stream is sound.
};

/// Stops without a fault after `mostBytes`. A cut is "truncated".
Inflated inflatedByZlib(std::string_view stored, DeflateFrame frame, int64_t mostBytes = INT64_MAX);

/// Reads from 0 on, `step` bytes at a time, and then goes to the end. A read that fails gives no bytes.
Inflated readThrough(flate::InflateReader& reader, int64_t step, Job& job, int64_t mostBytes = INT64_MAX);

/// Empty if `ours` has zlib's fault, and its bytes but for those of the last `step` before a fault.
std::string differenceFromZlib(const Inflated& ours, const Inflated& theirs, int64_t step);

} // namespace tg::test
