#pragma once

#include "core/render/plane.h"
#include "ui/state/array_ref.h"

#include <QString>

namespace tg::ui {

/// An array that is drawn together with the one on show. It holds no data, so it keeps no file open.
struct Companion {
    enum class Role {
        Line,
        X, ///< Of a scatter.
        Mask,
    };

    Role role = Role::Line;
    Location location; ///< In an intent, it may be empty for the source on show.
    std::string array; ///< If empty, the source's only one.

    bool operator==(const Companion&) const = default;
};

struct FoundCompanion : ArrayRef {
    Companion choice;

    bool operator==(const FoundCompanion& other) const {
        return choice == other.choice && array == other.array;
    }
};

/// Its name, with that of its file if `namesFile`.
QString companionName(const ArrayRef& ref, bool namesFile);

/// Throws Usage unless there is a number or a time at every index.
void requirePlottable(const Array& array);
/// Throws Usage unless the two make a scatter.
void requirePairs(const Array& x, const Array& y);

/// Throws Usage if both axes have coordinates, and these differ at either end of the shorter. It reads.
void requireSameCoordinates(const Array& shown, int axis, const Array& other, int otherAxis, Job& job);

} // namespace tg::ui
