#pragma once

#include "core/formats/zarr/array_watch.h"

namespace tg::zarr {

/// The files of one array, by their position in its grid. Each holds a chunk or a shard.
class ChunkFiles {
public:
    ChunkFiles(StorePtr store, const Node& array);

    /// Both give nothing if there is no such file.
    ByteSourcePtr open(const Index& position, Job& job) const;
    std::optional<Bytes> read(const Index& position, Job& job) const;

    /// The positions in `grid` that have a file. Nothing if a server would have to be asked too often.
    std::optional<std::vector<Index>> stored(const Shape& grid, Job& job) const;
    /// The same if a listing shows at most `most`, and nothing suggests that others were there at the
    /// opening.
    std::optional<std::vector<Index>> everStored(const Shape& grid, int64_t most, Job& job) const;

    std::string keyOf(const Index& position) const { return keyOf(position, m_separators.front()); }

private:
    std::string keyOf(const Index& position, char separator) const;
    std::vector<std::string> keysOf(const Index& position) const;
    struct Found {
        int64_t most = INT64_MAX;
        std::vector<Index> positions;
        std::vector<std::string> folders;
    };
    void collect(const std::string& folder, size_t depth, const Shape& grid, Found& found, Job& job) const;
    std::optional<Found> list(const Shape& grid, int64_t most, Job& job) const;

    StorePtr m_store;
    std::string m_folder;
    ArrayWatch m_watch;
    bool m_hasPrefix = false; ///< Keys begin with "c".
    std::string m_separators; ///< Those to try.
};

} // namespace tg::zarr
