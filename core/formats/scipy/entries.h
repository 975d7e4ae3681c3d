#pragma once

#include "core/array/array.h"

namespace tg::scipy {

using Visit = std::function<void(const SparseEntries&)>;
/// Gives the entries with these numbers.
using ReadEntries = std::function<SparseEntries(const Range&)>;

/// How many entries are read at a time.
inline constexpr int64_t entriesPerRead = 1 << 16;

/// Throws Damaged unless `member` has this shape.
void requireShape(const Array& member, const Shape& shape);

/// Throws Damaged unless the member holds integers.
std::vector<int64_t> readIntegers(const Array& member, const Box& box, Job& job);

/// Throws Damaged unless each of `values`, which are from `member`, is an index below `length`.
void requireBelow(std::span<const int64_t> values, int64_t length, const Array& member);

/// The least and the greatest index of a range.
std::pair<int64_t, int64_t> extentOf(const Range& range);

/// Visits a run of entries that shares no index with any other, however long it is.
void visitRun(const Range& run, const Box& box, const ReadEntries& read, Job& job, const Visit& visit);

/// Verifies the checksums of the members from which `box` of an array of `shape` has been read.
void verifyMembers(std::initializer_list<const Array*> members, const Box& box, const Shape& shape, Job& job);

} // namespace tg::scipy
