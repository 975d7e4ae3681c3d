#include "core/base/error.h"
#include "core/io/pictures/animation.h"
#include "core/io/pictures/decoders.h"
#include "core/io/pictures/upright.h"
#include "core/os/shared_library.h"
#include "core/work/job.h"

#include <gif_lib.h>

namespace tg::pictures {
namespace {

constinit os::SharedLibrary libgif(TENSORGLASS_LIBGIF, "reading a GIF");
TENSORGLASS_LAZY_FUNCTION(libgif, DGifCloseFile);
TENSORGLASS_LAZY_FUNCTION(libgif, DGifGetImageHeader);
TENSORGLASS_LAZY_FUNCTION(libgif, DGifGetLine);
TENSORGLASS_LAZY_FUNCTION(libgif, DGifOpen);
TENSORGLASS_LAZY_FUNCTION(libgif, GifErrorString);

struct GifPalette {
    int64_t offset = 0;
    int64_t colours = 0;

    /// That which follows a byte of flags.
    static GifPalette of(uint32_t flags, int64_t offset) {
        return {offset, flags & 0x80 ? 2 << (flags & 7) : 0};
    }
    int64_t end() const { return offset + 3 * colours; }
};

struct GifFrame {
    int64_t offset = 0; ///< Of its descriptor.
    FramePlace place;
    GifPalette palette;
    std::optional<uint8_t> transparent;
};

/// Finds the frames without decoding them.
class GifWalker {
public:
    explicit GifWalker(File& file)
        : m_file(file), m_global(GifPalette::of(file.littleEndian(10, 1), 13)), m_at(m_global.end()) {}

    /// A frame that is cut short is still given, so that decoding it fails.
    std::optional<GifFrame> next() {
        GifFrame frame;
        while (m_at < m_file.size()) {
            const uint32_t kind = m_file.littleEndian(m_at++, 1);
            if (kind == ';')
                break;
            if (kind == ',')
                return described(frame);
            if (kind != '!')
                continue;
            if (m_file.holds(m_at, "\xf9\x04") && m_at + 6 <= m_file.size())
                readControl(frame);
            skipBlocksFrom(m_at + 1);
        }
        return std::nullopt;
    }

    /// Whether the file has ended inside a frame or an extension.
    bool isCut() const { return m_at > m_file.size(); }

private:
    void readControl(GifFrame& frame) {
        const uint32_t flags = m_file.littleEndian(m_at + 2, 1), disposal = flags >> 2 & 7;
        if (flags & 1)
            frame.transparent = m_file.littleEndian(m_at + 5, 1);
        frame.place.disposal = disposal < 2    ? FramePlace::Disposal::Keep
                               : disposal == 2 ? FramePlace::Disposal::Clear
                                               : FramePlace::Disposal::Restore;
    }

    GifFrame described(GifFrame frame) {
        frame.offset = m_at;
        if (m_at + 9 > m_file.size()) {
            m_at = m_file.size() + 1;
            return frame;
        }
        frame.place.left = m_file.littleEndian(m_at, 2);
        frame.place.top = m_file.littleEndian(m_at + 2, 2);
        frame.place.size = {m_file.littleEndian(m_at + 6, 2), m_file.littleEndian(m_at + 4, 2)};
        const GifPalette own = GifPalette::of(m_file.littleEndian(m_at + 8, 1), m_at + 9);
        frame.palette = own.colours > 0 ? own : m_global;
        skipBlocksFrom(own.end() + 1);
        return frame;
    }

    void skipBlocksFrom(int64_t at) {
        while (at < m_file.size() && m_file.littleEndian(at, 1) != 0)
            at += 1 + m_file.littleEndian(at, 1);
        m_at = at + 1;
    }

    File& m_file;
    GifPalette m_global;
    int64_t m_at;
};

/// As in Pillow, a palette whose every grey equals its index makes the picture grey.
PictureHeader headerOfGifFrame(File& file, const GifFrame& frame, PictureSize size) {
    PictureHeader header = headerOf(size, "P", 1);
    const Bytes colours = file.part(frame.palette.offset, 3 * frame.palette.colours);
    bool isGrey = true;
    for (int64_t i = 0; i < frame.palette.colours; ++i) {
        const uint8_t* rgb = colours.data() + 3 * i;
        header.palette.push_back({rgb[0], rgb[1], rgb[2], 255});
        isGrey &= rgb[0] == i && rgb[1] == i && rgb[2] == i;
    }
    if (isGrey) {
        header.mode = "L";
        header.palette.clear();
    }
    if (const std::optional<uint8_t> index = frame.transparent; index && isGrey) {
        header.transparent = {*index, *index, *index};
    } else if (index) {
        header.palette.resize(std::max<size_t>(header.palette.size(), *index + 1), {0, 0, 0, 255});
        header.palette[*index][3] = 0;
    }
    return header;
}

PictureHeader readGifHeader(File& file) {
    GifWalker walker(file);
    const std::optional<GifFrame> first = walker.next();
    if (!first || first->offset + 9 > file.size())
        failCutShort();
    const FramePlace& place = first->place;
    PictureHeader header =
        headerOfGifFrame(file, *first,
                         {std::max<int64_t>(file.littleEndian(8, 2), place.top + place.size.height),
                          std::max<int64_t>(file.littleEndian(6, 2), place.left + place.size.width)});
    while (walker.next())
        ++header.frames;
    return header;
}

class GifDecompressor {
public:
    explicit GifDecompressor(const Bytes& file) : m_file(file.text()), m_unread(m_file) {
        const auto read = [](GifFileType* gif, GifByteType* out, int count) {
            auto& unread = *static_cast<std::string_view*>(gif->UserData);
            const size_t given = unread.copy(reinterpret_cast<char*>(out), count);
            unread.remove_prefix(given);
            return static_cast<int>(given);
        };
        int error = 0;
        m_gif = DGifOpen(&m_unread, read, &error);
        if (!m_gif)
            raise(error);
    }
    ~GifDecompressor() { DGifCloseFile(m_gif, nullptr); }
    GifDecompressor(const GifDecompressor&) = delete;
    GifDecompressor& operator=(const GifDecompressor&) = delete;

    /// Writes the frame's indices in rows that are `stride` apart.
    void read(const GifFrame& frame, uint8_t* out, int64_t stride, Job& job) {
        m_unread = m_file.substr(frame.offset);
        if (DGifGetImageHeader(m_gif) != GIF_OK)
            raise(m_gif->Error);
        const auto readRows = [&](int64_t first, int64_t step) {
            for (int64_t y = first; y < frame.place.size.height && frame.place.size.width > 0; y += step) {
                job.checkCancelled();
                if (DGifGetLine(m_gif, out + y * stride, static_cast<int>(frame.place.size.width)) != GIF_OK)
                    raise(m_gif->Error);
            }
        };
        if (!m_gif->Image.Interlace)
            return readRows(0, 1);
        for (const auto& [first, step] : {std::pair(0, 8), {4, 8}, {2, 4}, {1, 2}})
            readRows(first, step);
    }

private:
    [[noreturn]] void raise(int error) const {
        if (m_unread.empty())
            failCutShort();
        const char* reason = GifErrorString(error);
        fail(ErrorKind::Damaged, "it is damaged: its GIF data is invalid ({})",
             reason ? reason : "no reason given");
    }

    std::string_view m_file;
    std::string_view m_unread;
    GifFileType* m_gif = nullptr;
};

Block decodeGif(const Bytes& bytes, const PictureHeader& header, Job& job) {
    requireInProportion(elementCount(header.shape) * header.seenChannels(), bytes.size());
    File file(bytes);
    const GifFrame frame = GifWalker(file).next().value();
    Block pixels = Block::allocate(DType::UInt8, header.shape);
    if (frame.place.size != header.size)
        std::ranges::fill(pixels.data.writable(), frame.transparent.value_or(0));
    const int64_t start = std::min(pixels.count(), frame.place.top * header.size.width + frame.place.left);
    GifDecompressor(bytes).read(frame, pixels.data.writable().data() + start, header.size.width, job);
    return pixels;
}

Block decodeGifFrames(const Bytes& bytes, const PictureHeader& header, Job& job) {
    File file(bytes);
    Animation animation(header, bytes.size());
    GifDecompressor decompressor(bytes);
    GifWalker walker(file);
    const auto backgroundIndex = static_cast<uint8_t>(file.littleEndian(11, 1));
    for (int64_t number = 0; std::optional<GifFrame> frame = walker.next(); ++number) {
        if (walker.isCut() && frame->place.size == PictureSize{})
            failCutShort();
        FramePlace& place = frame->place;
        if (!place.isInside(header.size))
            fail(ErrorKind::Damaged, "it is damaged: its frame {} lies outside the picture", number);
        const PictureHeader own = headerOfGifFrame(file, *frame, place.size);
        if (!frame->transparent && own.palette.empty())
            place.background = {backgroundIndex, backgroundIndex, backgroundIndex, 255};
        else if (!frame->transparent)
            place.background = own.palette[backgroundIndex < own.palette.size() ? backgroundIndex : 0];
        Block indices = Block::allocate(DType::UInt8, own.shape);
        decompressor.read(*frame, indices.data.writable().data(), place.size.width, job);
        place.isBlended = number > 0;
        animation.add(inSeenColours(indices, own), place);
    }
    if (walker.isCut())
        failCutShort();
    return animation.finish();
}

} // namespace

const Decoder gifDecoder{"gif", readGifHeader, decodeGif, decodeGifFrames};

} // namespace tg::pictures
