#include "core/base/error.h"
#include "core/io/pictures/decoders.h"
#include "core/io/pictures/jpeg_block_means.h"
#include "core/io/pictures/jpeg_dc_scans.h"
#include "core/os/shared_library.h"
#include "core/work/job.h"

#include <cstdio>

#include <jpeglib.h>
// It needs the header above.
#include <jerror.h>

namespace tg::pictures {
namespace {

constinit os::SharedLibrary libjpeg(TENSORGLASS_LIBJPEG, "reading a JPEG");
TENSORGLASS_LAZY_FUNCTION(libjpeg, jpeg_CreateDecompress);
TENSORGLASS_LAZY_FUNCTION(libjpeg, jpeg_destroy_decompress);
TENSORGLASS_LAZY_FUNCTION(libjpeg, jpeg_mem_src);
TENSORGLASS_LAZY_FUNCTION(libjpeg, jpeg_read_header);
TENSORGLASS_LAZY_FUNCTION(libjpeg, jpeg_read_scanlines);
TENSORGLASS_LAZY_FUNCTION(libjpeg, jpeg_start_decompress);
TENSORGLASS_LAZY_FUNCTION(libjpeg, jpeg_std_error);

PictureHeader headerOfFrame(File& file, int64_t at, uint32_t marker) {
    const uint32_t bits = file.bigEndian(at, 1), components = file.bigEndian(at + 5, 1);
    if (marker != 0xc0 && marker != 0xc1 && marker != 0xc2 && marker != 0xc9 && marker != 0xca)
        fail(ErrorKind::Unsupported, "it is a lossless or hierarchical JPEG, which is not supported");
    if (bits != 8 || (components != 1 && components != 3 && components != 4))
        fail(ErrorKind::Unsupported, "it is a JPEG with {} components of {} bits, which is not supported",
             components, bits);
    const char* mode = components == 1 ? "L" : components == 3 ? "RGB" : "CMYK";
    return headerOf({file.bigEndian(at + 1, 2), file.bigEndian(at + 3, 2)}, mode, components);
}

PictureHeader readJpegHeader(File& file) {
    std::optional<PictureHeader> header;
    OrientationTags tags;
    for (int64_t at = 2;;) {
        // Decoders pass over anything between segments.
        const uint32_t marker = file.bigEndian(at, 2) ^ 0xff00;
        if (marker < 0xc0 || marker >= 0xff || (marker >= 0xd0 && marker <= 0xd8)) {
            ++at;
            continue;
        }
        if (marker == 0xda || marker == 0xd9)
            break;
        const int64_t body = at + 4, length = std::max<int64_t>(2, file.bigEndian(at + 2, 2)) - 2;
        if (marker < 0xd0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc && !header)
            header = headerOfFrame(file, body, marker);
        else if (marker == 0xe1 && file.holds(body, "Exif"))
            tags.readExif(file.part(body, length).text());
        else if (marker == 0xe1 && file.holds(body, "http://ns.adobe.com/xap/1.0/"))
            tags.readXmp(file.part(body, length).text());
        at = body + length;
    }
    if (!header)
        fail(ErrorKind::Damaged, "it is damaged: the JPEG does not state its size");
    header->orientation = tags.orientation();
    return std::move(*header);
}

/// libjpeg expects its handlers to jump out of it, so an exception may do the same.
class JpegSession {
public:
    explicit JpegSession(Job& job) {
        m_state.err = jpeg_std_error(&m_errors);
        m_errors.error_exit = raise;
        m_errors.emit_message = onMessage;
        jpeg_CreateDecompress(&m_state, JPEG_LIB_VERSION, sizeof m_state);
        m_state.client_data = &job;
        m_state.progress = &m_progress;
        m_progress.progress_monitor = onProgress;
    }
    ~JpegSession() { jpeg_destroy_decompress(&m_state); }
    JpegSession(const JpegSession&) = delete;
    JpegSession& operator=(const JpegSession&) = delete;

    jpeg_decompress_struct& state() { return m_state; }

private:
    static void raise(j_common_ptr state) {
        if (state->err->msg_code == JERR_OUT_OF_MEMORY)
            throw std::bad_alloc();
        if (state->err->msg_code == JWRN_JPEG_EOF)
            failCutShort();
        std::array<char, JMSG_LENGTH_MAX> reason{};
        state->err->format_message(state, reason.data());
        fail(ErrorKind::Damaged, "it is damaged: its JPEG data is invalid ({})", printable(reason.data()));
    }

    /// After any other warning, libjpeg would make pixels up.
    static void onMessage(j_common_ptr state, int level) {
        const int code = state->err->msg_code;
        if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
            code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
            raise(state);
    }

    static void onProgress(j_common_ptr state) {
        static_cast<Job*>(state->client_data)->checkCancelled();
        if (reinterpret_cast<j_decompress_ptr>(state)->input_scan_number > mostJpegScans)
            fail(ErrorKind::OverLimit, "it is over the limit of {} scans for a JPEG", mostJpegScans);
    }

    jpeg_decompress_struct m_state{};
    jpeg_error_mgr m_errors{};
    jpeg_progress_mgr m_progress{};
};

void requireRoomForBlocks(const jpeg_decompress_struct& state, int64_t fileBytes) {
    int64_t blocks = 0;
    for (const jpeg_component_info& component : std::span(state.comp_info, state.num_components))
        blocks += int64_t{component.width_in_blocks} * component.height_in_blocks;
    if (state.arith_code)
        requireInProportion(blocks * int64_t{sizeof(JBLOCK)}, fileBytes);
    else if (blocks > 8 * fileBytes) // Huffman's codes take at least a bit.
        fail(ErrorKind::Truncated, "it is truncated: its {} cannot hold the stated {} by {} pixels",
             formatBytes(fileBytes), state.image_width, state.image_height);
}

Block decodeJpeg(const Bytes& file, const PictureHeader& header, Job& job) {
    return decodeSmallerJpeg(file, header, 1, job);
}

} // namespace

Block decodeSmallerJpeg(const Bytes& file, const PictureHeader& header, int divisor, Job& job) {
    // The means of blocks halve the resolution of subsampled colours once more, which would show in a small
    // picture.
    const bool takesMeans = divisor == 8 && header.size.height * header.size.width >= MiB;
    const std::optional<Bytes> dcScans = takesMeans ? jpegWithOnlyDcScans(file.text()) : std::nullopt;
    const Bytes& decoded = dcScans ? *dcScans : file;
    JpegSession session(job);
    jpeg_decompress_struct& state = session.state();
    jpeg_mem_src(&state, decoded.data(), decoded.size());
    jpeg_read_header(&state, TRUE);
    const int64_t channels = header.shape.size() == 2 ? 1 : header.shape[2];
    if (header.size != PictureSize{state.image_height, state.image_width} || state.num_components != channels)
        fail(ErrorKind::Damaged, "it is damaged: the JPEG states two sizes");
    requireRoomForBlocks(state, file.size());
    if (takesMeans) {
        if (std::optional<Block> means = jpegBlockMeans(state, job))
            return std::move(*means);
    }
    if (dcScans) // libjpeg would blur the means to make up for the scans that it misses.
        state.do_block_smoothing = FALSE;
    state.scale_num = 1;
    state.scale_denom = divisor;
    jpeg_start_decompress(&state);

    Shape shape = header.shape;
    shape[0] = state.output_height;
    shape[1] = state.output_width;
    Block pixels = Block::allocate(DType::UInt8, shape);
    std::vector<JSAMPROW> rows(shape[0]);
    for (int64_t y = 0; y < shape[0]; ++y)
        rows[y] = pixels.data.writable().data() + y * shape[1] * channels;
    while (state.output_scanline < state.output_height)
        jpeg_read_scanlines(&state, &rows[state.output_scanline],
                            state.output_height - state.output_scanline);
    // Photoshop stores inks inverted, and all other programs follow it.
    if (channels == 4) {
        for (uint8_t& ink : pixels.data.writable())
            ink = ~ink;
    }
    return pixels;
}

const Decoder jpegDecoder{"jpeg", readJpegHeader, decodeJpeg};

} // namespace tg::pictures
