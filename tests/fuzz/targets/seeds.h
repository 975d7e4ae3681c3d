#pragma once

#include <string>
#include <vector>

// The fixtures, spelt in the notation of notation.h.
namespace tg::fuzz {

using Seeds = std::vector<std::string>;

/// Of the folders of tests/fixtures that are named. A zip comes both as it is and taken apart.
Seeds seedsFrom(std::initializer_list<std::string_view> folders);
/// The same, and each file under its own name too, for formats that go by that.
Seeds namedSeedsFrom(std::initializer_list<std::string_view> folders);
/// Each array of the zipped fixtures by itself, as the whole would be slow to open.
Seeds zarrSeeds();
Seeds recordSeeds(bool inTfRecord);
Seeds pickleSeeds();
/// The fixtures, and each variable by itself, so that a mutation reaches it inside its compression.
Seeds matlabSeeds();

} // namespace tg::fuzz
