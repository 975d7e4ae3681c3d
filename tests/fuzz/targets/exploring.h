#pragma once

#include "core/source/source.h"
#include "core/work/runtime.h"

#include <map>

namespace tg::fuzz {

inline constexpr Resources smallResources{.memory = 32 * MiB, .threads = 1};

/// Says whether `work` ended without an Error. One of kind Internal is a fault, so it is thrown on, as
/// is any other exception.
bool succeeds(const std::function<void()>& work);

/// Throws unless `holds`.
void require(bool holds, std::string_view what);

struct Effort {
    int64_t arrays = 0;
    /// Of each array. A valid header may describe far more than anyone would wait for.
    int64_t values = 0;
};

/// Browses a source as the window does, and reads its arrays in several ways, which must agree.
/// Gives the first values of each array that can be read and claims to be whole.
std::map<std::string, Block> explore(const Source& source, Effort effort, Job& job);

/// Explores a little of what `open` gives, and counts the arrays that could be read.
int64_t arraysReadOf(const std::function<SourcePtr(Job&)>& open);

/// Decodes it in each way that there is. Throws if its stored values cannot be had.
void explorePicture(const Bytes& file, Job& job);

} // namespace tg::fuzz
