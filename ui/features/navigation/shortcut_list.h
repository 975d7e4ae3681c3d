#pragma once

class QMainWindow;

namespace tg::ui {

/// Opens a window that lists the shortcuts of every menu, and the keys of the views.
void showShortcutList(QMainWindow& window);

} // namespace tg::ui
