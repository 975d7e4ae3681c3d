#include "ui/widgets/samples/enlarged_sample.h"

#include "core/samples/samples.h"
#include "ui/support/text.h"
#include "ui/widgets/qimage.h"

namespace tg::ui {
namespace {

QString factsOf(const Bytes& file, const PictureHeader& header) {
    const PictureSize size = header.uprightSize();
    QStringList parts{QObject::tr("%1 × %2").arg(size.width).arg(size.height), shownText(header.mode),
                      shownText(pictureFormatOf(file.text())).toUpper(), shownText(formatBytes(file.size()))};
    if (header.orientation != 1)
        parts << QObject::tr("turned upright");
    if (header.frames > 1)
        parts << QObject::tr("first of %1 frames").arg(header.frames);
    return parts.join(u" · ");
}

void decodeInto(PixelCanvas::Content& content, const Bytes& file, const PictureHeader& header, bool isMask,
                const QSize& room, bool needsValues, Job& job) {
    constexpr int64_t quickPixels = 500'000;
    const auto [height, width] = header.uprightSize();
    content.picture = toQImage(paintSampleFile(file, header, isMask, {room.height(), room.width()}, job));
    content.layout = {height, width};
    if (!needsValues && height * width > quickPixels)
        return;
    if (isMask) {
        content.mask = std::make_shared<const MaskFile>(file, job);
        content.layout.channels = 1 + std::ranges::count(content.mask->textAt(0, 0), ',');
        content.isMask = true;
        return;
    }
    content.values = decodeUpright(file, job);
    const int64_t channels = content.values.shape[2];
    content.layout = {height, width, channels, width * channels, channels, 1};
}

void addMask(PixelCanvas::Content& content, const SampleFile& file, const PictureHeader& picture, Job& job) {
    if (file.isMissing)
        return;
    if (!file.bytes)
        throw file.bytes.error();
    MaskFile mask(*file.bytes, job);
    mask.turnLike(picture);
    if (mask.size() != picture.uprightSize())
        fail(ErrorKind::Usage, "it has another size, {} × {}", mask.size().width, mask.size().height);
    content.overlay = toQImage(mask.paint({content.picture.height(), content.picture.width()}, 0));
    content.mask = std::make_shared<const MaskFile>(std::move(mask));
}

} // namespace

EnlargedSample DetailSample::read(const QSize& room, bool needsValues, Job& job) const {
    if (!images->pictures()) {
        const Block raw = readSamples(*images, SampleList{index}, job);
        return {{toQImage(paintSample(raw, 0, layout, scale, room)), layout, raw}};
    }
    const SampleFile file = readSampleFiles(*images, std::array{index}, job).at(0);
    EnlargedSample result{.path = shownText(file.path)};
    if (file.isMissing) {
        result.facts = QObject::tr("The picture is missing.");
        return result;
    }
    const auto decode = [&] {
        const PictureHeader header = readPictureHeader(*file.bytes);
        result.facts = factsOf(*file.bytes, header);
        decodeInto(result.content, *file.bytes, header, images->pictures()->areMasks, room, needsValues, job);
        if (masks && masks->pictures() && index < masks->shape[0])
            within("the mask is not shown", [&] {
                addMask(result.content, readSampleFiles(*masks, std::array{index}, job).at(0), header, job);
            });
    };
    if (const Result<Done> outcome = file.bytes ? attempt(decode) : file.bytes.error(); !outcome)
        result.problem = outcome.error();
    return result;
}

} // namespace tg::ui
