#pragma once

#include "core/engine/tiles.h"

namespace tg {

class Runtime;

/// A part of a stream that is not empty: a box of the array, or of one of its chunks.
struct Region {
    ArrayPtr array;
    Box box;
    Index origin;      ///< Its first position in the box that is streamed.
    std::string place; ///< To begin a message.
    /// Nobody else verifies it, so each read does.
    bool isChunk = false;
    /// Decoded already, so that any order is cheap.
    bool isDecoded = false;

    /// It borrows `array`.
    static Region of(const Array& array, const Box& box);
    Region part(const GridCell& cell) const;
    Block read(Job& job) const;
};

bool isRemote(const Array& array);
/// How many decoded chunks of a Chunked array the cache can be trusted to hold at once.
int64_t chunksThatFit(const Array& array, const Runtime& runtime);

/// How to stream a region without decoding anything again and again.
struct TraversalPlan {
    enum class Kind {
        Tiles,  ///< Each cell is a tile.
        Chunks, ///< Each cell is a chunk, to be opened once and streamed by itself.
        Spools, ///< Each cell is a run in row-major order, to be passed through a temporary file.
    };
    Kind kind;
    std::vector<AxisCuts> grid;
};

/// Only a row-major plan has spools.
TraversalPlan planTraversal(const Region& region, TileOrder order, bool wantsLargeTiles, Job& job);

/// Gets a number from 0, the tile, and the way to read it, which it must use unless the array is Chunked.
using TileVisitor = std::function<void(int64_t, const Region&, const std::function<Block()>&)>;

/// Visits the cells of a plan of tiles, on several threads at once.
void visitTiles(const Region& region, const TraversalPlan& plan, TileOrder order, Job& job,
                const TileVisitor& visit);
/// Visits the cells of a plan of chunks in turn, each as a region of the opened chunk.
void visitChunks(const Region& region, const TraversalPlan& plan, Job& job,
                 const std::function<void(const Region&)>& visit);

/// Outermost first, without those where `box` has one position.
std::vector<size_t> axesInStorageOrder(const Array& array, const Box& box);
/// In memory. For strings it is a guess.
int64_t bytesPerValue(const Array& array);

/// Cuts the positions of a box that is not empty into tiles, each within `budget` bytes. Unless they
/// `areLarge`, they are no larger than suits the storage.
std::vector<AxisCuts> planTiles(const Array& array, const Box& box, TileOrder order, int64_t budget,
                                bool areLarge = false);

/// The values of a region, decoded once into a temporary file, where any box is cheap to read.
/// The file lasts as long as the result. The job does not advance.
Region spooled(const Region& region, Job& job);

} // namespace tg
