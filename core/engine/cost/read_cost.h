#pragma once

#include "core/array/array.h"
#include "core/base/limits.h"
#include "core/base/location.h"

// How many stored bytes a read takes, known before it begins. The figures err upwards: a chunk counts at its
// decoded size, unless the whole array is known to take less.
namespace tg {

/// How much of a source's values the window reads without being asked. The limits in all are 32 MiB and
/// 8 GiB; the rest is left for headers, coordinates and previews.
constexpr int64_t unaskedBytes(bool isRemote) {
    return isRemote ? 24 * MiB : 8 * GiB - 512 * MiB;
}

/// Whether the files at this location lie on another machine.
bool isOverNetwork(const Location& location);
/// Whether it is a feature of all the records of a file.
bool runsOverRecords(const Array& array);
/// As `isRemote`, but sparse arrays, items and features of records, which cannot tell, go by their source.
bool isRemoteIn(const Array& array, bool isSourceOverNetwork);

/// These two read nothing, and so take every chunk that is touched to be read whole.
int64_t readCost(const Array& array);
int64_t readCost(const Array& array, const Box& box);

/// The same for parts of a box, knowing whether the chunks can be read in part, as the files of a stack can.
/// The box's first chunk speaks for all.
class CostEstimator {
public:
    CostEstimator(const ArrayPtr& array, const Box& box, Job& job);
    int64_t costOf(const Box& part) const;

private:
    /// The array, its first chunk if that is an array, and so on.
    std::vector<ArrayPtr> m_levels;
    bool m_isAbsent = false;
};

} // namespace tg
