#include "core/formats/matlab/characters.h"

#include "core/array/block_builder.h"
#include "core/engine/computed_layout.h"
#include "core/engine/region.h"
#include "core/engine/slicer.h"
#include "core/formats/matlab/classes.h"

#include <QString>

#include <numeric>

namespace tg::matlab {

std::string textOfUnits(std::span<const uint32_t> units, CharUnit unit) {
    while (!units.empty() && units.back() == 0)
        units = units.first(units.size() - 1);
    if (unit == CharUnit::Utf8Byte || std::ranges::all_of(units, [](uint32_t code) { return code < 0x80; })) {
        const std::string bytes(units.begin(), units.end());
        return isUtf8(bytes) ? bytes : QString::fromStdString(bytes).toStdString();
    }
    QString text;
    for (size_t i = 0; i < units.size(); ++i) {
        char32_t code = units[i];
        if (QChar::isHighSurrogate(code) && i + 1 < units.size() && QChar::isLowSurrogate(units[i + 1]))
            code = QChar::surrogateToUcs4(static_cast<char16_t>(code), static_cast<char16_t>(units[++i]));
        const bool isCharacter = code <= QChar::LastValidCodePoint && !QChar::isSurrogate(code);
        text += QStringView(QChar::fromUcs4(isCharacter ? code : U'\ufffd'));
    }
    return text.toStdString();
}

Array charRows(Array units, CharUnit unit) {
    const int64_t width = units.shape[1];
    if (constexpr int64_t widest = 64 * MiB; width > widest)
        fail(ErrorKind::OverLimit, "a row of {} characters is over the limit of {}", formatCount(width),
             formatCount(widest));
    Array strings = units;
    strings.dtype = DType::String;
    strings.shape.erase(strings.shape.begin() + 1);
    const auto input = std::make_shared<const Array>(std::move(units));
    const auto compute = [input, width, unit](const Box& box, Job& job) {
        Box whole = box;
        whole.insert(whole.begin() + 1, Range::all(width));
        const Block block = castNumbers(readUnverified(*input, whole, job), DType::UInt32);
        verifyAfterReading(*input, whole, job,
                           shapeOf(whole) == input->shape ? Checksums::Verify : Checksums::OnlyIfQuick);
        const std::span<const uint32_t> all = block.values<uint32_t>();
        const int64_t count = elementCount(shapeOf(box));
        const int64_t pages = count / box[0].count;
        BlockBuilder rows(DType::String);
        std::vector<uint32_t> row(width);
        for (int64_t string = 0; string < count; ++string) {
            for (int64_t i = 0; i < width; ++i)
                row[i] = all[(string / pages * width + i) * pages + string % pages];
            rows.addString(textOfUnits(row, unit));
        }
        Block result = rows.finish();
        result.shape = shapeOf(box);
        return result;
    };
    // A row's characters lie far apart, so each chunk passes over much of the storage, and should be large.
    Chunked layout = computedLayout(rowMajorGrid(strings.shape, divideUp(2 * MiB, width + 8)),
                                    {{{input, wholeBox(input->shape)}}, 16 * (width + 1), compute});
    layout.remote = isRemote(*input);
    strings.layout = std::move(layout);
    return strings;
}

bool isOneString(const Shape& shape) {
    return shape.size() == 2 && (shape[0] == 1 || (shape[0] == 0 && shape[1] == 0));
}

Block cellOfStrings(const Shape& shape, const std::vector<std::string>& strings) {
    const Shape strides = rowMajorStrides(shape);
    std::vector<std::string_view> ordered(strings.size());
    for (int64_t position = 0; position < std::ssize(strings); ++position) {
        const Index index = indexOfElement(position, shape);
        ordered[std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0})] =
            strings[position];
    }
    return Block::ofStrings(shape, ordered);
}

} // namespace tg::matlab
