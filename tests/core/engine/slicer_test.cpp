#include "core/engine/region.h"
#include "tests/core/matchers.h"
#include "tests/support/made.h"

#include <numeric>

namespace tg::test {
namespace {

using enum ErrorKind;

Shape randomShape(Random& random) {
    Shape shape(random.below(5));
    const int64_t longest = shape.size() <= 2 ? 120 : 12;
    std::ranges::generate(shape, [&] { return random.oneIn(6) ? 1 : random.between(1, longest); });
    return shape;
}

std::vector<AxisCuts> randomGrid(const Shape& shape, Random& random) {
    std::vector<AxisCuts> grid;
    for (const int64_t length : shape) {
        std::vector<int64_t> bounds{0};
        while (bounds.back() < length)
            bounds.push_back(std::min(length, bounds.back() + random.between(1, length)));
        grid.push_back(random.oneIn(2) ? AxisCuts::at(bounds)
                                       : AxisCuts::every(random.between(length / 5 + 1, length + 1), length));
    }
    return grid;
}

DType dtypeOfRound(int round) {
    return allDTypes()[round % allDTypes().size()];
}

TEST(Slicer, ReadsAnyChunkGrid) {
    Random random(1);
    for (int round = 0; round < 96; ++round) {
        const Block values = randomBlock(dtypeOfRound(round), randomShape(random), random);
        Array array = chunkedArray(values, randomGrid(values.shape, random));
        std::get<Chunked>(array.layout).remote = round % 5 == 0;
        ASSERT_EQ(misreadOf(array, values, 4, round), "") << "round " << round;
    }
}

TEST(Slicer, ReadsAbsentNestedAndPaddedChunks) {
    Random random(2);
    for (const DType dtype : {DType::Int16, DType::String}) {
        // Chunks are 4 x 4, so those at the far edges reach into a margin that the array lacks.
        const Block padded = randomBlock(dtype, {12, 12}, random);
        const Block fill = valuesIn(padded, boxAt({11, 11}));
        const auto isAbsent = [](int64_t row, int64_t column) { return (row + column) % 3 == 0; };
        const auto chunkAt = [&](const Index& at, Job&) -> Chunk {
            const Block chunk = valuesIn(padded, {{at[0] * 4, 1, 4}, {at[1] * 4, 1, 4}});
            if (isAbsent(at[0], at[1]))
                return AbsentChunk{fill};
            if ((at[0] + at[1]) % 3 == 1)
                return std::make_shared<const Array>(
                    chunkedArray(chunk, {AxisCuts::every(3, 4), AxisCuts::at({0, 1, 4})}));
            return EncodedChunk{chunk.memoryBytes(), [chunk](Job&) { return chunk; }};
        };
        const Array array{
            "data", dtype, {10, 11}, Chunked{{AxisCuts::every(4, 10), AxisCuts::every(4, 11)}, chunkAt}};
        const Block whole = readWhole(array);
        for (int64_t i = 0; i < 110; ++i) {
            const int64_t stored = isAbsent(i / 11 / 4, i % 11 / 4) ? 143 : i / 11 * 12 + i % 11;
            ASSERT_EQ(itemAt(whole, i), itemAt(padded, stored)) << i;
        }
        EXPECT_EQ(misreadOf(array, whole, 60), "");
    }
}

TEST(Slicer, DecodesOnlyTouchedChunksAndEachOnce) {
    Random random(3);
    for (int round = 0; round < 200; ++round) {
        const Block values = randomBlock(DType::UInt8, randomShape(random), random);
        const std::vector<AxisCuts> grid = randomGrid(values.shape, random);
        std::mutex mutex;
        std::multiset<Index> decoded;
        const Array array = chunkedArray(values, grid, [&](const Index& position) {
            const std::scoped_lock lock(mutex);
            decoded.insert(position);
        });
        const Box box = randomSlice(values.shape, random).box;
        std::set<Index> touched;
        for (int64_t i = 0, count = elementCount(shapeOf(box)); i < count; ++i) {
            Index at = unravel(i, shapeOf(box));
            for (size_t axis = 0; axis < at.size(); ++axis)
                at[axis] = grid[axis].partOf(box[axis].at(at[axis]));
            touched.insert(at);
        }
        // Without a cache one read must still decode each once; with one, so must two for the screen.
        TestJob job(round % 2 == 0 ? tinyResources : Resources{.threads = 3}, Priority::OnScreen);
        readBox(array, box, job);
        if (round % 2 == 1)
            forEachTile(array, box, TileOrder::Any, job, [](const Tile&) {});
        ASSERT_EQ(decoded, std::multiset<Index>(touched.begin(), touched.end())) << "round " << round;
    }
}

TEST(Slicer, NamesTheArrayAndChunkThatIsWrong) {
    Random random(4);
    const Block values = randomBlock(DType::Int32, {6}, random);
    const Array damaged = chunkedArray(values, {AxisCuts::every(2, 6)}, [](const Index& position) {
        if (position[0] == 1)
            fail(Damaged, "bad bytes");
    });
    TestJob job;
    EXPECT_THAT(errorOf([&] { readWhole(damaged); }), isError(Damaged, "array 'data': chunk [1]: bad bytes"));
    EXPECT_EQ(differenceBetween(readBox(damaged, {{0, 5, 2}}, job), valuesIn(values, {{0, 5, 2}})), "");
    EXPECT_THAT(errorOf([&] {
                    readBox(damaged, {{4, 1, 3}}, job);
                }),
                isError(Usage, "outside the shape (6,)"));

    const auto errorWith = [](const EncodedChunk& chunk) {
        const auto chunkAt = [&](const Index&, Job&) -> Chunk { return chunk; };
        return errorOf([&] {
            readWhole({"data", DType::Int32, {7}, Chunked{{AxisCuts::every(7, 7)}, chunkAt}});
        });
    };
    EXPECT_THAT(errorWith({24, [&](Job&) { return values; }}),
                isError(Damaged, "(6,), where int32 (7,) belongs"));
    EXPECT_THAT(errorWith({2 * GiB + 1, {}}), isError(OverLimit, "2 GiB"));
}

/// Strides in any order, with gaps, reversed, zero or overlapping.
Strided randomLayout(const Shape& shape, int64_t itemSize, Random& random, int64_t& bytes) {
    Strided layout{nullptr, random.below(9), Shape(shape.size()), itemSize};
    std::vector<size_t> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    for (size_t& axis : axes)
        std::swap(axis, axes[random.below(std::ssize(axes))]);
    bytes = layout.offset + itemSize;
    for (int64_t span = itemSize; const size_t axis : axes) {
        int64_t stride = random.oneIn(3) ? span + random.below(40) : span;
        if (random.oneIn(5))
            stride = random.below(2) * itemSize;
        span += stride * (shape[axis] - 1);
        bytes += stride * (shape[axis] - 1);
        layout.strides[axis] = random.oneIn(4) ? -stride : stride;
        layout.offset -= std::min<int64_t>(layout.strides[axis], 0) * (shape[axis] - 1);
    }
    return layout;
}

TEST(Slicer, ReadsAnyStrides) {
    Random random(5);
    for (int round = 0; round < 200; ++round) {
        const DType dtype = std::array{DType::UInt8, DType::Int16, DType::Float32, DType::UInt64}[round % 4];
        const int64_t size = dtypeSize(dtype);
        const Shape shape = randomShape(random);
        int64_t bytes = 0;
        Strided layout = randomLayout(shape, size, random, bytes);
        const Bytes stored = randomBlock(DType::UInt8, {bytes}, random).data;
        const ReadHints hints{random.below(64), random.between(64, 4000), random.oneIn(4)};
        layout.source =
            random.oneIn(3) ? memorySource(stored) : std::make_shared<CountingSource>(stored, hints);
        layout.encoding = random.oneIn(3) ? Encoding::BigEndian : Encoding::LittleEndian;

        Block values = Block::allocate(dtype, shape);
        for (int64_t i = 0, count = values.count(); i < count; ++i) {
            const Index at = unravel(i, shape);
            const auto item = values.data.writable().subspan(i * size, size);
            const int64_t offset =
                std::inner_product(at.begin(), at.end(), layout.strides.begin(), layout.offset);
            std::copy_n(stored.data() + offset, size, item.begin());
            if (layout.encoding == Encoding::BigEndian)
                std::ranges::reverse(item);
        }
        ASSERT_EQ(misreadOf({"data", dtype, shape, layout}, values, 4, round), "") << "round " << round;
    }
}

TEST(Slicer, ReadsOnlyTheRangesItNeedsAndMergesCloseOnes) {
    Random random(6);
    const auto source = std::make_shared<CountingSource>(randomBlock(DType::Int32, {50, 8000}, random).data);
    const Array array = packedArray(DType::Int32, {50, 8000}, source);
    TestJob job;
    readSlice(array, parseSlice(":, 7", array.shape), job);
    EXPECT_EQ(source->bytesRead, 50 * 4);
    source->reads = 0;
    readSlice(array, parseSlice("3, ::-2", array.shape), job);
    EXPECT_EQ(source->reads, 1);
}

TEST(Slicer, RefusesToStreamABoxOutsideTheShape) {
    const Array array = packedArray(DType::UInt8, {2, 3}, memorySource(Bytes::from("abcdef")));
    TestJob job;
    const Box box{Range::only(0), Range::all(4)};
    EXPECT_THAT(errorOf([&] { forEachTile(array, box, TileOrder::Unplaced, job, [](const Tile&) {}); }),
                isError(Usage, "outside the shape"));
}

TEST(Tiling, KeepsEveryTileWithinTheBudgetAndInOrder) {
    Random random(7);
    for (int round = 0; round < 1500; ++round) {
        const Shape shape = randomShape(random);
        int64_t bytes = 0;
        Strided strided = randomLayout(shape, 4, random, bytes);
        strided.source = memorySource({});
        Array array{"data", DType::Int32, shape, strided};
        if (round % 2 == 0)
            array.layout = Chunked{randomGrid(shape, random)};
        const Box box = randomSlice(shape, random).box;
        if (elementCount(shapeOf(box)) == 0)
            continue;
        const int64_t budget = random.between(8, 2000);
        const TileOrder order = random.oneIn(2) ? TileOrder::RowMajor : TileOrder::Any;
        const std::vector<AxisCuts> grid = planTiles(array, box, order, budget);
        int64_t done = 0;
        for (int64_t number = 0; number < elementCount(gridShape(grid)); ++number) {
            const GridCell cell = cellOf(grid, number, box);
            ASSERT_LE(4 * elementCount(shapeOf(cell.box)), budget) << "round " << round;
            ASSERT_TRUE(order == TileOrder::Any || cell.origin == unravel(done, shapeOf(box)))
                << "round " << round;
            done += elementCount(shapeOf(cell.box));
        }
        ASSERT_EQ(done, elementCount(shapeOf(box)));
    }
}

} // namespace
} // namespace tg::test
