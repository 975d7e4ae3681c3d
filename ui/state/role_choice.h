#pragma once

#include "core/analysis/derive/reduction.h"
#include "ui/state/axis_role.h"

#include <QStringList>

#include <algorithm>

namespace tg::ui {

/// An item in the list that an axis and --axes offer, which has each reduction in the place of Reduced.
struct RoleChoice {
    AxisRole role = AxisRole::Index;
    Reduction reduction = Reduction::Mean; ///< If `role` is Reduced.

    static QStringList names() {
        QStringList all{"index", "frames", "rows", "columns", "channels", "tiles"};
        for (int each = 0; each <= static_cast<int>(Reduction::Std); ++each)
            all << QString::fromUtf8(reductionName(static_cast<Reduction>(each)));
        return all;
    }

    static RoleChoice at(int place) {
        const int plain = std::min(place, static_cast<int>(AxisRole::Reduced));
        return {static_cast<AxisRole>(plain), static_cast<Reduction>(place - plain)};
    }

    int place() const {
        return static_cast<int>(role) + (role == AxisRole::Reduced ? static_cast<int>(reduction) : 0);
    }
};

} // namespace tg::ui
