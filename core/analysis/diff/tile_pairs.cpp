#include "core/analysis/diff/tile_pairs.h"

#include "core/analysis/diff/joint_tiling.h"
#include "core/engine/chunked_reader.h"
#include "core/engine/region.h"
#include "core/engine/stored_parts.h"
#include "core/work/runtime.h"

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
            m_stored = storedPartsOf(array, wholeBox(array.shape), job);
        });
    }

    Block read(const Box& box) const {
        return within(m_place, [&] { return readUnverified(array, box, m_job); });
    }

    std::optional<Block> fillIn(const Box& box) const {
        if (m_stored && !m_stored->meet(box))
            return m_stored->fill;
        return within(m_place, [&] { return fillOf(array, box, m_job); });
    }

    ArrayPtr spool() const {
        return within(m_letter,
                      [&] { return spooled(Region::of(array, wholeBox(array.shape)), m_job).array; });
    }

    /// Two threads in one compressed stream would both inflate what lies before their tiles.
    Block readInTurn(int64_t number, const Box& box) {
        if (!grain.isSequential)
            return read(box);
        Block block;
        m_readers.pass(number, m_job, [&] { block = read(box); });
        return block;
    }

    /// Gives each tile of `plan`, or in row-major pieces if it is a chunk beyond the budget.
    void stream(const JointTiling& plan, const std::function<void(const Box&, const Tile&)>& consume) {
        const auto whole = [&](int64_t number) {
            const Box box = plan.box(number, array.shape);
            consume(box, {number, Index(box.size(), 0), readInTurn(number, box)});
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
                consume(box, {before + tile.number, tile.origin, tile.block});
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
    std::optional<StoredParts> m_stored;
};

void streamJointly(Side& a, Side& b, const JointTiling& plan, Job& job, const TilePairConsumer& consume) {
    const auto streamOne = [&](int64_t number) {
        const Box box = plan.box(number, a.array.shape);
        const int64_t values = elementCount(shapeOf(box));
        const std::optional<Block> fillA = a.fillIn(box);
        if (const std::optional<Block> fillB = fillA ? b.fillIn(box) : std::nullopt; fillA && fillB) {
            consume(number, *fillA, *fillB, values);
        } else {
            const Block tileA = a.readInTurn(number, box);
            consume(number, tileA, b.readInTurn(number, box), 1);
        }
        job.advance(values);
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
    ArrayPtr spool;
    if (follower.grain.isDecoded)
        spool = follower.spool();
    leader.stream(
        planOwnTiles(a.array.shape, leader.grain, a.grain.valueBytes + b.grain.valueBytes, job.runtime()),
        [&](const Box& box, const Tile& tile) {
            const Block other = spool ? readUnverified(*spool, box, job) : follower.read(box);
            consume(tile.number, aLeads ? tile.block : other, aLeads ? other : tile.block, 1);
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
