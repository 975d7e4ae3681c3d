#include "app/window/bundled_qt.h"

#include "core/os/this_process.h"

#include <QByteArray>

#include <filesystem>

namespace tg::ui {

void prepareBundledQt() {
    const std::filesystem::path prefix = std::filesystem::path(os::programPath()).parent_path().parent_path();
    const std::filesystem::path fonts = prefix / "share/tensorglass/fonts/fonts.conf";
    if (std::error_code ignored; !std::filesystem::exists(fonts, ignored))
        return;
    if (qEnvironmentVariableIsEmpty("FONTCONFIG_FILE"))
        qputenv("FONTCONFIG_FILE", fonts.c_str());
    // GNOME leaves a Wayland window's title bar to Qt, which draws none without OpenGL.
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") && !qEnvironmentVariableIsEmpty("DISPLAY") &&
        !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"))
        qputenv("QT_QPA_PLATFORM", "xcb;wayland");
}

} // namespace tg::ui
