#pragma once

#include "core/render/picture.h"
#include "ui/state/sample_choice.h"

namespace tg::ui {

struct Zoom {
    double factor = 1; ///< Of the scale at which everything fits.
    /// The top left corner of what is in sight, in cells.
    double row = 0;
    double column = 0;
    bool operator==(const Zoom&) const = default;
};

/// What a user has set in a view. When it is given to a view, what it lacks stays as it is.
struct Look {
    std::optional<Zoom> zoom;
    std::optional<ColourChoice> colours;
    std::optional<ComplexPart> part;
    std::optional<bool> perTile; ///< Each tile of a montage has a range of its own.
    std::optional<SampleChoice> samples;
    bool operator==(const Look&) const = default;
};

} // namespace tg::ui
