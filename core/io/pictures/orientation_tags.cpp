#include "core/io/pictures/decoders.h"

namespace tg::pictures {

void OrientationTags::readExif(std::string_view exif) {
    constexpr std::string_view prefix("Exif\0\0", 6);
    while (exif.starts_with(prefix))
        exif.remove_prefix(prefix.size());
    const bool isBigEndian = exif.starts_with("MM");
    const auto number = [&](size_t offset, size_t length) {
        int64_t value = 0;
        for (size_t i = 0; i < length; ++i)
            value = value << 8 | static_cast<uint8_t>(exif[offset + (isBigEndian ? i : length - 1 - i)]);
        return value;
    };
    if (exif.size() < 8 || !(isBigEndian || exif.starts_with("II")) || number(4, 4) + 2 > std::ssize(exif))
        return;
    constexpr int orientationTag = 0x112, shortType = 3, longType = 4, entryBytes = 12;
    int64_t entry = number(4, 4) + 2;
    for (int64_t left = number(entry - 2, 2); left > 0 && entry + entryBytes <= std::ssize(exif); --left) {
        const int64_t type = number(entry + 2, 2);
        if (!m_exif && number(entry, 2) == orientationTag && (type == shortType || type == longType))
            m_exif = number(entry + 8, type == shortType ? 2 : 4);
        entry += entryBytes;
    }
}

void OrientationTags::readXmp(std::string_view xmp) {
    for (const std::string_view lead : {"tiff:Orientation=\"", "tiff:Orientation>"}) {
        if (const size_t at = xmp.find(lead); !m_xmp && at != xmp.npos && at + lead.size() < xmp.size())
            m_xmp = xmp[at + lead.size()] - '0';
    }
}

int OrientationTags::orientation() const {
    const int64_t stated = m_exif.value_or(m_xmp.value_or(1));
    return stated >= 1 && stated <= 8 ? static_cast<int>(stated) : 1;
}

} // namespace tg::pictures
