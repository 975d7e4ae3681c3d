#include "core/io/pictures/jpeg_dc_scans.h"

#include <QtEndian>

namespace tg::pictures {
namespace {

/// The next marker that is no restart. Inside a scan, a byte of 255 is followed by a zero.
size_t endOfScanData(std::string_view file, size_t at) {
    for (; (at = file.find('\xff', at)) < file.size() - 1; ++at) {
        const auto code = static_cast<uint8_t>(file[at + 1]);
        if (code != 0 && code != 0xff && (code < 0xd0 || code > 0xd7))
            return at;
    }
    return file.size();
}

} // namespace

std::optional<Bytes> jpegWithOnlyDcScans(std::string_view file) {
    constexpr uint16_t progressiveFrame = 0xffc2, startOfScan = 0xffda, endOfImage = 0xffd9;
    std::string kept(file.substr(0, 2));
    bool isProgressive = false;
    for (size_t at = 2, scans = 0; at + 2 <= file.size();) {
        const uint16_t marker = qFromBigEndian<quint16>(&file[at]);
        if (marker == endOfImage)
            return Bytes::from(std::move(kept.append(file.substr(at, 2))));
        if (marker < 0xffc0 || marker == 0xffff || (marker >= 0xffd0 && marker < endOfImage) ||
            at + 4 > file.size())
            break;
        const size_t length = qFromBigEndian<quint16>(&file[at + 2]);
        size_t end = at + 2 + length;
        if (length < 2 || end > file.size())
            break;
        isProgressive = isProgressive || marker == progressiveFrame;
        bool isWanted = true;
        if (marker == startOfScan) {
            if (!isProgressive || length < 8 || ++scans > mostJpegScans)
                break;
            isWanted = file[end - 3] == 0; // The first of its coefficients.
            end = endOfScanData(file, end);
        }
        if (isWanted)
            kept += file.substr(at, end - at);
        at = end;
    }
    return std::nullopt;
}

} // namespace tg::pictures
