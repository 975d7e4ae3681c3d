#include "core/formats/picture/picture.h"

#include "core/formats/picture/seen_picture.h"
#include "core/formats/support/lone_array.h"
#include "core/formats/support/python_loader.h"
#include "core/source/listed_source.h"
#include "core/work/job.h"

namespace tg {
namespace {

using PictureDecoding = Block (*)(const Bytes&, Job&);

/// Its last axes are those of a picture. No format lets a part be decoded, so all is one chunk.
Array decodedWhole(Array array, const StoredFile& file, PictureDecoding decode) {
    const auto decodeFile = [bytes = file.bytes, dtype = array.dtype, shape = array.shape, decode](Job& job) {
        const int64_t size = bytes->size(job);
        if (size > limits::chunkBytes)
            fail(ErrorKind::OverLimit, "its file is over the limit of {} for a picture",
                 formatBytes(limits::chunkBytes));
        const Bytes encoded = bytes->fetch(0, size, job);
        bytes->verify(job);
        Block pixels = decode(encoded, job);
        pixels.shape.resize(shape.size());
        if (pixels.dtype != dtype || pixels.shape != shape)
            fail(ErrorKind::Damaged,
                 "it is damaged: it decodes to the shape {}, and not as its header states",
                 formatShape(pixels.shape));
        return pixels;
    };
    const EncodedChunk chunk{2 * array.byteSize().value(), decodeFile};
    Chunked layout{.chunkAt = [chunk](const Index&, Job&) { return chunk; },
                   .remote = file.bytes->hints().remote};
    for (const int64_t length : array.shape)
        layout.grid.push_back(AxisCuts::every(length, length));
    array.layout = std::move(layout);
    array.storage = file.storage;
    array.axes = {{.name = "frame"}, {.name = "y"}, {.name = "x"}, {.name = "channel"}};
    if (array.shape.size() < array.axes.size())
        array.axes.erase(array.axes.begin());
    array.axes.resize(array.shape.size());
    return array;
}

std::string openedByPillow(PythonLoader& loader) {
    const std::string opened = loader.file().open(loader.script, PythonFile::Need::Seeking);
    loader.script.import("numpy as np");
    loader.script.import("PIL.Image");
    return fmt::format("PIL.Image.open({})", opened);
}

bool loadStoredWithPillow(PythonLoader& loader) {
    // Pillow's bools are bytes of 0 and 255.
    const char* cleaned = loader.array.dtype == DType::Bool ? ".astype(np.uint8).astype(bool)" : "";
    return loader.finish(fmt::format("np.asarray({}){}", openedByPillow(loader), cleaned));
}

bool loadSeenWithPillow(PythonLoader& loader) {
    const std::string opened = openedByPillow(loader);
    loader.script.import("PIL.ImageOps");
    const Shape& shape = loader.array.shape;
    const char* mode = shape.size() == 2 ? "L" : shape[2] == 3 ? "RGB" : "RGBA";
    return loader.finish(
        fmt::format(R"(np.asarray(PIL.ImageOps.exif_transpose({}).convert("{}")))", opened, mode));
}

/// Pillow cuts colours to 8 bits, and refuses a picture of over 179 million pixels.
bool pillowAgrees(const PictureHeader& header) {
    return (header.dtype != DType::UInt16 || header.shape.size() == 2) &&
           header.size.height * header.size.width <= 2 * (GiB / 4 / 3);
}

/// What turns the stored values into the picture that is seen.
Attributes colourAttributes(const PictureHeader& header) {
    Attributes attributes;
    if (header.orientation != 1)
        attributes.emplace_back("orientation", header.orientation);
    if (!header.palette.empty()) {
        const int64_t channels = header.seenChannels();
        Block colours = Block::allocate(DType::UInt8, {std::ssize(header.palette), channels});
        for (uint8_t* out = colours.data.writable().data(); const PaletteColour& colour : header.palette)
            out = std::copy_n(colour.begin(), channels, out);
        attributes.emplace_back("palette", std::move(colours));
    }
    if (header.transparent) {
        Block colour = Block::allocate(DType::UInt16, {header.mode == "RGB" ? 3 : 1});
        std::copy_n(header.transparent->begin(), colour.count(), colour.writable<uint16_t>().begin());
        attributes.emplace_back("transparency", std::move(colour));
    }
    return attributes;
}

Array framesOf(const StoredFile& file, const PictureHeader& header) {
    Array frames{.name = "frames", .dtype = header.seenDtype()};
    const Result<Shape> shape = attempt([&] { return header.framesShape(); });
    if (!shape) {
        frames.layout = Unreadable{shape.error()};
        return frames;
    }
    frames.shape = *shape;
    return decodedWhole(std::move(frames), file, decodeFrames);
}

bool isPicture(const Input& input, Job&) {
    return !pictureFormatOf(input.head).empty();
}

SourcePtr openPicture(const Input& input, Job& job) {
    const PictureHeader header = readPictureHeader(*input.file.bytes, job);
    Listing listing{.format = std::string(pictureFormatOf(input.head))};
    Array data{.name = std::string(unnamedArray), .dtype = header.dtype, .shape = header.shape};
    data.header = {{"mode", header.mode}};
    data.attributes = colourAttributes(header);
    if (pillowAgrees(header))
        data.origin.recipe = loadStoredWithPillow;
    listing.arrays.push_back(decodedWhole(std::move(data), input.file, decodePicture));
    if (header.frames > 1)
        listing.arrays.push_back(framesOf(input.file, header));
    if (!header.isSeenAsStored()) {
        Array& seen = listing.derived.emplace_back(seenPicture(input.file, header));
        if (seen.dtype == DType::UInt8 && !header.transparent && pillowAgrees(header))
            seen.origin.recipe = loadSeenWithPillow;
    }
    return listedSource(std::move(listing));
}

} // namespace

Array seenPicture(const StoredFile& file, const PictureHeader& header) {
    const auto [height, width] = header.uprightSize();
    Array seen{
        .name = "picture", .dtype = header.seenDtype(), .shape = {height, width, header.seenChannels()}};
    seen.shape.resize(header.seenChannels() == 1 ? 2 : 3);
    return decodedWhole(std::move(seen), file,
                        [](const Bytes& bytes, Job& job) { return decodeUpright(bytes, job); });
}

const Format pictureFormat{isPicture, openPicture};

} // namespace tg
