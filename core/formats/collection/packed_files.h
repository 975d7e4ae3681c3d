#pragma once

#include "core/formats/format.h"

namespace tg {

/// What the start of a compressed file shows, where opening the file would decode all of it.
struct PackedStart {
    /// The first KiB of its contents.
    std::string head;
    /// Null if none recognises it.
    const Format* format = nullptr;
    /// It is a tar whose first members are mostly something else than arrays.
    bool isOtherTar = false;
};

/// Nothing if the file may as well be opened: it is read in place, small, or an archive of arrays.
std::optional<PackedStart> packedStartOf(const Input& file, Job& job);

} // namespace tg
