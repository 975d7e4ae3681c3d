#pragma once

#include "core/array/dtype.h"
#include "core/array/shape.h"
#include "core/base/location.h"
#include "core/render/picture.h"

#include <QString>

namespace tg::ui {

struct Zoom {
    double factor = 1; ///< Of the scale at which everything fits.
    /// The top left corner of what is in sight, in cells.
    double row = 0;
    double column = 0;
    bool operator==(const Zoom&) const = default;
};

/// Which lines through the cursor are plotted.
struct ProfileChoice {
    bool isOn = false;
    int axis = noAxis; ///< If none, the row and the column.
    bool operator==(const ProfileChoice&) const = default;
};

inline constexpr int usualMaskOpacity = 50;

/// The zoom, colours and other settings of a view. A view that is given them keeps its own for any that are
/// empty: so a colour map stays from one array to the next, as does the zoom if the planes are alike.
struct DisplaySettings {
    std::optional<Zoom> zoom;
    std::optional<ColourChoice> colours;
    std::optional<ComplexPart> part;
    std::optional<bool> perTile;       ///< Each tile of a montage has a range of its own.
    std::optional<CellRect> selection; ///< Of the plane. An empty one is none.
    std::optional<ProfileChoice> profile;
    std::optional<CellRect> cursor; ///< The cell of the plane that profiles and other planes pass through.
    std::optional<int> depthAxis;   ///< The third of a volume.
    std::optional<int> maskOpacity; ///< In per cent.
    std::array<std::optional<Zoom>, 2> sideZooms; ///< Of a volume's second and third planes.
    bool operator==(const DisplaySettings&) const = default;
};

} // namespace tg::ui
