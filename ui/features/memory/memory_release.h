#pragma once

namespace tg::ui {

class Workbench;

/// Gives back the memory of sources that have been closed or reloaded.
void installMemoryRelease(Workbench& workbench);

} // namespace tg::ui
