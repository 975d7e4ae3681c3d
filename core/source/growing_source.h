#pragma once

#include "core/source/listed_source.h"

// Sources that open before they are listed. See Input::mayListLazily.
namespace tg {

/// A longer listing that is still partial, or else the whole source.
using Growth = std::variant<Listing, SourcePtr>;

/// Shows `first`, and then each result of `grow`, which `index` calls until it gives the whole source. After
/// a cancellation it is called again. Till then it has `isListedLazily` and a problem, and each array an
/// omission.
SourcePtr growingSource(Listing first, std::function<Growth(Job&)> grow);

/// Waits until the source has listed all its files. Any other source is left alone.
void awaitListing(const Source& source, Job& job);

/// The same, and then gives what has become of one of its arrays. One that was whole is given back.
ArrayPtr wholeArray(const Source& source, const ArrayPtr& array, Job& job);

} // namespace tg
