#pragma once

#include <QDialog>

namespace tg::ui {

class Workbench;

/// Asks for a server's address and opens it as a source. It deletes itself when it closes.
class ConnectDialog : public QDialog {
public:
    explicit ConnectDialog(Workbench& workbench);
};

} // namespace tg::ui
