#pragma once

#include "core/array/array.h"

namespace tg::ui {

/// A view whose cells are no slice of the array on show. It gives them as tables of their own, in the order
/// of the screen, which read nothing until they are used.
class CellList {
public:
    virtual ~CellList() = default;

    /// These are null if there are none.
    virtual ArrayPtr selectedCells() const = 0;
    virtual ArrayPtr shownCells() const = 0;
};

} // namespace tg::ui
