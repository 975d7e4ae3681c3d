#pragma once

#include <QIcon>

class QToolButton;

namespace tg::ui {

enum class Icon {
    Open,
    Back,
    Forward,
    Find,
    Overview,
    Timeline,
    Compare,
    Audit,
    Export,
    LeftPanel,
    RightPanel,
    More,
    Close,
    Play,
    Stop,
    Expand,
    Collapse,
};

/// A line drawing. It is painted whenever it is needed, so it suits any scale and follows the palette.
QIcon iconOf(Icon icon);
/// A button without a frame, whose `help` is its tooltip and accessible name.
QToolButton* iconButton(Icon icon, const QString& help);

} // namespace tg::ui
