#pragma once

#include <cstdint>
#include <optional>
#include <string>

// The names of arrays in a source whose rows have groups of their own.
namespace tg {

inline constexpr std::string_view recordsGroup = "records";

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
