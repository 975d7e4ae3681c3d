#include "core/analysis/tile_pairs.h"

#include "core/analysis/joint_tiling.h"
#include "core/engine/tiles.h"
#include "core/io/file_source.h"
#include "core/work/runtime.h"

#include <QTemporaryFile>

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

/// One of the two arrays, read in one pass.
class Side {
public:
    Side(std::string letter, const Array& of, Job& job)
        : array(of), m_letter(std::move(letter)), m_place(m_letter + ": " + of.place()), m_job(job) {
        within(m_place, [&] {
            if (const auto* chunked = std::get_if<Chunked>(&array.layout); chunked && chunked->prefetch)
                chunked->prefetch(wholeBox(array.shape), job);
            grain = grainOf(array, job);
        });
    }

    Block read(const Box& box) const {
        return within(m_place, [&] { return readUnverified(array, box, m_job); });
    }

    /// Two threads in one compressed stream would both inflate what lies before their tiles.
    Block readInTurn(int64_t number, const Box& box) {
        if (!grain.isSequential)
            return read(box);
        Block block;
        m_readers.pass(number, m_job, [&] { block = read(box); });
        return block;
    }

    /// Gives each tile of `plan` with its number, or in row-major pieces if it is a chunk beyond the budget.
    void stream(const JointTiling& plan,
                const std::function<void(int64_t, const Box&, const Tile&)>& consume) {
        const auto whole = [&](int64_t number) {
            const Box box = plan.box(number, array.shape);
            consume(number, box, {number, Index(box.size(), 0), readInTurn(number, box)});
            m_job.advance(elementCount(shapeOf(box)));
        };
        if (!plan.runsAlone)
            return m_job.forEach(plan.count(array.shape), whole,
                                 grain.isRemote ? Workload::Waiting : Workload::Decoding);
        std::atomic<int64_t> pieces = 0;
        for (int64_t number = 0; number < plan.count(array.shape); ++number) {
            const Box chunk = plan.box(number, array.shape);
            const auto piece = [&, before = pieces.load()](const Tile& tile) {
                Box box = chunk;
                for (size_t axis = 0; axis < box.size(); ++axis)
                    box[axis] = chunk[axis].part(tile.origin[axis], tile.block.shape[axis]);
                ++pieces;
                consume(number, box, {before + tile.number, tile.origin, tile.block});
            };
            forEachTile(array, chunk, TileOrder::RowMajor, m_job, piece, Checksums::OnlyIfQuick);
        }
    }

    void verify() const {
        within(m_letter, [&] { verifyAfterReading(array, wholeBox(array.shape), m_job); });
    }

    const Array& array;
    Grain grain;

private:
    std::string m_letter;
    std::string m_place;
    Job& m_job;
    Turnstile m_readers;
};

/// The decoded values in a temporary file, tile after tile, where any box is cheap to read.
Array spooled(Side& side, Job& job) {
    const Shape& shape = side.array.shape;
    const DType dtype = side.array.dtype;
    const int64_t size = dtypeSize(dtype);
    const JointTiling plan = planOwnTiles(shape, side.grain, size, job.runtime());
    const int64_t tileBytes = elementCount(plan.tile) * size;
    const auto stridesOf = [=](int64_t number) {
        return rowMajorStrides(shapeOf(plan.box(number, shape)), size);
    };

    QTemporaryFile file;
    const auto require = [&](bool succeeded) {
        if (!succeeded)
            fail(ErrorKind::Io,
                 "the two are chunked so differently that one must pass through a temporary file, "
                 "which cannot be written ({}); set TMPDIR, or raise --memory",
                 file.errorString().toStdString());
    };
    require(file.open());
    std::mutex writing;
    side.stream(plan, [&](int64_t number, const Box&, const Tile& tile) {
        const std::string_view bytes = tile.block.data.text();
        const int64_t offset = std::inner_product(tile.origin.begin(), tile.origin.end(),
                                                  stridesOf(number).begin(), number * tileBytes);
        const std::scoped_lock lock(writing);
        require(file.seek(offset) && file.write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
        job.advance(-tile.block.count()); // Progress counts the values compared.
    });
    require(file.flush());

    Chunked tiles;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        tiles.grid.push_back(AxisCuts::every(plan.tile[axis], shape[axis]));
    tiles.chunkAt = [=, parts = gridShape(tiles.grid),
                     bytes = openFile(file.fileName().toStdString())](const Index& at, Job&) -> Chunk {
        int64_t number = 0;
        for (const size_t axis : plan.axes)
            number = number * parts[axis] + at[axis];
        return std::make_shared<const Array>(
            Array{.dtype = dtype,
                  .shape = shapeOf(plan.box(number, shape)),
                  .layout = Strided{bytes, number * tileBytes, stridesOf(number), size}});
    };
    return {.name = side.array.name, .dtype = dtype, .shape = shape, .layout = std::move(tiles)};
}

void streamJointly(Side& a, Side& b, const JointTiling& plan, Job& job, const TilePairConsumer& consume) {
    const auto streamOne = [&](int64_t number) {
        const Box box = plan.box(number, a.array.shape);
        const Block tileA = a.readInTurn(number, box);
        consume(number, tileA, b.readInTurn(number, box));
        job.advance(tileA.count());
    };
    const int64_t count = plan.count(a.array.shape);
    if (!plan.runsAlone)
        return job.forEach(count, streamOne,
                           a.grain.isRemote || b.grain.isRemote ? Workload::Waiting : Workload::Decoding);
    for (int64_t number = 0; number < count; ++number)
        streamOne(number);
}

/// One array sets the tiles, and the other is read against its grain.
void streamLed(Side& a, Side& b, Job& job, const TilePairConsumer& consume) {
    const bool aLeads = a.grain.isDecoded && (!b.grain.isDecoded || a.grain.valueBytes >= b.grain.valueBytes);
    Side& leader = aLeads ? a : b;
    Side& follower = aLeads ? b : a;
    std::optional<Array> spool;
    if (follower.grain.isDecoded && follower.array.dtype != DType::String)
        spool = spooled(follower, job);
    leader.stream(
        planOwnTiles(a.array.shape, leader.grain, a.grain.valueBytes + b.grain.valueBytes, job.runtime()),
        [&](int64_t, const Box& box, const Tile& tile) {
            const Block other = spool ? readUnverified(*spool, box, job) : follower.read(box);
            consume(tile.number, aLeads ? tile.block : other, aLeads ? other : tile.block);
        });
}

} // namespace

void forEachTilePair(const Array& a, const Array& b, Job& job, const TilePairConsumer& consume) {
    Side sideA("A", a, job);
    Side sideB("B", b, job);
    if (const auto plan = planJointTiles(a.shape, sideA.grain, sideB.grain, job.runtime()))
        streamJointly(sideA, sideB, *plan, job, consume);
    else
        streamLed(sideA, sideB, job, consume);
    sideA.verify();
    sideB.verify();
}

} // namespace tg
