#pragma once

#include <QObject>

namespace tg::ui {

/// Has Tab go through the controls of each window as they are laid out. Qt's own chain follows the order of
/// creation, and jumps from a panel straight to its focus proxy, past the controls before that.
class TabOrder : public QObject {
public:
    explicit TabOrder(QObject* parent);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
};

} // namespace tg::ui
