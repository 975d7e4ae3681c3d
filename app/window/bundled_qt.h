#pragma once

namespace tg::ui {

/// In the wheel, which brings its own Qt: adds fonts for a system that has none, and prefers X11 to
/// Wayland. Call it before QApplication is made.
void prepareBundledQt();

} // namespace tg::ui
