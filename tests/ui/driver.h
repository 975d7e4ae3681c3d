#pragma once

#include "ui/shell/main_window.h"
#include "ui/widgets/plot/canvas.h"

namespace tg::test {

/// A real window, worked as a user would. Each action returns once the picture is drawn, and
/// throws if it cannot be done.
class Driver {
public:
    explicit Driver(const ui::WindowOptions& options = {});

    ui::MainWindow& window() { return m_window; }

    /// The widget with this object name that is in sight.
    template <typename Widget> Widget& widget(const QString& name) {
        for (Widget* found : m_window.findChildren<Widget*>(name)) {
            if (found->isVisible())
                return *found;
        }
        throw std::runtime_error("no widget in sight is called " + name.toStdString());
    }

    void waitUntilDrawn();
    /// Until statistics, indexing and exports have ended too.
    void waitUntilIdle();
    void waitUntil(const std::function<bool()>& condition, const std::string& what);

    /// On the window, or on a widget in it.
    void drop(const std::vector<std::string>& paths, QWidget* target = nullptr);
    void clickInTree(const QString& label, Qt::KeyboardModifiers modifiers = {});
    void clickTab(const QString& title);
    void click(const QString& buttonName);
    /// Replaces a box's text, and presses Enter.
    void type(const QString& boxName, const QString& text);
    void choose(const QString& comboName, const QString& item);
    void press(const QString& shortcut);
    /// Takes a menu's action by its object name, and waits for nothing.
    void trigger(const char* action);
    /// The same, but waits until all its work has ended.
    void run(const char* action);
    /// Through the dialog, taking the choice whose label starts with `choice`. Gives the banner.
    QString exportTo(const std::string& path, const QString& choice = {});

    ui::Canvas& canvas() { return widget<ui::Canvas>("canvas"); }
    /// By position in the plane.
    QPoint pixelOfCell(int64_t row, int64_t column);
    void hover(int64_t row, int64_t column);
    void dragOver(const CellRect& cells);
    /// As drawn on the screen.
    QImage canvasImage();
    QRgb colourOfCell(int64_t row, int64_t column);

    /// The title of the current tab.
    QString view();
    QString label(const QString& name);
    QString text(const QString& boxName);
    QString banner();
    QString inspector();
    /// The rows of the tree that are in sight, each with its cells joined by " | ".
    QStringList treeRows();

private:
    ui::MainWindow m_window;
};

/// How many pixels have that colour.
int64_t countOf(const QImage& image, QRgb colour);

} // namespace tg::test
