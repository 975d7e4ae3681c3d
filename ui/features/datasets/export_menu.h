#pragma once

#include "core/samples/sample_export.h"
#include "ui/views/gallery/gallery_view.h"

class QMenu;

namespace tg::ui {

class Workbench;

/// Offers the gallery's selection, and all that it shows, in each SampleFormat.
QMenu* sampleExportMenu(Workbench& workbench, const GalleryView& gallery);

/// Says in the window's banner how writing to `target` ended.
void reportWriting(Workbench& workbench, const Result<Done>& outcome, const QString& what,
                   const QString& target);

} // namespace tg::ui
