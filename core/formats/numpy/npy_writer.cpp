#include "core/engine/tiles.h"
#include "core/formats/numpy/npy.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QtEndian>

#include <algorithm>

namespace tg {
namespace {

std::string headerFor(const std::string& descr, const Shape& shape) {
    std::string dict =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", descr, formatShape(shape));
    // Version 1.0 always has room, given the limit on rank. The data starts on a multiple of 64.
    constexpr size_t preambleBytes = 10;
    dict.append(63 - (preambleBytes + dict.size()) % 64, ' ').push_back('\n');
    std::string preamble = std::string(npyMagic) + std::string{1, 0, 0, 0};
    qToLittleEndian(static_cast<quint16>(dict.size()), &preamble[8]);
    return preamble + dict;
}

std::u32string codePoints(std::string_view utf8) {
    // The prefix keeps Qt from dropping a leading U+FEFF.
    return QString::fromStdString("_" + std::string(utf8)).toStdU32String().substr(1);
}

} // namespace

NpyEncoder::NpyEncoder(const ExportItem& item, Job& job)
    : m_item(item), m_dtype(item.array->dtype), m_itemSize(0) {
    if (m_dtype == DType::String) {
        measureStrings(job);
        m_descr = m_isText ? fmt::format("<U{}", m_itemSize / 4) : fmt::format("|S{}", m_itemSize);
    } else {
        if (numpyTypeCode(m_dtype).empty())
            m_dtype = DType::Float32;
        m_itemSize = dtypeSize(m_dtype);
        m_descr = (m_itemSize == 1 ? "|" : "<") + numpyTypeCode(m_dtype);
    }
    m_header = headerFor(m_descr, item.slice.shape());
}

void NpyEncoder::measureStrings(Job& job) {
    size_t mostBytes = 1;
    size_t mostCharacters = 1;
    std::mutex mutex;
    forEachTile(*m_item.array, m_item.slice.box, TileOrder::Unplaced, job, [&](const Tile& tile) {
        const std::scoped_lock lock(mutex);
        for (int64_t i = 0, count = tile.block.count(); i < count; ++i) {
            const std::string_view text = tile.block.stringAt(i);
            if (text.ends_with('\0'))
                fail(ErrorKind::Unsupported,
                     "{}: a string ends in a zero byte, which NumPy would drop; export to .csv instead",
                     m_item.array->place());
            m_isText = m_isText && isUtf8(text);
            mostBytes = std::max(mostBytes, text.size());
            mostCharacters = std::max(mostCharacters, characterCount(text));
        }
        job.advance(-tile.block.count()); // Progress counts the pass that writes.
    });
    m_itemSize = static_cast<int64_t>(m_isText ? 4 * mostCharacters : mostBytes);
}

int64_t NpyEncoder::size() const {
    return checkedAdd(std::ssize(m_header), valueBytes());
}

int64_t NpyEncoder::valueBytes() const {
    return checkedMultiply(elementCount(m_item.slice.shape()), m_itemSize);
}

Bytes NpyEncoder::encode(const Block& block) const {
    if (m_dtype != DType::String)
        return widened(block, m_dtype).data;
    std::string items(checkedMultiply(block.count(), m_itemSize), '\0');
    for (int64_t i = 0, count = block.count(); i < count; ++i) {
        std::string_view stored = block.stringAt(i);
        const std::u32string codes = m_isText ? codePoints(stored) : std::u32string();
        if (m_isText)
            stored = {reinterpret_cast<const char*>(codes.data()), 4 * codes.size()};
        if (std::ssize(stored) > m_itemSize)
            fail(ErrorKind::Changed, "{}: the strings changed during the export", m_item.array->place());
        std::ranges::copy(stored, &items[i * m_itemSize]);
    }
    return Bytes::from(std::move(items));
}

void NpyEncoder::stream(const std::function<void(std::string_view)>& write, Job& job) const {
    write(m_header);
    streamValues(write, job);
}

void NpyEncoder::streamValues(const std::function<void(std::string_view)>& write, Job& job) const {
    streamInOrder(
        *m_item.array, m_item.slice.box, job, [&](const Tile& tile) { return encode(tile.block); }, write);
}

const Writer npyWriter{
    ".npy", "NumPy array", false, [](const ExportRequest& request, OutputFile& out, Job& job) {
        NpyEncoder(request.items.front(), job).stream([&](std::string_view bytes) { out.write(bytes); }, job);
    }};

} // namespace tg
