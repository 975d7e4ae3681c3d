#pragma once

namespace tg::ui {

class Workbench;

/// Everything that plugs into the window. Each feature adds its own views, actions and panels.
void installFeatures(Workbench& workbench);

void installPlots(Workbench& workbench);
void installRecords(Workbench& workbench);
void installDatasets(Workbench& workbench);

void installScan(Workbench& workbench);
void installCompare(Workbench& workbench);
void installSharing(Workbench& workbench);
void installNavigation(Workbench& workbench);
void installUrls(Workbench& workbench);
void installVineyard(Workbench& workbench);

} // namespace tg::ui
