#include "core/formats/twml/containers/containers.h"

#include <QtEndian>
#include <google/protobuf/io/coded_stream.h>

namespace tg::twml {
namespace {

constexpr int64_t headBytes = blockMarker.size() + 4;
constexpr uint32_t versionTag = 0x08;
constexpr uint32_t classTag = 0x12;
constexpr uint32_t recordTag = 0x1a;
/// A tag and the longest length.
constexpr int64_t fieldHeadBytes = 11;

/// The fields of a block's message that are whole and sound.
struct Fields {
    int64_t length = 0;
    const char* damage = nullptr; ///< If null, the bytes ran out or the message ended.
};

/// `present` is the part of the message's `stated` bytes that we have.
Fields readFields(std::string_view present, int64_t stated, Split& split) {
    google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(present.data()),
                                              static_cast<int>(present.size()));
    Fields fields;
    for (; fields.length < std::ssize(present); fields.length = in.CurrentPosition()) {
        const uint32_t tag = in.ReadTag();
        uint64_t number = 0;
        if (tag != versionTag && tag != classTag && tag != recordTag)
            return {fields.length, "its block holds bytes that are not a record"};
        if (!in.ReadVarint64(&number)) {
            const bool ranOut = std::ssize(present) < std::min(stated, fields.length + fieldHeadBytes);
            return {fields.length, ranOut ? nullptr : "its length is malformed"};
        }
        if (tag == versionTag && number != 1)
            return {fields.length, "its block is not of version 1"};
        if (tag == versionTag)
            continue;
        if (number > static_cast<uint64_t>(stated - in.CurrentPosition()))
            return {fields.length, "it is longer than its block"};
        const std::string_view text = present.substr(in.CurrentPosition(), number);
        if (!in.Skip(static_cast<int>(number)))
            return fields;
        if (tag == recordTag)
            split.frames.push_back(text);
        else if (split.className.empty())
            split.className = text;
    }
    return fields;
}

bool mayBeginBlock(std::string_view bytes) {
    return blockMarker.starts_with(bytes.substr(0, blockMarker.size()));
}

/// Adds the block with which `rest` begins, or as many of its records as can be trusted.
void takeBlock(std::string_view rest, bool isAll, Split& split) {
    const auto endsEarly = Error(ErrorKind::Truncated, "the file is truncated inside its block");
    if (!mayBeginBlock(rest)) {
        split.damage = Error(ErrorKind::Damaged, "no block begins there, as the marker is missing");
        return;
    }
    if (std::ssize(rest) < headBytes) {
        split.missing = headBytes - std::ssize(rest);
        split.damage = isAll ? std::optional(endsEarly) : std::nullopt;
        return;
    }
    const int64_t stated = qFromLittleEndian<qint32>(rest.data() + blockMarker.size());
    if (stated < 0) {
        split.damage = Error(ErrorKind::Damaged, "the length of its block is negative");
        return;
    }
    const size_t framesBefore = split.frames.size();
    Fields fields = readFields(rest.substr(headBytes, stated), stated, split);
    const int64_t wanted = headBytes + stated + std::ssize(blockMarker);
    if (!fields.damage && !isAll && std::ssize(rest) < wanted) {
        split.frames.resize(framesBefore);
        split.missing = 1; // The stated length may be the damage, so it is no guide.
        return;
    }
    const bool isWhole = !fields.damage && fields.length == stated;
    if (!isWhole || !mayBeginBlock(rest.substr(headBytes + stated))) {
        // A record may contain the marker. Here, though, it means that the block was cut and
        // another follows, whose bytes would otherwise pass for the end of a record.
        const size_t inner =
            rest.substr(0, headBytes + fields.length + blockMarker.size() - 1).find(blockMarker, headBytes);
        if (inner != std::string_view::npos) {
            split.frames.resize(framesBefore);
            fields = readFields(rest.substr(headBytes, inner - headBytes), stated, split);
            fields.damage = "it is cut short by the next block";
        } else if (!isWhole && rest.find(blockMarker, headBytes + fields.length) != std::string_view::npos &&
                   !fields.damage) {
            fields.damage = "it is cut short by the next block";
        }
    }
    split.length += headBytes + fields.length;
    split.isInsideBlock = fields.damage || !isWhole;
    if (fields.damage)
        split.damage = Error(ErrorKind::Damaged, fields.damage);
    else if (!isWhole)
        split.damage = endsEarly;
}

} // namespace

Split splitBlocks(std::string_view bytes, int64_t enough, bool isAll) {
    Split split;
    while (split.length < std::min(enough, std::ssize(bytes)) && !split.damage && split.missing == 0)
        takeBlock(bytes.substr(split.length), isAll, split);
    return split;
}

} // namespace tg::twml
