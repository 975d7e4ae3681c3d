#include "core/formats/collection/kept_listing.h"

#include "core/formats/collection/listing_changes.h"
#include "core/source/same_array.h"

#include <algorithm>

namespace tg {

bool isLasting(const Error& fault) {
    return !fault.isInterruption() && fault.kind() != ErrorKind::Io && fault.kind() != ErrorKind::Changed;
}

bool prepareToKeep(Listing& listing) {
    changeEach(listing, makeComparable);
    const auto isSound = [](const Array& array) { return !array.problem() || isLasting(*array.problem()); };
    return std::ranges::all_of(listing.arrays, isSound) && std::ranges::all_of(listing.problems, isLasting) &&
           std::ranges::all_of(listing.warnings, isLasting);
}

} // namespace tg
