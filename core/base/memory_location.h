#pragma once

#include "core/base/location.h"

// An object that Python has handed to the window lies beside the files that are built into the program.
namespace tg {

inline constexpr std::string_view memoryFolder = ":/python/";

/// `key` is "/NAME", or for an object without a name, something unique, a slash and its title.
inline Location locationInMemory(std::string_view key) {
    return std::string(memoryFolder).append(key);
}

inline bool isInMemory(const Location& location) {
    return location.text().starts_with(memoryFolder);
}

inline std::string titleInMemory(const Location& location) {
    return location.text().substr(location.text().find('/', memoryFolder.size()) + 1);
}

inline bool isUnnamedInMemory(const Location& location) {
    return isInMemory(location) && location.text()[memoryFolder.size()] != '/';
}

} // namespace tg
