#pragma once

#include "ui/state/array_ref.h"

namespace tg::ui {

/// An earlier view of an array, for the shape that it has now. Another shape grows or shrinks along its
/// first axis, and a position past the end becomes the last. If the axes are no longer the same ones,
/// nothing that refers to them is kept.
ShowRequest refitted(ShowRequest request, const Shape& shape);

} // namespace tg::ui
