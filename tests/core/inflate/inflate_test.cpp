#include "core/base/error.h"
#include "tests/support/inflate/streams.h"
#include "tests/support/made.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <thread>

namespace tg::test {
namespace {

using flate::Checkpoints;
using flate::InflateReader;
using flate::ReadAhead;
using testing::HasSubstr;

constexpr ReadAhead smallPieces{.pieces = 4, .pieceBytes = 256 * KiB};

struct Pass {
    Inflated result;
    int64_t adoptedBytes = 0;
};

Pass passOver(const DeflateStream& stream, Checkpoints& checkpoints, std::optional<ReadAhead> ahead,
              int64_t step = 100'000) {
    TestJob job;
    InflateReader reader(stream, checkpoints, nullptr);
    if (ahead)
        reader.readAhead(*ahead);
    Inflated result = readThrough(reader, step, job);
    return {std::move(result), reader.adoptedBytes()};
}

Pass firstPass(const DeflateStream& stream, std::optional<ReadAhead> ahead, int64_t step = 100'000) {
    Checkpoints checkpoints;
    return passOver(stream, checkpoints, ahead, step);
}

Packing randomPacking(Random& random) {
    constexpr auto strategies = std::to_array({Z_HUFFMAN_ONLY, Z_RLE, Z_FIXED, Z_FILTERED});
    return {.frame = static_cast<DeflateFrame>(random.below(3)),
            .level = static_cast<int>(random.below(7)),
            .memoryLevel = static_cast<int>(random.between(1, 6)),
            .strategy = random.oneIn(3) ? strategies[random.below(4)] : Z_DEFAULT_STRATEGY,
            .flushEvery = random.oneIn(3) ? 512 << random.below(8) : INT32_MAX,
            .memberBytes = random.oneIn(3) ? random.between(300, 90'000) : INT32_MAX};
}

ReadAhead randomReadAhead(Random& random) {
    return {static_cast<int>(random.below(4)), random.between(2, 6), random.between(70, 400) * KiB};
}

TEST(InflateAhead, GivesWhatWasDeflatedHoweverItWasPacked) {
    for (uint64_t seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const std::string plain = contentOf(static_cast<Content>(seed % 6), random.below(700'000), random);
        const Packing packing = randomPacking(random);
        const DeflateStream stream = streamOf(deflatedByZlib(plain, packing), packing.frame);
        Checkpoints checkpoints;
        for (int pass = 0; pass < 2; ++pass) {
            const int64_t step = random.oneIn(2) ? 512 << random.below(12) : random.between(500, 300'000);
            const Inflated ours = passOver(stream, checkpoints, randomReadAhead(random), step).result;
            ASSERT_EQ(differenceFromZlib(ours, {plain}, 0), "");
        }
        for (int64_t offset = std::ssize(plain) - 1; offset > 0; offset -= 200'000) {
            TestJob job;
            std::array<uint8_t, 1> byte{};
            InflateReader(stream, checkpoints, checkpoints.before(offset).get()).read(offset, byte, job);
            ASSERT_EQ(byte[0], static_cast<uint8_t>(plain[offset]));
        }
    }
}

TEST(InflateAhead, NamesZlibsCauseForEachFaultWithOrWithoutThreads) {
    int faults = 0;
    for (uint64_t seed = 0; seed < 25; ++seed) {
        Random random(seed);
        const Packing packing = randomPacking(random);
        const std::string intact = deflatedByZlib(contentOf(Content::Mixed, 150'000, random), packing);
        for (int round = 0; round < 8; ++round) {
            SCOPED_TRACE(fmt::format("seed {}, round {}", seed, round));
            std::string stored = intact;
            const int64_t at =
                round < 2 ? std::ssize(stored) - 1 - random.below(10) : random.below(std::ssize(stored));
            if (round % 4 == 0)
                stored.resize(at);
            else
                stored[at] = static_cast<char>(stored[at] ^ 1 << random.below(8));
            const DeflateStream stream = streamOf(stored, packing.frame);
            const int64_t step = random.between(1000, 50'000);
            const Inflated alone = firstPass(stream, std::nullopt, step).result;
            ASSERT_EQ(differenceFromZlib(alone, inflatedByZlib(stored, packing.frame), step), "");
            const Inflated ahead = firstPass(stream, ReadAhead{round % 3, 4, 90 * KiB}, step).result;
            ASSERT_EQ(ahead.fault, alone.fault);
            ASSERT_TRUE(ahead.bytes == alone.bytes);
            faults += !alone.fault.empty();
        }
    }
    EXPECT_GT(faults, 120);
}

std::string deflatedByIsal(std::string plain) {
    std::string stored(plain.size() + KiB, '\0');
    std::vector<uint8_t> work(ISAL_DEF_LVL1_SMALL);
    const auto state = std::make_unique<isal_zstream>();
    isal_deflate_init(state.get());
    state->level = 1;
    state->level_buf = work.data();
    state->level_buf_size = work.size();
    state->gzip_flag = IGZIP_GZIP;
    state->end_of_stream = 1;
    state->next_in = reinterpret_cast<uint8_t*>(plain.data());
    state->avail_in = plain.size();
    state->next_out = reinterpret_cast<uint8_t*>(stored.data());
    state->avail_out = stored.size();
    isal_deflate(state.get());
    return stored.substr(0, state->total_out);
}

TEST(InflateAhead, TakesMostOfAStreamFromGuessedPieces) {
    Random random(1);
    for (const Content kind : {Content::Weights, Content::Pictures, Content::Records}) {
        const std::string plain = contentOf(kind, 1 * MiB, random);
        // As bgzip writes them, each member is one final block.
        std::string members;
        for (size_t at = 0; at < plain.size(); at += 20'000)
            members += deflateWhole(DeflateFrame::Gzip, plain.substr(at, 20'000), 3).text();
        // Blocks must be much shorter than a piece, yet long enough for zlib to give them codes.
        const int memory = kind == Content::Weights ? 6 : 4;
        int writer = 0;
        for (const std::string& stored :
             {deflatedByZlib(plain, {.level = 1, .memoryLevel = memory}),
              deflatedByZlib(plain, {.level = 4, .memoryLevel = memory, .flushEvery = 16 * KiB}), members}) {
            SCOPED_TRACE(fmt::format("content {}, writer {}", static_cast<int>(kind), writer++));
            const Pass pass = firstPass(streamOf(stored, DeflateFrame::Gzip), smallPieces, 128 * KiB);
            EXPECT_EQ(differenceFromZlib(pass.result, {plain}, 0), "");
            EXPECT_GT(pass.adoptedBytes, 750 * KiB);
        }
        const DeflateStream byIsal = streamOf(deflatedByIsal(plain), DeflateFrame::Gzip);
        EXPECT_EQ(differenceFromZlib(firstPass(byIsal, smallPieces).result, {plain}, 0), "");
    }
}

TEST(InflateAhead, ALaterPassGoesFromCheckpointsWhereNoBlockCanBeFound) {
    Random random(2);
    const std::string plain = contentOf(Content::Records, 3 * MiB, random);
    const DeflateStream stream =
        streamOf(deflatedByZlib(plain, {.level = 1, .strategy = Z_FIXED}), DeflateFrame::Gzip);
    constexpr ReadAhead ahead{.pieces = 4, .pieceBytes = 640 * KiB};
    Checkpoints checkpoints;
    EXPECT_EQ(passOver(stream, checkpoints, ahead).adoptedBytes, 0);
    const Pass later = passOver(stream, checkpoints, ahead);
    EXPECT_EQ(differenceFromZlib(later.result, {plain}, 0), "");
    EXPECT_GT(later.adoptedBytes, 2 * MiB);
}

TEST(InflateAhead, IsNotMisledByAStreamThatIsStoredInsideIt) {
    Random random(3);
    std::string plain;
    for (int i = 0; i < 12; ++i) {
        plain += contentOf(Content::Records, 3000, random);
        plain += deflatedByZlib(contentOf(Content::Weights, 40'000, random), {.memoryLevel = 6});
    }
    const std::string stored = deflatedByZlib(plain, {.memoryLevel = 7});
    ASSERT_NE(stored.find(plain.substr(20'000, 1000)), std::string::npos);
    for (const int64_t pieceBytes : {100 * KiB, 150 * KiB, 250 * KiB}) {
        const Pass pass = firstPass(streamOf(stored, DeflateFrame::Gzip), ReadAhead{0, 4, pieceBytes});
        EXPECT_EQ(differenceFromZlib(pass.result, {plain}, 0), "");
    }
}

TEST(InflateAhead, AMatchMayNotReachIntoTheMemberBefore) {
    Random random(4);
    const std::string first = contentOf(Content::Records, 200'000, random);
    // The second member was deflated with the first as its dictionary, and uses that only late.
    std::string second = contentOf(Content::Weights, 20'000, random) + first.substr(first.size() - 2000);
    std::string body(40'000, '\0');
    z_stream zlib{};
    deflateInit2(&zlib, 6, Z_DEFLATED, -MAX_WBITS, 4, Z_DEFAULT_STRATEGY);
    deflateSetDictionary(&zlib, reinterpret_cast<const Bytef*>(first.data()), first.size());
    zlib.next_in = reinterpret_cast<Bytef*>(second.data());
    zlib.avail_in = second.size();
    zlib.next_out = reinterpret_cast<Bytef*>(body.data());
    zlib.avail_out = body.size();
    ASSERT_EQ(deflate(&zlib, Z_FINISH), Z_STREAM_END);
    body.resize(zlib.total_out);
    deflateEnd(&zlib);
    const std::string sound = deflatedByZlib(second, {});
    const DeflateStream stream =
        streamOf(deflatedByZlib(first, {}) + sound.substr(0, 10) + body + sound.substr(sound.size() - 8),
                 DeflateFrame::Gzip);
    for (int64_t pieceBytes = 80 * KiB; pieceBytes < 200 * KiB; pieceBytes += 10 * KiB)
        EXPECT_THAT(firstPass(stream, ReadAhead{0, 4, pieceBytes}).result.fault,
                    HasSubstr("distance too far back"));
}

TEST(InflateAhead, HoldsAStreamToWhatItsContainerStates) {
    Random random(5);
    const std::string plain = contentOf(Content::Weights, 500'000, random);
    DeflateStream stream = streamOf(deflatedByZlib(plain, {.frame = DeflateFrame::Raw}), DeflateFrame::Raw);
    const auto fault = [&] {
        const std::string alone = firstPass(stream, std::nullopt).result.fault;
        EXPECT_EQ(firstPass(stream, smallPieces).result.fault, alone);
        return alone;
    };
    stream.crc32 = crc32(0, reinterpret_cast<const Bytef*>(plain.data()), plain.size());
    stream.size = 500'000;
    EXPECT_EQ(fault(), "");
    stream.size = 500'001;
    EXPECT_THAT(fault(), HasSubstr("it inflates to 500000 bytes, not the stated 500001"));
    stream.size = 333'333;
    EXPECT_THAT(fault(), HasSubstr("more than the stated 333333 bytes"));
    // Also for a reader that stops at the last stated byte.
    TestJob job;
    Checkpoints checkpoints;
    std::vector<uint8_t> stated(333'333);
    EXPECT_THAT(errorOf([&] { InflateReader(stream, checkpoints, nullptr).read(0, stated, job); }).message(),
                HasSubstr("more than the stated"));
    stream.size.reset();
    ++*stream.crc32;
    EXPECT_THAT(fault(), HasSubstr("its CRC-32 checksum does not match"));
    stream.mostBytes = 333'333;
    EXPECT_THAT(fault(), HasSubstr("far past the size"));
}

TEST(InflateAhead, APieceStaysInItsBufferWhateverTheRatio) {
    Random random(6);
    const std::string plain = contentOf(Content::Weights, 300'000, random) + std::string(8 * MiB, '\0');
    const Pass pass = firstPass(streamOf(deflatedByZlib(plain, {}), DeflateFrame::Gzip), smallPieces);
    EXPECT_EQ(differenceFromZlib(pass.result, {plain}, 0), "");
    EXPECT_THAT(pass.adoptedBytes,
                testing::AllOf(testing::Gt(100'000), testing::Lt(300'000 + 4 * 256 * KiB)));

    for (const int64_t memory : {2 * MiB, 8 * MiB, 64 * MiB}) {
        for (const int threads : {2, 16, 1024}) {
            const ReadAhead ahead = ReadAhead::within(memory, threads).value();
            EXPECT_LE(2 * ahead.pieces * ahead.pieceBytes, memory);
            EXPECT_LT(ahead.helpers, threads);
        }
    }
    EXPECT_FALSE(ReadAhead::within(1 * MiB, 8));
    EXPECT_FALSE(ReadAhead::within(64 * MiB, 1));
}

class LongStream : public testing::Test {
protected:
    static const std::string& plain() {
        static const std::string made = [] {
            Random random(7);
            return contentOf(Content::Weights, 4 * MiB, random);
        }();
        return made;
    }

    ByteSourcePtr open(ReadHints hints = {}) {
        static const Bytes stored = Bytes::from(deflatedByZlib(plain(), {.level = 1, .memoryLevel = 8}));
        m_file = std::make_shared<CountingSource>(stored, hints);
        return inflatedSource({m_file, 0, stored.size()});
    }

    void expectInOrder(const ByteSource& source, int64_t begin, int64_t end) {
        for (int64_t offset = begin; offset < end; offset += 64 * KiB)
            ASSERT_TRUE(source.peek(offset, 64 * KiB, m_job) == plain().substr(offset, 64 * KiB)) << offset;
    }

    TestJob m_job{{.memory = 32 * MiB, .threads = 3}};
    std::shared_ptr<CountingSource> m_file;
};

TEST_F(LongStream, IsReadAheadOnlyAfterAWhileAndEachByteOnce) {
    const ByteSourcePtr source = open();
    EXPECT_EQ(source->peek(0, 1000, m_job), plain().substr(0, 1000));
    EXPECT_LE(m_file->bytesRead, 4 * KiB);
    expectInOrder(*source, 0, 1 * MiB);
    EXPECT_THAT(m_file->bytesRead.load(), testing::AllOf(testing::Gt(1200 * KiB), testing::Lt(2600 * KiB)));
    expectInOrder(*source, 1 * MiB, 4 * MiB);
    EXPECT_EQ(source->size(m_job), 4 * MiB);
    EXPECT_LT(m_file->bytesRead, m_file->sizeBound() + 200 * KiB);
}

TEST_F(LongStream, IsNotReadAheadOverANetwork) {
    EXPECT_TRUE(open({.remote = true})->peek(0, 2 * MiB, m_job) == plain().substr(0, 2 * MiB));
    EXPECT_LT(m_file->bytesRead, m_file->sizeBound() / 2 + 70 * KiB);
}

TEST_F(LongStream, ServesMoreReadersAtOnceThanMayReadAhead) {
    const std::array sources{open(), open()};
    std::vector<std::jthread> readers;
    for (int64_t i = 0; i < 5; ++i)
        readers.emplace_back([&, i] { expectInOrder(*sources[i % 2], i * 300'001, 4 * MiB); });
}

TEST_F(LongStream, GoesOnAfterAReadWasCancelled) {
    const ByteSourcePtr source = open();
    expectInOrder(*source, 0, 1 * MiB);
    Job cancelled(m_job.runtime());
    cancelled.cancel();
    EXPECT_EQ(errorOf([&] { source->verify(cancelled); }).kind(), ErrorKind::Cancelled);
    expectInOrder(*source, 1 * MiB, 4 * MiB);
}

} // namespace
} // namespace tg::test
