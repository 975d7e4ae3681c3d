#include "ui/widgets/plot/frame_predictor.h"

namespace tg::ui {

std::vector<Box> FramePredictor::follow(const SliceState& state) {
    constexpr int64_t framesAhead = 3;
    const std::optional<SliceState> last = std::exchange(m_last, state);
    const int64_t lastStep = std::exchange(m_step, 0);
    if (!last || last->shape() != state.shape())
        return {};
    for (int axis = 0; axis < std::ssize(state.shape()); ++axis) {
        if (state.position(axis) == last->position(axis))
            continue;
        // Playing wraps around, so steps count modulo the length.
        const int64_t length = state.sliderRange(axis).count;
        m_step = (state.position(axis) - last->position(axis)) % length;
        m_step += m_step < 0 ? length : 0;
        // A dragged slider jumps unevenly, so frames that were read ahead of it would go unused.
        if (m_step != 1 && m_step != length - 1 && m_step != lastStep)
            return {};
        std::vector<Box> boxes;
        SliceState next = state;
        while (std::ssize(boxes) < std::min(framesAhead, length - 1)) {
            const int64_t wrapped = next.position(axis) - (length - m_step);
            next.setPosition(axis, wrapped < 0 ? wrapped + length : wrapped);
            boxes.push_back(next.plane().box);
        }
        return boxes;
    }
    return {};
}

} // namespace tg::ui
