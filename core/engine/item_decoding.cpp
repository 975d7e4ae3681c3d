#include "core/engine/strided_reader.h"

#include "core/engine/strided_copy.h"

#include <QString>
#include <QtEndian>

#include <algorithm>

namespace tg {
namespace {

std::string fromUtf32(std::string_view item, bool isBigEndian) {
    if (item.empty()) // Of the dtype U0. Its pointer may be null, which Qt would pass to memcpy.
        return {};
    std::u32string codes(item.size() / 4, 0);
    if (isBigEndian)
        qFromBigEndian<quint32>(item.data(), std::ssize(codes), codes.data());
    else
        qFromLittleEndian<quint32>(item.data(), std::ssize(codes), codes.data());
    codes.erase(codes.find_last_not_of(U'\0') + 1);
    // Built by hand, as Qt's decoder would drop a leading U+FEFF and replace what is invalid.
    QString text;
    for (const char32_t code : codes) {
        if (code > QChar::LastValidCodePoint || QChar::isSurrogate(code))
            fail(ErrorKind::Damaged, "a string holds U+{:X}, which is not a character", uint32_t{code});
        text += QStringView(QChar::fromUcs4(code));
    }
    return text.toStdString();
}

Block decodeStrings(const Shape& shape, const Strided& layout, const Bytes& items) {
    std::vector<std::string_view> strings(elementCount(shape));
    std::vector<std::string> converted(layout.encoding == Encoding::PaddedBytes ? 0 : strings.size());
    for (size_t i = 0; i < strings.size(); ++i) {
        const std::string_view item = items.text().substr(i * layout.itemSize, layout.itemSize);
        if (layout.encoding == Encoding::PaddedBytes)
            strings[i] = item.substr(0, item.find_last_not_of('\0') + 1);
        else
            strings[i] = converted[i] = fromUtf32(item, layout.encoding == Encoding::Utf32BigEndian);
    }
    return Block::ofStrings(shape, strings);
}

} // namespace

Block decodeItems(DType dtype, const Shape& shape, const Strided& layout, Bytes items, bool mayOverwrite) {
    if (dtype == DType::String)
        return decodeStrings(shape, layout, items);
    const bool isSwapped = layout.encoding == Encoding::BigEndian && layout.itemSize > 1;
    const bool isAligned = reinterpret_cast<uintptr_t>(items.data()) % layout.itemSize == 0;
    if (!mayOverwrite && (isSwapped || !isAligned || dtype == DType::Bool))
        items = copyOf(items);
    if (isSwapped)
        swapByteOrder(dtype, items.writable());
    if (dtype == DType::Bool) { // To NumPy, any byte but 0 is true.
        for (uint8_t& value : items.writable())
            value = value != 0 ? 1 : 0;
    }
    return {dtype, shape, std::move(items), {}};
}

} // namespace tg
