#include "core/io/codecs/blosc_frame.h"
#include "tests/core/matchers.h"
#include "tests/support/jobs.h"
#include "tests/support/model.h"

#include <blosc.h>

namespace tg::test {
namespace {

/// Some bytes of each item shrink, and some do not.
std::string partlyRandomBytes(int64_t size, int64_t itemSize) {
    Random random(1);
    std::string bytes(size, '\0');
    for (int64_t i = 0; i < size; ++i)
        bytes[i] = static_cast<char>(i % itemSize % 2 == 0 ? i / 999 : random.below(256));
    return bytes;
}

std::string bloscFrame(const std::string& plain, const char* compressor, int shuffle, int64_t itemSize,
                       int64_t blockSize) {
    std::string frame(plain.size() + BLOSC_MAX_OVERHEAD, '\0');
    frame.resize(blosc_compress_ctx(5, shuffle, itemSize, plain.size(), plain.data(), frame.data(),
                                    frame.size(), compressor, blockSize, 1));
    return frame;
}

TEST(BloscFrames, GiveTheBytesThatWereCompressed) {
    TestJob job;
    for (const char* compressor : {"lz4", "zstd"}) {
        for (const int shuffle : {BLOSC_NOSHUFFLE, BLOSC_SHUFFLE}) {
            for (const int64_t itemSize : {1, 3, 4, 24}) {
                SCOPED_TRACE(fmt::format("{} {} {}", compressor, shuffle, itemSize));
                const std::string plain = partlyRandomBytes(150'024, shuffle != 0 ? itemSize : 1);
                const Bytes frame = Bytes::from(bloscFrame(plain, compressor, shuffle, itemSize, 4'096));
                Bytes whole = Bytes::allocate(std::ssize(plain));
                EXPECT_TRUE(decodeUsualBlosc(frame, whole.writable()) && whole.text() == plain);
                const ByteSourcePtr source = bloscSource(frame, std::ssize(plain));
                ASSERT_TRUE(source);
                EXPECT_TRUE(source->peek(0, MiB, job) == plain);
                EXPECT_EQ(source->peek(70'001, 5, job), plain.substr(70'001, 5));
            }
        }
    }
}

TEST(BloscFrames, LeaveOtherFramesToTheLibrary) {
    const std::string plain = partlyRandomBytes(4'096, 4);
    const std::string frame = bloscFrame(plain, "lz4", BLOSC_SHUFFLE, 4, 0);
    EXPECT_FALSE(bloscSource(Bytes::from(frame), 4'092));
    for (const std::string& other :
         {bloscFrame(plain, "lz4", BLOSC_BITSHUFFLE, 4, 0), bloscFrame(plain, "blosclz", BLOSC_SHUFFLE, 4, 0),
          frame.substr(0, frame.size() - 1), frame.substr(0, 15)})
        EXPECT_FALSE(bloscSource(Bytes::from(other), 4'096));
}

TEST(BloscFrames, RefuseOffsetsAndLengthsBeyondTheFrame) {
    TestJob job;
    // The offset of the only block, and the length of its first stream.
    for (const size_t at : {18, 19, 22, 23}) {
        std::string frame = bloscFrame(partlyRandomBytes(4'096, 4), "lz4", BLOSC_SHUFFLE, 4, 0);
        frame[at] = '\xff';
        EXPECT_THAT(errorOf([&] { bloscSource(Bytes::from(frame), 4'096)->peek(0, 1, job); }),
                    isError(ErrorKind::Damaged, "Blosc data is invalid"));
    }
}

} // namespace
} // namespace tg::test
