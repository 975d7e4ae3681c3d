#include "core/analysis/statistics/statistics.h"
#include "core/engine/tiles.h"
#include "core/formats/open_source.h"
#include "core/io/bytes/file_source.h"
#include "core/io/bytes/files_read.h"
#include "tests/core/matchers.h"
#include "tests/support/cli.h"
#include "tests/support/files.h"
#include "tests/support/jobs.h"
#include "tests/support/made.h"
#include "tests/support/mapped_floats.h"

#include <random>
#include <thread>

namespace tg::test {
namespace {

namespace fs = std::filesystem;
using enum ErrorKind;

class WrittenInPlace : public testing::Test {
protected:
    static constexpr int64_t count = 3 * MiB;

    Scratch m_scratch;
    std::string m_path = m_scratch.write("a.npy", alignedNpyFile({count}));
    std::optional<MappedFloats> m_writer{std::in_place, m_path, count};
    TestJob m_job{{.memory = 4 * MiB, .threads = 1}};
};

TEST_F(WrittenInPlace, AnIdleWriterChangesNothing) {
    std::mt19937 random(1);
    std::ranges::generate(m_writer->values, [&] { return static_cast<float>(random()); });
    const ByteSourcePtr file = openFile(m_path);
    ASSERT_TRUE(file->hints().revocable);
    const std::string all = readFile(m_path);
    for (int turn = 0; turn < 200; ++turn) {
        const size_t offset = turn == 0 ? all.size() - 5 : random() % all.size();
        const size_t length = random() % 70'000;
        ASSERT_EQ(file->peek(offset, length, m_job), all.substr(offset, length)) << offset;
    }
    file->verify(m_job);
    EXPECT_EQ(runCli({"check", m_path}).status, 0);
}

TEST_F(WrittenInPlace, APassOverTwoGenerationsFails) {
    for (const Box& box : {Box{Range::all(count)}, Box{{.start = count / 2, .count = count / 2}}}) {
        const ArrayPtr fresh = openSource(m_path, m_job)->onlyArray(m_job);
        const auto rewriteAfterFirst = [&](const Tile& tile) {
            if (tile.number == 0)
                std::ranges::fill(m_writer->values, m_writer->values[0] + 1);
        };
        EXPECT_THAT(errorOf([&] { forEachTile(*fresh, box, TileOrder::RowMajor, m_job, rewriteAfterFirst); }),
                    isError(Changed));
    }
}

TEST_F(WrittenInPlace, StatsNeverMixesGenerations) {
    // Between two fills the file is half old and half new, but never for as long as a pass takes.
    const std::jthread writer([&](const std::stop_token& stop) {
        for (float generation = 2; !stop.stop_requested(); ++generation)
            std::ranges::fill(m_writer->values, generation);
    });
    for (int turn = 0; turn < 3; ++turn) {
        const CliResult result = runCli({"stats", m_path, "--json"});
        if (result.status != 0) {
            EXPECT_THAT(result.err, testing::HasSubstr("changed"));
            continue;
        }
        // The writer was kept waiting throughout.
        double low = 0;
        double high = 0;
        ASSERT_EQ(
            sscanf(result.out.c_str() + result.out.find("\"min\""), R"("min": %lf, "max": %lf)", &low, &high),
            2);
        EXPECT_LE(high - low, 1);
    }
}

TEST_F(WrittenInPlace, WhatIsRememberedCanBeChecked) {
    for (const bool writerLeaves : {false, true}) {
        FilesRead files;
        const SourcePtr source = [&] {
            const FilesRead::Recorder recorder(files, m_job);
            return openSource(m_path, m_job);
        }();
        computeStatistics(*source->onlyArray(m_job), {Range::all(count)}, m_job);
        files.requireCurrent(m_job);
        m_writer->values[count - 77] += 1;
        if (writerLeaves)
            m_writer.reset();
        // Glances take turns, so that between them they cover all.
        const auto glance = [&] {
            for (int turn = 0; turn < 13; ++turn)
                files.requireCurrent(m_job, MiB);
        };
        EXPECT_THAT(errorOf(glance), isError(Changed));
        EXPECT_THAT(errorOf([&] { files.requireCurrent(m_job); }), isError(Changed));
    }
}

TEST_F(WrittenInPlace, ARestoredTimeHidesNothing) {
    m_writer.reset();
    const ByteSourcePtr file = openFile(m_path);
    EXPECT_FALSE(file->hints().revocable);
    const std::string other = m_scratch.write("b.npy", "old");
    const ByteSourcePtr moved = openFile(other);
    std::this_thread::sleep_for(std::chrono::milliseconds(20)); // The clock of files ticks coarsely.

    const fs::file_time_type written = fs::last_write_time(m_path);
    MappedFloats(m_path, 1).values[0] = 5;
    fs::last_write_time(m_path, written);
    EXPECT_THAT(errorOf([&] { file->peek(0, 1, m_job); }), isError(Changed));

    fs::rename(other, m_scratch.path("c.npy"));
    EXPECT_EQ(moved->peek(0, 3, m_job), "old");
}

} // namespace
} // namespace tg::test
