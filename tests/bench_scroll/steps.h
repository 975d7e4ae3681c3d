#pragma once

#include "ui/window/main_window.h"

namespace tg::bench {

/// Milliseconds, one for each step of the GUI thread.
using Steps = std::vector<double>;

/// Times `action` together with the events that it causes at once.
void takeStep(Steps& steps, const std::function<void()>& action);
/// "longest median"
std::string summaryOf(Steps steps);

/// Each prints its results, and gives the exit status.
int scrollGallery(ui::MainWindow& window, const QString& path);
int browseTree(ui::MainWindow& window, const QString& path);

} // namespace tg::bench
