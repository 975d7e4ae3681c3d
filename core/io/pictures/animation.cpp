#include "core/io/pictures/animation.h"

#include "core/base/error.h"
#include "core/io/pictures/decoders.h"

#include <cstring>
#include <limits>

namespace tg::pictures {
namespace {

template <typename T> void blendOver(const std::array<T, 4>& above, T* below) {
    constexpr uint64_t full = std::numeric_limits<T>::max();
    const uint64_t own = above[3] * full, through = below[3] * (full - above[3]), total = own + through;
    for (int i = 0; i < 3; ++i)
        below[i] = static_cast<T>((above[i] * own + below[i] * through + total / 2) / total);
    below[3] = static_cast<T>((total + full / 2) / full);
}

} // namespace

Block allocateFrames(const PictureHeader& header, int64_t fileBytes) {
    const Shape shape = header.framesShape();
    requireInProportion(elementCount(shape) * dtypeSize(header.seenDtype()), fileBytes);
    return Block::allocate(header.seenDtype(), shape);
}

Animation::Animation(const PictureHeader& header, int64_t fileBytes)
    : m_frames(allocateFrames(header, fileBytes)) {}

template <typename T> void Animation::draw(const Block& pixels, const FramePlace& place) {
    constexpr T full = std::numeric_limits<T>::max();
    const int64_t width = m_frames.shape[2], samples = m_frames.shape[1] * width * 4;
    T* canvas = m_frames.writable<T>().data() + m_count * samples;
    const auto rowOf = [&](const FramePlace& area, int64_t y) {
        return canvas + ((area.top + y) * width + area.left) * 4;
    };
    if (m_count == 0)
        std::fill_n(canvas, samples, 0);
    else
        std::copy_n(canvas - samples, samples, canvas);
    for (int64_t y = 0; y < m_last.size.height; ++y) {
        const size_t rowBytes = m_last.size.width * 4 * sizeof(T);
        if (m_last.disposal == FramePlace::Disposal::Restore)
            std::copy_n(m_covered.data() + y * rowBytes, rowBytes,
                        reinterpret_cast<uint8_t*>(rowOf(m_last, y)));
        for (int64_t x = 0; m_last.disposal == FramePlace::Disposal::Clear && x < m_last.size.width; ++x)
            std::ranges::copy(m_last.background, rowOf(m_last, y) + 4 * x);
    }
    m_covered.clear();
    const int64_t channels = pixels.shape[2], step = channels == 1 ? 0 : 1;
    const T* in = pixels.values<T>().data();
    for (int64_t y = 0; y < place.size.height; ++y) {
        T* out = rowOf(place, y);
        if (place.disposal == FramePlace::Disposal::Restore)
            m_covered.insert(m_covered.end(), reinterpret_cast<uint8_t*>(out),
                             reinterpret_cast<uint8_t*>(out + 4 * place.size.width));
        for (int64_t x = 0; x < place.size.width; ++x, in += channels, out += 4) {
            const std::array<T, 4> colour{in[0], in[step], in[2 * step], channels == 4 ? in[3] : full};
            if (!place.isBlended || colour[3] == full)
                std::ranges::copy(colour, out);
            else if (colour[3] != 0)
                blendOver(colour, out);
        }
    }
}

void Animation::add(const Block& pixels, const FramePlace& place) {
    if (m_count == m_frames.shape[0])
        fail(ErrorKind::Damaged, "it is damaged: it has more than the {} that it states",
             formatCount(m_count, "frame"));
    if (!place.isInside({m_frames.shape[1], m_frames.shape[2]}))
        fail(ErrorKind::Damaged, "it is damaged: its frame {} lies outside the picture", m_count);
    if (m_frames.dtype == DType::UInt8)
        draw<uint8_t>(pixels, place);
    else
        draw<uint16_t>(pixels, place);
    m_last = place;
    ++m_count;
}

Block Animation::finish() const {
    if (m_count < m_frames.shape[0])
        fail(ErrorKind::Truncated, "it is truncated: it has {} of the {} that it states", m_count,
             formatCount(m_frames.shape[0], "frame"));
    return m_frames;
}

} // namespace tg::pictures
