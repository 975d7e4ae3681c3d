#pragma once

#include "core/array/array.h"
#include "core/formats/arrow/arrow_helper.h"
#include "core/formats/arrow/held_run.h"

namespace tg::columnar {

/// A file and its groups of rows.
struct TableFile {
    ServedFile served;
    /// The first row of each group, and then the number of rows.
    std::vector<int64_t> groupBounds;
    int64_t columns = 0;

    int64_t rows() const { return groupBounds.back(); }
    int64_t rowsOf(size_t group) const { return groupBounds[group + 1] - groupBounds[group]; }
    bool isRemote() const { return served.bytes().hints().remote; }
};

/// What reading all of a column's lists has shown.
struct Survey {
    /// For each level, the length of all its lists, or `anyLength` if they differ or one is null.
    Shape lengths;
    bool hasRectangularRows = true;
    bool lacksRows = false;
    bool lacksAny = false;
};

/// A leaf column of a file, cut into chunks of rows. Once it has been shared, any thread may use it.
class StoredColumn {
public:
    StoredColumn(std::shared_ptr<const TableFile> file, int64_t number, Column column);

    Column column;
    /// If not 0, each row is known to hold so many values, which makes any row quick to find.
    int64_t valuesInRow = 0;

    const TableFile& file() const { return *m_file; }
    const AxisCuts& cuts() const { return m_cuts; }
    /// An estimate of the memory that reading a chunk takes.
    int64_t chunkBytes(int64_t chunk) const;
    /// The number of values in a row, if the file's header allows that all have the same.
    std::optional<int64_t> evenShare() const;

    HeldRun read(int64_t chunk, Job& job) const;
    /// The same through the cache, for a chunk that is wanted more than once.
    HeldRun cached(int64_t chunk, Job& job) const;
    /// Visits `count` rows in turn, each with its place among them, its run, and its place in that.
    void forEachRow(int64_t count, const std::function<int64_t(int64_t)>& rowAt, Job& job,
                    const std::function<void(int64_t, const Result<HeldRun>&, int64_t)>& visit) const;

    /// Reads until `isSettled` says that no more can change the caller's mind, and then gives nothing.
    std::optional<Survey> survey(const std::function<bool(const Survey&)>& isSettled, Job& job) const;
    /// For each level, the length that all its lists have in the first chunk.
    std::optional<Shape> lengthsAtStart(Job& job) const;
    /// Whether all rows have lists of these lengths, each at least 2. It reads a small part of what `survey`
    /// does.
    Verdict compareLists(const Shape& lengths, Job& job) const;
    /// The distinct strings of its dictionaries, or none if a row may hold another, or if they are very many.
    std::vector<std::string> dictionary(Job& job) const;

private:
    size_t groupOf(int64_t chunk) const;
    int64_t rowBytes(size_t group) const;
    HeldRun request(int64_t chunk, bool skipsValues, Job& job) const;

    std::shared_ptr<const TableFile> m_file;
    int64_t m_number;
    AxisCuts m_cuts;
    CacheOwner m_cacheOwner;
};

using StoredColumnPtr = std::shared_ptr<const StoredColumn>;

} // namespace tg::columnar
