#pragma once

#include "ui/state/slice_state.h"

namespace tg::ui {

/// Guesses the next frames from the way that a slider has been moving.
class FramePredictor {
public:
    /// To be called with every state in turn. Gives the boxes of the likely next planes, nearest first.
    std::vector<Box> follow(const SliceState& state);

private:
    std::optional<SliceState> m_last;
    int64_t m_step = 0;
};

} // namespace tg::ui
