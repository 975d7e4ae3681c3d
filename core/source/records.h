#pragma once

#include "core/array/array.h"

namespace tg {

struct RecordCount {
    int64_t records = 0;
    int64_t arrays = 0; ///< Of those records, together.
    bool isFinal = false;
};

/// One row of the feature table.
struct FeatureSummary {
    std::string name;
    std::string id;   ///< Empty if the file itself names its features.
    std::string kind; ///< In the format's own words.
    std::string dtype;
    std::string shape; ///< "(3, 4)", with "1..5" for an axis whose length varies.
    int64_t records = 0;
    int64_t notFinite = 0;
    /// The finite extremes, exactly as they print. Both are empty if there are none.
    std::string min;
    std::string max;
    /// Where to look at it: across the records if that can be, else in the first that has it.
    std::string array;
};

struct RecordFault {
    std::string array; ///< Empty if it belongs to no array.
    Error error;       ///< It gives the record's number and offset.
};

/// The side of a Source that is a numbered run of records, each with features. Members without a
/// Job tell what Source::index has found so far, and read nothing.
class Records {
public:
    virtual ~Records() = default;

    virtual RecordCount count() const = 0;
    virtual std::vector<FeatureSummary> features() const = 0;
    /// The first ones in full, then a count of the rest and of what was lost.
    virtual std::vector<RecordFault> faults() const = 0;

    /// The arrays of up to `count` records. It scans only as far as those.
    virtual std::vector<ArrayPtr> arraysOf(int64_t first, int64_t count, Job& job) const = 0;
    /// The arrays that run across all records. It waits for the whole index.
    virtual std::vector<ArrayPtr> arraysAcross(Job& job) const = 0;
};

/// An array of one record is called "records/N/FEATURE".
struct RecordName {
    int64_t record = 0;
    std::string feature; ///< Empty for the record itself.

    static std::optional<RecordName> parse(std::string_view name);
    std::string text() const;
};

/// The FEATURE in "records/N/FEATURE", "features/FEATURE" and their like.
std::string featureIn(const std::string& arrayName);

/// "12.5 %". Only all is "100 %", and only none is "0 %".
std::string formatShare(int64_t part, int64_t whole);

/// Beyond this many records, a listing shows features across the records in place of each record.
inline constexpr int64_t mostRecordsListed = 1000;

} // namespace tg
