#pragma once

#include "ui/widgets/plot/plot_widget.h"

namespace tg::ui {

/// What a view offers to be saved. It is used at once, and not kept. A view made of other views
/// joins their panels, and gives each a caption.
struct Figure {
    struct Panel {
        PlotWidget* plot = nullptr;
        /// It takes account of every value, and is of what the view was last given.
        bool isFinal = false;
        QString caption;
        QString legend; ///< Markup, so never text from a file.
    };

    std::vector<Panel> panels; ///< Side by side.
    std::vector<Panel> profiles;
};

} // namespace tg::ui
