#pragma once

#include "core/formats/twml/containers/run_reader.h"
#include "core/formats/twml/record.h"

#include <cmath>

namespace tg::twml {

/// What is known of one feature over some records. Values with a fault count only as `faults`.
struct FeatureTally {
    FeatureKey key;
    std::optional<std::string> name; ///< Where the file gives one.
    int64_t firstRecord = 0;
    int64_t records = 0;
    int64_t items = 0; ///< Stored values.
    int64_t faults = 0;
    int64_t pictures = 0; ///< Records in which it begins with one.

    Kind kind = Kind::Binary;
    DType dtype = DType::UInt8;
    bool kindVaries = false;
    bool dtypeVaries = false;
    bool rankVaries = false;
    Shape shortest; ///< Along each axis.
    Shape longest;

    // Integers are kept apart, as a double does not hold them all.
    double lowestReal = INFINITY;
    double highestReal = -INFINITY;
    int64_t lowestInteger = INT64_MAX;
    int64_t highestInteger = INT64_MIN;
    int64_t notFinite = 0;

    void add(const Value& value, std::span<const int64_t> shape);
    /// The quick way for most values. False if `add` is needed.
    bool addIfPlain(const Value& value);
    void merge(const FeatureTally& later);
    /// Whether it is one encoded picture in each record. Up to half may be anything else, and count as
    /// broken.
    bool holdsPictures() const;

private:
    template <typename T> void include(T number);
    void includeForm(Kind otherKind, DType otherDtype, std::span<const int64_t> shape);
};

struct Fault {
    int64_t record = 0;
    int64_t offset = 0;
    std::optional<FeatureKey> feature;
    Error cause;
};

/// Faults beyond these are only counted.
inline constexpr size_t mostFaultsKept = 100;

/// Records are numbered from the run's first.
struct RunTally {
    int64_t records = 0;
    int64_t arrays = 0;
    int64_t lostRecords = 0;
    int64_t unsupportedRecords = 0; ///< Wholly or in part.
    std::vector<std::string_view> types;
    std::vector<FeatureTally> features;
    std::vector<Fault> faults;
    int64_t damageNotKept = 0;
    int64_t refusalsNotKept = 0;

    void note(Fault fault);
};

RunTally tallyRun(const Run& run, Container container, Job& job);

} // namespace tg::twml
