#pragma once

#include "ui/widgets/plot/plot_widget.h"

namespace tg::ui {

/// Paints a figure now, on the GUI thread. The function that it gives encodes and writes it, on any
/// thread: as a PDF if `path` ends in .pdf, and otherwise as a PNG.
std::function<void()> paintFigure(const Figure& figure, const QString& title, const QString& path);

} // namespace tg::ui
