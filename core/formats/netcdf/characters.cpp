#include "core/array/block_builder.h"
#include "core/engine/computed_layout.h"
#include "core/engine/region.h"
#include "core/engine/slicer.h"
#include "core/formats/netcdf/decoding.h"

#include <QStringDecoder>

namespace tg::cf {

Array joinedCharacters(const Array& characters) {
    Array strings = characters;
    const int64_t width = strings.shape.back();
    if (constexpr int64_t widest = 16 * MiB; width > widest)
        fail(ErrorKind::OverLimit, "a string of {} bytes is over the limit of {}", width,
             formatBytes(widest));
    strings.shape.pop_back();
    strings.axes.pop_back();
    if (auto* strided = std::get_if<Strided>(&strings.layout);
        strided && strided->strides.back() == 1 && width > 0) {
        strided->strides.pop_back();
        strided->itemSize = width;
        return strings;
    }
    const auto input = std::make_shared<const Array>(characters);
    const auto compute = [input, width](const Box& box, Job& job) {
        Box whole = box;
        whole.push_back(Range::all(width));
        const Block single = readBox(*input, whole, job);
        BlockBuilder joined(DType::String);
        for (int64_t string = 0, count = elementCount(shapeOf(box)); string < count; ++string) {
            std::string text(width, '\0');
            for (int64_t i = 0; i < width; ++i)
                single.stringAt(string * width + i).copy(&text[i], 1);
            joined.addString(text.erase(text.find_last_not_of('\0') + 1));
        }
        Block block = joined.finish();
        block.shape = shapeOf(box);
        return block;
    };
    constexpr int64_t bytesPerCharacter = 64;
    Chunked layout = computedLayout(rowMajorGrid(strings.shape, divideUp(64 * KiB, width + 1)),
                                    {{{input, wholeBox(input->shape)}}, bytesPerCharacter * width, compute});
    layout.remote = isRemote(characters);
    strings.layout = std::move(layout);
    return strings;
}

Array asUtf8(Array strings, const std::string& encoding) {
    const auto known = QStringConverter::encodingForName(encoding.c_str());
    if (encoding.empty() || encoding == "ascii" || known == QStringConverter::Utf8)
        return strings;
    if (!known) {
        strings.notes.push_back(
            fmt::format("its encoding {} is unknown, so its strings are as stored", inQuotes(encoding)));
        return strings;
    }
    return converted(
        std::make_shared<const Array>(std::move(strings)), DType::String,
        [from = *known](const Block& stored) {
            BlockBuilder recoded(DType::String);
            for (int64_t i = 0; i < stored.count(); ++i)
                recoded.addString(
                    QString(QStringDecoder(from)(QByteArrayView(stored.stringAt(i)))).toStdString());
            Block block = recoded.finish();
            block.shape = stored.shape;
            return block;
        });
}

} // namespace tg::cf
