#include "core/io/bytes/file_source.h"
#include "core/work/job.h"
#include "tests/bench/probe.h"

#include <libdeflate.h>

#include <cstring>

namespace tg::bench {
namespace {

/// FILE ROWS ROW_BYTES KEPT_BYTES (OFFSET SIZE)...: inflates zlib chunks of so many rows on all cores, with
/// nothing of ours in the way and the file already read. Answers with the CRC-32 of each row's first bytes.
std::string inflateChunks(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const auto number = [&](size_t i) -> int64_t { return std::stoll(arguments.at(i)); };
    const int64_t rows = number(1);
    const int64_t rowBytes = number(2);
    const int64_t kept = number(3);
    const ByteSourcePtr file = openFile(arguments.at(0));
    std::vector<Bytes> chunks;
    for (size_t i = 4; i < arguments.size(); i += 2)
        chunks.push_back(file->fetch(number(i), number(i + 1), job));

    const Bytes result = stopwatch.time([&] {
        Bytes all = Bytes::allocate(std::ssize(chunks) * rows * kept);
        job.forEach(std::ssize(chunks), [&](int64_t i) {
            thread_local std::vector<uint8_t> spare(rows * rowBytes);
            uint8_t* target = &all.writable()[i * rows * kept];
            libdeflate_decompressor* inflater = libdeflate_alloc_decompressor();
            libdeflate_zlib_decompress(inflater, chunks[i].data(), chunks[i].size(),
                                       kept == rowBytes ? target : spare.data(), spare.size(), nullptr);
            libdeflate_free_decompressor(inflater);
            for (int64_t row = 0; row < rows && kept < rowBytes; ++row)
                std::memcpy(target + row * kept, &spare[row * rowBytes], kept);
        });
        return all;
    });
    return std::to_string(libdeflate_crc32(0, result.data(), result.size()));
}

const RegisteredProbe inflateProbe("inflate", inflateChunks);

} // namespace
} // namespace tg::bench
