// libpng knows no animation, so each frame is handed to it as a PNG of its own.
#include "core/base/error.h"
#include "core/io/pictures/animation.h"
#include "core/io/pictures/png_decoder.h"
#include "core/io/pictures/upright.h"
#include "core/work/job.h"

#include <libdeflate.h>

namespace tg::pictures {
namespace {

std::string bigEndianWord(int64_t number) {
    return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
            static_cast<char>(number)};
}

void appendChunk(std::string& png, std::string_view type, std::string_view data) {
    png.append(bigEndianWord(std::ssize(data))).append(type).append(data);
    png += bigEndianWord(libdeflate_crc32(0, &png[png.size() - data.size() - 4], data.size() + 4));
}

std::string_view checkedData(File& file, const PngChunk& chunk) {
    const Bytes covered = file.part(chunk.offset + 4, chunk.length + 4);
    if (libdeflate_crc32(0, covered.data(), covered.size()) != file.bigEndian(chunk.end() - 4, 4))
        fail(ErrorKind::Damaged, "it is damaged: its chunk at offset {} fails its checksum", chunk.offset);
    return covered.text().substr(4);
}

FramePlace placeOfFrame(File& file, const PngChunk& chunk) {
    const auto number = [&](int64_t at, int bytes) { return file.bigEndian(chunk.data() + at, bytes); };
    if (checkedData(file, chunk).size() != 26 || number(24, 1) > 2)
        fail(ErrorKind::Damaged, "it is damaged: the frame at offset {} is described wrongly", chunk.offset);
    return {.top = number(16, 4),
            .left = number(12, 4),
            .size = {number(8, 4), number(4, 4)},
            .disposal = static_cast<FramePlace::Disposal>(number(24, 1)),
            .isBlended = number(25, 1) != 0};
}

} // namespace

Block decodePngFrames(const Bytes& bytes, const PictureHeader& header, Job& job) {
    File file(bytes);
    Animation animation(header, bytes.size());
    // A picture that precedes the animation is no part of its canvas.
    FramePlace place{.size = header.size, .disposal = FramePlace::Disposal::Clear, .isBlended = false};
    std::string_view palette;
    std::string pixels;
    uint32_t sequence = 0;
    const auto drawPending = [&] {
        if (!place.isInside(header.size))
            fail(ErrorKind::Damaged, "it is damaged: a frame lies outside the picture");
        std::string png(bytes.text().substr(0, PngChunk::firstOffset));
        appendChunk(png, "IHDR",
                    bigEndianWord(place.size.width) + bigEndianWord(place.size.height) +
                        std::string(bytes.text().substr(pngDepthOffset, 5)));
        if (!palette.empty())
            appendChunk(png, "PLTE", palette);
        appendChunk(png, "IDAT", std::exchange(pixels, {}));
        animation.add(inSeenColours(decodePicture(Bytes::from(std::move(png)), job), header), place);
    };
    for (int64_t at = PngChunk::firstOffset; at + PngChunk::framingBytes <= file.size();) {
        job.checkCancelled();
        const PngChunk chunk = PngChunk::at(file, at);
        if (chunk.is("IEND"))
            break;
        if ((chunk.is("fcTL") || chunk.is("fdAT")) && file.bigEndian(chunk.data(), 4) != sequence++)
            fail(ErrorKind::Damaged, "it is damaged: its frames are out of order at offset {}", chunk.offset);
        if (chunk.is("PLTE") && palette.empty()) {
            palette = checkedData(file, chunk).substr(0, 768);
        } else if (chunk.is("IDAT")) {
            pixels += checkedData(file, chunk);
        } else if (chunk.is("fdAT") && chunk.length >= 4) {
            pixels += checkedData(file, chunk).substr(4);
        } else if (chunk.is("fcTL")) {
            if (!pixels.empty())
                drawPending();
            place = placeOfFrame(file, chunk);
        }
        at = chunk.end();
    }
    if (!pixels.empty())
        drawPending();
    return animation.finish();
}

} // namespace tg::pictures
