#include "tests/support/reading.h"

#include "core/engine/cells.h"
#include "core/engine/computed_layout.h"
#include "core/engine/missing_values.h"
#include "core/engine/tiles.h"
#include "core/formats/open_source.h"

#include <map>

namespace tg::test {
namespace {

void requireSame(const Block& actual, const Block& expected) {
    if (const std::string difference = differenceBetween(actual, expected); !difference.empty())
        throw Error(ErrorKind::Internal, difference);
}

/// The same for the same values in any order.
uint64_t unorderedHash(const Block& block) {
    uint64_t sum = 0;
    for (int64_t i = 0, count = block.count(); i < count; ++i)
        sum += std::hash<std::string_view>()(itemAt(block, i));
    return sum;
}

/// Marks the positions of `place`, and throws if one was marked before.
void cover(std::vector<bool>& covered, const Shape& shape, const Box& place, size_t axis = 0,
           int64_t at = 0) {
    if (axis == place.size()) {
        if (covered[at])
            fail(ErrorKind::Internal, "two tiles hold {}", formatIndex(unravel(at, shape)));
        covered[at] = true;
        return;
    }
    for (int64_t i = 0; i < place[axis].count; ++i)
        cover(covered, shape, place, axis + 1, at * shape[axis] + place[axis].at(i));
}

void requirePlaced(const std::multimap<int64_t, Tile>& tiles, const Block& expected, bool isRowMajor) {
    std::vector<bool> covered(expected.count());
    int64_t done = 0;
    for (const auto& [number, tile] : tiles) {
        Box place;
        for (size_t axis = 0; axis < tile.origin.size(); ++axis)
            place.push_back({tile.origin[axis], 1, tile.block.shape[axis]});
        within(fmt::format("tile at {}", formatIndex(tile.origin)),
               [&] { requireSame(tile.block, valuesIn(expected, place)); });
        cover(covered, expected.shape, place);
        if (isRowMajor && tile.origin != unravel(done, expected.shape))
            fail(ErrorKind::Internal, "tile {} is out of row-major order", number);
        done += tile.block.count();
    }
}

void checkStream(const Array& array, const Box& box, TileOrder order, const Block& expected, Job& job) {
    std::mutex mutex;
    std::multimap<int64_t, Tile> tiles;
    forEachTile(array, box, order, job, [&](const Tile& tile) {
        const std::scoped_lock lock(mutex);
        tiles.emplace(tile.number, tile);
    });
    int64_t count = 0;
    uint64_t hash = 0;
    for (int64_t next = 0; const auto& [number, tile] : tiles) {
        if (number != next++)
            fail(ErrorKind::Internal, "tile {} comes where {} belongs", number, next - 1);
        count += tile.block.count();
        hash += order == TileOrder::Unplaced ? unorderedHash(tile.block) : 0;
    }
    if (count != expected.count())
        fail(ErrorKind::Internal, "the tiles hold {} values, not {}", count, expected.count());
    if (order != TileOrder::Unplaced)
        requirePlaced(tiles, expected, order == TileOrder::RowMajor);
    else if (hash != unorderedHash(expected))
        fail(ErrorKind::Internal, "the tiles hold other values");
}

void checkSlice(const Array& array, const Block& whole, const RandomSlice& drawn,
                std::span<Job* const> jobs) {
    const Slice slice = parseSlice(drawn.text, array.shape);
    const Block expected = valuesIn(whole, drawn.box);
    Block shaped = expected;
    shaped.shape = drawn.shape;
    for (Job* job : jobs) {
        within(fmt::format("budget {}", job->runtime().memoryBudget()), [&] {
            for (const TileOrder order : {TileOrder::RowMajor, TileOrder::Any, TileOrder::Unplaced})
                within(fmt::format("tile order {}", static_cast<int>(order)),
                       [&] { checkStream(array, slice.box, order, expected, *job); });
            requireSame(readSlice(array, slice, *job), shaped);
        });
    }
}

std::string spelling(const Block& item) {
    std::string text = fmt::format("{} {}", dtypeName(item.dtype), formatShape(item.shape));
    for (int64_t i = 0, count = item.count(); i < count; ++i)
        text.append(item.isMissing(i) ? "<missing>" : itemAt(item, i));
    return text;
}

/// See `readWhole`.
ArrayPtr asRegular(const Array& given) {
    const auto array = std::make_shared<const Array>(given);
    if (!array->items() && array->dtype != DType::String)
        return withMissingAsNan(array, wholeBox(array->shape));
    const auto compute = [array](const Box& box, Job& job) {
        std::vector<std::string> texts;
        if (array->items()) {
            for (const std::optional<Block>& item : readItems(*array, box[0], job).items)
                texts.push_back(item ? spelling(*item) : "<missing>");
        } else {
            const Block strings = readWithValidity(*array, box, job);
            for (int64_t i = 0; i < strings.count(); ++i)
                texts.emplace_back(strings.isMissing(i) ? "<missing>" : strings.stringAt(i));
        }
        return Block::ofStrings(shapeOf(box), std::vector<std::string_view>(texts.begin(), texts.end()));
    };
    return std::make_shared<const Array>(
        Array{.name = array->name,
              .dtype = DType::String,
              .shape = array->shape,
              .layout = computedLayout(rowMajorGrid(array->shape, 3), {{}, 1, compute})});
}

} // namespace

Block readWhole(const Array& array) {
    if (array.validity || array.items())
        return readWhole(*asRegular(array));
    if (array.table())
        return readWhole(*cellText(std::make_shared<const Array>(array)));
    TestJob job;
    const Box box = wholeBox(array.shape);
    Block block = readBox(array, box, job);
    verifyAfterReading(array, box, job);
    return block;
}

Block readWhole(const std::string& location, const std::string& name) {
    TestJob job;
    return readWhole(*openSource(location, job)->require(name, job));
}

std::string misreadOf(const Array& array, const Block& expected, int slices, uint64_t seed) {
    if (array.validity || array.items())
        return misreadOf(*asRegular(array), expected, slices, seed);
    if (array.shape != expected.shape)
        return fmt::format("the shape is {}, not {}", formatShape(array.shape), formatShape(expected.shape));
    TestJob tiny(tinyResources);
    TestJob normal({.threads = 2}, Priority::OnScreen);
    const std::array<Job*, 2> jobs{&tiny, &normal};
    Random random(seed);
    for (int round = 0; round <= slices; ++round) {
        // The whole comes last, so that slices also meet a source that has not been read yet.
        const RandomSlice slice = round < slices ? randomSlice(array.shape, random)
                                                 : RandomSlice{"...", wholeBox(array.shape), array.shape};
        if (const auto outcome = capture([&] { checkSlice(array, expected, slice, jobs); }); !outcome)
            return fmt::format("{} of shape {}, [{}]: {}", array.place(), formatShape(array.shape),
                               slice.text, outcome.error().message());
    }
    return {};
}

TextPairs textsOf(const Attributes& attributes) {
    TextPairs texts;
    for (const auto& [name, value] : attributes)
        texts.emplace_back(name, value.displayText());
    return texts;
}

Error errorOf(const std::function<void()>& work) {
    const auto outcome = capture(work);
    return outcome ? Error(ErrorKind::Internal, "nothing was thrown") : outcome.error();
}

} // namespace tg::test
