#pragma once

#include "core/analysis/columns/cell_preview.h"
#include "ui/widgets/thumbnail_cache.h"

#include <QFontMetrics>
#include <QVariant>

namespace tg::ui {

/// How a cell reads. A picture's `thumbnail` is null until it has been decoded. With `keepsLines`, line ends
/// are not escaped.
QString textOfCell(const CellPreview& cell, const Thumbnail* thumbnail, bool keepsLines = false);

/// What a model gives for the cell in one of Qt's roles.
QVariant dataOfCell(const CellPreview& cell, const Thumbnail* thumbnail, int role);

/// The cell's text in one line of `width` pixels. It keeps the size of the whole, and cuts no number short.
QString elidedTextOfCell(const CellPreview& cell, const Thumbnail* thumbnail, const QFontMetrics& metrics,
                         int width);

} // namespace tg::ui
