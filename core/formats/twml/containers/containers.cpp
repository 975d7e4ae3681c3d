#include "core/formats/twml/containers/containers.h"

#include "core/base/limits.h"
#include "core/formats/twml/decoders/thrift_decoder.h"
#include "core/io/codecs/codecs.h"
#include "core/text/text.h"

#include <QtEndian>

#include <bit>

namespace tg::twml {
namespace {

uint32_t maskedChecksum(std::string_view bytes) {
    return std::rotr(crc32c(bytes), 15) + 0xa282ead8;
}

void stopShort(Split& split, int64_t missing, bool isAll) {
    if (isAll)
        split.damage = Error(ErrorKind::Truncated,
                             fmt::format("the record is truncated: the file ends at least {} too soon",
                                         formatCount(missing, "byte")));
    split.missing = missing;
}

} // namespace

bool hasRightChecksum(std::string_view frame) {
    return maskedChecksum(frame) == qFromLittleEndian<quint32>(frame.end());
}

bool beginsTfRecord(std::string_view bytes) {
    return std::ssize(bytes) >= tfRecordHeadBytes && hasRightChecksum(bytes.substr(0, 8));
}

Split splitTfRecord(std::string_view bytes, int64_t enough, bool isAll) {
    Split split;
    while (split.length < std::min(enough, std::ssize(bytes)) && !split.damage && split.missing == 0) {
        const std::string_view rest = bytes.substr(split.length);
        if (std::ssize(rest) < tfRecordHeadBytes) {
            stopShort(split, tfRecordHeadBytes - std::ssize(rest), isAll);
        } else if (!beginsTfRecord(rest)) {
            split.damage = Error(ErrorKind::Damaged, "the checksum of its length does not match");
        } else if (const auto length = qFromLittleEndian<quint64>(rest.data());
                   length > limits::chunkBytes - tfRecordHeadBytes - 4) {
            split.damage =
                Error(ErrorKind::OverLimit,
                      fmt::format("its {} bytes and their frame are over the limit of 2 GiB for one record",
                                  length));
        } else if (const int64_t whole = tfRecordHeadBytes + length + 4; whole > std::ssize(rest)) {
            stopShort(split, whole - std::ssize(rest), isAll);
        } else {
            split.frames.push_back(rest.substr(tfRecordHeadBytes, length));
            split.length += whole;
        }
    }
    return split;
}

Split splitBackToBack(std::string_view bytes, int64_t enough, bool isAll) {
    Split split;
    ThriftDecoder decoder;
    try {
        while (split.length < std::min(enough, std::ssize(bytes)) && split.missing == 0) {
            const Extent extent = decoder.measure(bytes.substr(split.length));
            if (extent.missing > 0)
                stopShort(split, extent.missing, isAll);
            else
                split.frames.push_back(bytes.substr(split.length, extent.length));
            split.length += extent.length;
        }
    } catch (const Error& error) {
        split.damage = error;
    }
    return split;
}

Split split(Container container, std::string_view bytes, int64_t enough, bool isAll) {
    if (container == Container::Blocks)
        return splitBlocks(bytes, enough, isAll);
    return isTfRecord(container) ? splitTfRecord(bytes, enough, isAll)
                                 : splitBackToBack(bytes, enough, isAll);
}

size_t findUnit(Container container, std::string_view bytes) {
    if (container == Container::Blocks)
        return bytes.find(blockMarker);
    for (size_t at = 0; isTfRecord(container) && at + tfRecordHeadBytes <= bytes.size(); ++at) {
        if (qFromLittleEndian<quint32>(&bytes[at + 4]) == 0 && beginsTfRecord(bytes.substr(at)))
            return at;
    }
    return std::string_view::npos;
}

} // namespace tg::twml
