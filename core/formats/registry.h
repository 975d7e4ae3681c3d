#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

// The one list of all that can be read or written.
namespace tg {

/// In the order in which they are asked about an input.
std::span<const Format* const> formats();

/// In the order in which users are offered them.
std::span<const Writer* const> writers();

/// Null for a path, and for an address of a kind that we lack.
const Scheme* schemeOf(const Location& location);

} // namespace tg
