#pragma once

#include "core/base/location.h"

// An object that Python has handed to the window lies beside the files that are built into the program.
namespace tg {

inline constexpr std::string_view memoryFolder = ":/python/";

inline Location locationInMemory(std::string_view name) {
    return std::string(memoryFolder).append(name);
}

inline bool isInMemory(const Location& location) {
    return location.text().starts_with(memoryFolder);
}

} // namespace tg
