#include "core/engine/stored_parts.h"

#include "core/analysis/search/search.h"
#include "core/analysis/statistics/statistics.h"
#include "core/formats/open_source.h"
#include "tests/support/files.h"
#include "tests/support/jobs.h"
#include "tests/support/reading.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>

namespace tg::test {
namespace {

TEST(StoredParts, PiecesCoverABoxOnceAndAbsentOnesMeetNothingStored) {
    std::mt19937 random(1);
    const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
    for (int round = 0; round < 200; ++round) {
        StoredParts parts;
        Box box;
        for (int64_t axis = 0, rank = 1 + below(3); axis < rank; ++axis) {
            const int64_t length = 1 + below(20);
            const int64_t start = below(length);
            parts.grid.push_back(AxisCuts::every(1 + below(3), length));
            box.push_back({start, 1, 1 + below(length - start)});
        }
        const Shape grid = gridShape(parts.grid);
        for (int64_t number = 0; number < elementCount(grid); ++number) {
            if (below(12) == 0)
                parts.positions.push_back(unravel(number, grid));
        }
        std::set<Index> covered;
        cutAroundStored(parts, box, [&](const Box& piece, bool isAbsent) {
            EXPECT_EQ(parts.meet(piece), !isAbsent);
            for (int64_t number = 0; number < elementCount(shapeOf(piece)); ++number) {
                Index cell = unravel(number, shapeOf(piece));
                Index part;
                for (size_t axis = 0; axis < cell.size(); ++axis) {
                    cell[axis] += piece[axis].start;
                    part.push_back(parts.grid[axis].partOf(cell[axis]));
                    ASSERT_TRUE(cell[axis] >= box[axis].start &&
                                cell[axis] - box[axis].start < box[axis].count);
                }
                ASSERT_TRUE(covered.insert(cell).second);
                ASSERT_FALSE(isAbsent && std::ranges::binary_search(parts.positions, part));
            }
        });
        ASSERT_EQ(std::ssize(covered), elementCount(shapeOf(box)));
    }
}

/// A million million chunks of four bytes, of which two are stored.
std::string nearlyEmptyZarr(const Scratch& scratch) {
    std::filesystem::create_directory(scratch.path("a"));
    scratch.write("a/.zarray", R"({"zarr_format":2,"shape":[2000000,2000000],"chunks":[2,2],"dtype":"|u1",)"
                               R"("compressor":null,"filters":null,"fill_value":7,"order":"C"})");
    scratch.write("a/0.999999", "\1\2\3\4");
    scratch.write("a/500000.3", "\7\7\11\7");
    return scratch.path("a");
}

TEST(StoredParts, ANearlyEmptyArrayCostsWhatIsStored) {
    const Scratch scratch;
    TestJob job;
    const ArrayPtr array = openSource(nearlyEmptyZarr(scratch), job)->onlyArray(job);
    const Statistics all = computeStatistics(*array, wholeBox(array->shape), job);
    EXPECT_EQ(all.count, 4'000'000'000'000);
    EXPECT_EQ(all.min, 1);
    EXPECT_EQ(all.max, 9);
    const Box lower{{1, 1, 1'999'999}, {5, 1, 1'999'995}};
    EXPECT_EQ(computeStatistics(*array, lower, job).min, 3);
    const Matches matches = findMatches(*array, lower, Condition::equalTo(9), 5, job);
    ASSERT_EQ(matches.total, 1);
    EXPECT_EQ(matches.first.at(0).indexIn(lower), (Index{1'000'001, 6}));
}

TEST(StoredParts, AChunkThatIsDeletedIsNotTakenForTheFill) {
    const Scratch scratch;
    TestJob job;
    const ArrayPtr array = openSource(nearlyEmptyZarr(scratch), job)->onlyArray(job);
    std::filesystem::remove(scratch.path("a/500000.3"));
    std::filesystem::last_write_time(scratch.path("a"), std::filesystem::file_time_type::clock::now());
    EXPECT_EQ(errorOf([&] { computeStatistics(*array, wholeBox(array->shape), job); }).kind(),
              ErrorKind::Changed);
}

} // namespace
} // namespace tg::test
