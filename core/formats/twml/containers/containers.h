#pragma once

#include "core/base/error.h"

#include <optional>
#include <vector>

namespace tg::twml {

/// A TensorBoard log is a TFRecord file too, but only its first record tells what the others are.
enum class Container { BackToBack, Blocks, TfRecord, EventLog };

constexpr bool isTfRecord(Container container) {
    return container == Container::TfRecord || container == Container::EventLog;
}

inline constexpr std::string_view blockMarker =
    "\x29\xd8\xd5\x06\x58\xcd\x4c\x29\xb2\xbc\x57\x99\x21\x71\xbd\xff";
inline constexpr int64_t tfRecordHeadBytes = 12;

/// The leading part of some bytes, divided into frames: each one struct or message.
struct Split {
    std::vector<std::string_view> frames;
    /// The bytes that are dealt with. If there is damage, it begins here.
    int64_t length = 0;
    std::optional<Error> damage;
    /// The damage lies past a block's head, so the next block may begin right at it.
    bool isInsideBlock = false;
    /// Without damage, the bytes that follow `length` are at least so many short of a whole unit.
    int64_t missing = 0;
    std::string className; ///< Of the first block.
};

/// Takes whole units until it has `enough` bytes. `isAll` says that no bytes follow these.
Split splitBlocks(std::string_view bytes, int64_t enough, bool isAll);
Split splitTfRecord(std::string_view bytes, int64_t enough, bool isAll);
Split splitBackToBack(std::string_view bytes, int64_t enough, bool isAll);
Split split(Container container, std::string_view bytes, int64_t enough, bool isAll);

/// Where reading can begin again after damage, or npos.
size_t findUnit(Container container, std::string_view bytes);

bool beginsTfRecord(std::string_view bytes);
/// `frame` lies in the bytes that splitTfRecord was given, where its checksum follows it.
bool hasRightChecksum(std::string_view frame);

} // namespace tg::twml
