#include "core/io/pictures/jpeg_block_means.h"

#include "core/work/job.h"

#include <QtEndian>

#include <cstdio>

#include <jpeglib.h>

#include <algorithm>
#include <cstring>

namespace tg::pictures {
namespace {

constexpr int lookupBits = 12;

/// A Huffman table of JPEG's, for bits that are aligned at the top of a word.
class HuffmanCodes {
public:
    /// Its length is 0 if there is none.
    struct Code {
        uint8_t length = 0;
        uint8_t symbol = 0;
    };

    explicit HuffmanCodes(const JHUFF_TBL& table) : m_table(table) {
        for (uint64_t bits = 0; bits < m_short.size(); ++bits)
            m_short[bits] = search(bits << (64 - lookupBits), lookupBits);
    }

    Code at(uint64_t bits) const {
        const Code code = m_short[bits >> (64 - lookupBits)];
        return code.length != 0 ? code : search(bits, 16);
    }

private:
    Code search(uint64_t bits, int longest) const {
        for (uint64_t length = 1, first = 0, index = 0; std::cmp_less_equal(length, longest); ++length) {
            const uint64_t place = (bits >> (64 - length)) - first, count = m_table.bits[length];
            if (place < count && index + place < std::size(m_table.huffval))
                return {static_cast<uint8_t>(length), m_table.huffval[index + place]};
            index += count;
            first = (first + count) << 1;
        }
        return {};
    }

    const JHUFF_TBL& m_table;
    std::array<Code, 1 << lookupBits> m_short;
};

/// The way over the coefficients of one or more codes.
struct Skip {
    uint8_t bits = 0;
    /// Over 64 if the last code ends the block.
    uint8_t coefficients = 0;
    /// The coefficients before its last code. It holds only if the block has more left than these.
    uint16_t beforeLast = DCTSIZE2;

    static Skip over(HuffmanCodes::Code code) {
        const int zeros = code.symbol >> 4, size = code.symbol & 15;
        return {static_cast<uint8_t>(code.length + size),
                static_cast<uint8_t>(size == 0 && zeros != 15 ? 2 * DCTSIZE2 : zeros + 1), 0};
    }
};

struct SkipTable {
    explicit SkipTable(const JHUFF_TBL& table) : codes(table) {
        for (uint64_t bits = 0; bits < skips.size(); ++bits) {
            for (Skip& all = skips[bits]; all.bits < lookupBits && all.coefficients < DCTSIZE2;) {
                const HuffmanCodes::Code code = codes.at(bits << (64 - lookupBits) << all.bits);
                if (code.length == 0 || all.bits + code.length > lookupBits)
                    break;
                const Skip next = Skip::over(code);
                all = {static_cast<uint8_t>(all.bits + next.bits),
                       static_cast<uint8_t>(all.coefficients + next.coefficients), all.coefficients};
            }
        }
    }

    HuffmanCodes codes;
    std::array<Skip, 1 << lookupBits> skips;
};

/// Reads without checks, from bytes that are followed by `padding` more.
struct ScanBits {
    /// More than one block can take.
    static constexpr size_t padding = 512;

    const uint8_t* next = nullptr;
    uint64_t bits = 0;
    int count = 0;

    void refill() {
        bits |= qFromBigEndian<quint64>(next) >> count;
        next += (63 - count) >> 3;
        count |= 56;
    }
    void drop(int length) {
        bits <<= length;
        count -= length;
    }
    bool hasPassed(const uint8_t* end) const { return (next - end) * 8 > count; }
};

struct ScanComponent {
    std::shared_ptr<const HuffmanCodes> means;
    std::shared_ptr<const SkipTable> details;
    int64_t quantum = 0;
    /// Blocks in a unit of the scan.
    int across = 1;
    int down = 1;
    int64_t stride = 0;
    std::vector<uint8_t> plane;
    int64_t prediction = 0;

    /// False for a code that is not in its table.
    bool readBlock(ScanBits& scan, uint8_t& mean) {
        ScanBits in = scan; // A copy stays in registers.
        in.refill();
        const HuffmanCodes::Code code = means->at(in.bits);
        if (code.length == 0 || code.symbol > 11)
            return false;
        in.drop(code.length);
        const auto value = static_cast<int64_t>(in.bits >> 1 >> (63 - code.symbol));
        prediction += value - (in.bits >> 63 ? 0 : (1 << code.symbol) - 1);
        in.drop(code.symbol);
        const SkipTable& table = *details;
        for (int position = 1; position < DCTSIZE2;) {
            Skip skip = table.skips[in.bits >> (64 - lookupBits)];
            in.refill();
            if (position + skip.beforeLast >= DCTSIZE2) [[unlikely]] {
                const HuffmanCodes::Code single = table.codes.at(in.bits);
                if (single.length == 0)
                    return false;
                skip = Skip::over(single);
            }
            in.drop(skip.bits);
            position += skip.coefficients;
        }
        scan = in;
        mean = static_cast<uint8_t>(std::clamp<int64_t>(128 + ((prediction * quantum + 4) >> 3), 0, 255));
        return true;
    }
};

/// The scan's data between one marker and the next, without the zero that follows each byte of 255.
class ScanIntervals {
public:
    explicit ScanIntervals(std::string_view scan)
        : m_unread(scan),
          m_plain(std::make_unique_for_overwrite<uint8_t[]>(scan.size() + ScanBits::padding)) {}

    /// Nothing if the file ends first, or the last interval did not end with its restart marker.
    std::optional<std::span<const uint8_t>> next() {
        if (m_count > 0 && m_marker != JPEG_RST0 + (m_count - 1) % 8)
            return std::nullopt;
        ++m_count;
        uint8_t* out = m_plain.get();
        for (m_marker = 0; m_marker == 0;) {
            const size_t escape = m_unread.find('\xff'), code = m_unread.find_first_not_of('\xff', escape);
            if (code == m_unread.npos)
                return std::nullopt;
            m_marker = static_cast<uint8_t>(m_unread[code]);
            out += m_unread.copy(reinterpret_cast<char*>(out), escape + (m_marker == 0 ? 1 : 0));
            m_unread.remove_prefix(code + 1);
        }
        std::memset(out, 0, ScanBits::padding);
        return std::span(m_plain.get(), out);
    }

private:
    std::string_view m_unread;
    std::unique_ptr<uint8_t[]> m_plain;
    int64_t m_count = 0;
    int m_marker = 0;
};

/// Empty if a table is lacking.
std::vector<ScanComponent> componentsOfScan(const jpeg_decompress_struct& state) {
    std::array<std::shared_ptr<const HuffmanCodes>, NUM_HUFF_TBLS> means;
    std::array<std::shared_ptr<const SkipTable>, NUM_HUFF_TBLS> details;
    std::vector<ScanComponent> components;
    for (int i = 0; i < state.num_components; ++i) {
        const jpeg_component_info& info = state.comp_info[i];
        const int dc = info.dc_tbl_no, ac = info.ac_tbl_no, quanta = info.quant_tbl_no;
        if (state.cur_comp_info[i] != &info || dc >= NUM_HUFF_TBLS || ac >= NUM_HUFF_TBLS ||
            quanta >= NUM_QUANT_TBLS || !state.dc_huff_tbl_ptrs[dc] || !state.ac_huff_tbl_ptrs[ac] ||
            !state.quant_tbl_ptrs[quanta])
            return {};
        means[dc] = means[dc] ? means[dc] : std::make_shared<HuffmanCodes>(*state.dc_huff_tbl_ptrs[dc]);
        details[ac] = details[ac] ? details[ac] : std::make_shared<SkipTable>(*state.ac_huff_tbl_ptrs[ac]);
        const bool isAlone = state.num_components == 1;
        components.push_back({means[dc], details[ac], state.quant_tbl_ptrs[quanta]->quantval[0],
                              isAlone ? 1 : info.h_samp_factor, isAlone ? 1 : info.v_samp_factor});
    }
    return components;
}

bool readScan(const jpeg_decompress_struct& state, std::span<ScanComponent> components, int64_t rows,
              int64_t columns, Job& job) {
    ScanIntervals intervals(
        {reinterpret_cast<const char*>(state.src->next_input_byte), state.src->bytes_in_buffer});
    ScanBits scan;
    const uint8_t* end = nullptr;
    int64_t unitsLeft = 0;
    for (int64_t row = 0; row < rows; ++row) {
        job.checkCancelled();
        for (int64_t column = 0; column < columns; ++column, --unitsLeft) {
            if (unitsLeft == 0) {
                const auto interval = intervals.next();
                if (!interval)
                    return false;
                scan = {interval->data()};
                end = interval->data() + interval->size();
                unitsLeft = state.restart_interval != 0 ? state.restart_interval : rows * columns;
                for (ScanComponent& component : components)
                    component.prediction = 0;
            }
            for (ScanComponent& each : components) {
                uint8_t* corner = &each.plane[row * each.down * each.stride + column * each.across];
                for (int y = 0; y < each.down; ++y) {
                    for (int x = 0; x < each.across; ++x) {
                        if (!each.readBlock(scan, corner[y * each.stride + x]) || scan.hasPassed(end))
                            return false;
                    }
                }
            }
        }
    }
    return true;
}

/// The first component has a sample for each pixel, and the others one for every pixel or every second.
void convertBlockMeans(std::span<const ScanComponent> components, Block& pixels) {
    const int64_t width = pixels.shape[1];
    const ScanComponent& luma = components[0];
    uint8_t* out = pixels.data.writable().data();
    for (int64_t y = 0; y < pixels.shape[0]; ++y) {
        const uint8_t* greys = &luma.plane[y * luma.stride];
        if (components.size() == 1) {
            out = std::copy_n(greys, width, out);
            continue;
        }
        const int64_t start = y / luma.down * components[1].stride, shift = luma.across - 1;
        const uint8_t *blues = &components[1].plane[start], *reds = &components[2].plane[start];
        for (int64_t x = 0; x < width; ++x) {
            // JFIF's factors, in units of 2^-16.
            const int blue = blues[x >> shift] - 128, red = reds[x >> shift] - 128;
            const int grey = (greys[x] << 16) + (1 << 15);
            const auto byte = [&](int tint) {
                return static_cast<uint8_t>(std::clamp((grey + tint) >> 16, 0, 255));
            };
            *out++ = byte(91881 * red);
            *out++ = byte(-22554 * blue - 46802 * red);
            *out++ = byte(116130 * blue);
        }
    }
}

} // namespace

std::optional<Block> jpegBlockMeans(const jpeg_decompress_struct& state, Job& job) {
    if (state.progressive_mode || state.arith_code || state.comps_in_scan != state.num_components ||
        (state.jpeg_color_space != JCS_GRAYSCALE && state.jpeg_color_space != JCS_YCbCr))
        return std::nullopt;
    std::vector<ScanComponent> components = componentsOfScan(state);
    const auto isUsual = [&](const ScanComponent& each) {
        return std::max(each.across, each.down) <= (&each == components.data() ? 2 : 1);
    };
    if (components.empty() || !std::ranges::all_of(components, isUsual))
        return std::nullopt;
    Shape shape{divideUp(state.image_height, DCTSIZE), divideUp(state.image_width, DCTSIZE), 3};
    shape.resize(components.size() == 1 ? 2 : 3);
    const int64_t rows = divideUp(shape[0], components[0].down),
                  columns = divideUp(shape[1], components[0].across);
    for (ScanComponent& each : components) {
        each.stride = columns * each.across;
        each.plane.resize(rows * each.down * each.stride);
    }
    if (!readScan(state, components, rows, columns, job))
        return std::nullopt;
    Block pixels = Block::allocate(DType::UInt8, shape);
    convertBlockMeans(components, pixels);
    return pixels;
}

} // namespace tg::pictures
