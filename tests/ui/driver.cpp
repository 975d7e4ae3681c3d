#include "tests/ui/driver.h"

#include "ui/features/inspector/inspector.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QRadioButton>
#include <QTabBar>
#include <QTest>
#include <QTreeView>

namespace tg::test {
namespace {

void moveMouse(QWidget& widget, QPoint to, Qt::MouseButtons held) {
    QMouseEvent move(QEvent::MouseMove, to, widget.mapToGlobal(to), Qt::NoButton, held, Qt::NoModifier);
    QApplication::sendEvent(&widget, &move);
}

} // namespace

Driver::Driver(const ui::WindowOptions& options) : m_window(options) {
    m_window.resize(ui::MainWindow::usualSize);
    m_window.show();
    waitUntil([&] { return m_window.isActiveWindow(); }, "the window to be active");
}

void Driver::waitUntil(const std::function<bool()>& condition, const std::string& what) {
    // Several times running, since one step may only just have queued the next.
    const QDeadlineTimer deadline(120'000);
    for (int held = 0; held < 3; held = condition() ? held + 1 : 0) {
        if (deadline.hasExpired())
            throw std::runtime_error("gave up waiting for " + what);
        QTest::qWait(1);
    }
}

void Driver::waitUntilDrawn() {
    waitUntil([&] { return m_window.isDrawn(); }, "the picture");
}

void Driver::waitUntilIdle() {
    waitUntil([&] { return m_window.jobs().running().empty(); }, "the jobs to end");
}

void Driver::drop(const std::vector<std::string>& paths, QWidget* target) {
    QList<QUrl> urls;
    for (const std::string& path : paths)
        urls << QUrl::fromLocalFile(QString::fromStdString(path));
    QMimeData data;
    data.setUrls(urls);
    QWidget* receiver = target ? target : &m_window;
    QDragEnterEvent enter({5, 5}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(receiver, &enter);
    if (!enter.isAccepted())
        throw std::runtime_error("the window refused the drag");
    QDropEvent release({5, 5}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(receiver, &release);
    waitUntilDrawn();
}

void Driver::clickInTree(const QString& label, Qt::KeyboardModifiers modifiers) {
    auto& tree = widget<QTreeView>("tree");
    QModelIndex row = tree.model()->index(0, 0);
    while (row.isValid() && row.data().toString() != label)
        row = tree.indexBelow(row);
    if (!row.isValid())
        throw std::runtime_error("the tree has no row " + label.toStdString());
    tree.scrollTo(row);
    QTest::mouseClick(tree.viewport(), Qt::LeftButton, modifiers, tree.visualRect(row).center());
    waitUntilDrawn();
}

void Driver::clickTab(const QString& title) {
    auto& tabs = widget<QTabBar>("views");
    for (int tab = 0; tab < tabs.count(); ++tab) {
        if (tabs.tabText(tab) == title && tabs.isTabVisible(tab)) {
            QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(tab).center());
            return waitUntilDrawn();
        }
    }
    // A view that does not suit the array has no tab, but is in the View menu.
    for (QAction* action : m_window.findChildren<QAction*>()) {
        if (action->text() == title && action->isEnabled()) {
            action->trigger();
            break;
        }
    }
    waitUntilDrawn();
}

void Driver::click(const QString& buttonName) {
    QTest::mouseClick(&widget<QAbstractButton>(buttonName), Qt::LeftButton);
    waitUntilDrawn();
}

void Driver::type(const QString& boxName, const QString& text) {
    auto& box = widget<QLineEdit>(boxName);
    box.setFocus();
    box.selectAll();
    QTest::keyClick(&box, Qt::Key_Backspace);
    QTest::keyClicks(&box, text);
    waitUntilDrawn();
    QTest::keyClick(&box, Qt::Key_Return);
    waitUntilDrawn();
}

void Driver::choose(const QString& comboName, const QString& item) {
    auto& combo = widget<QComboBox>(comboName);
    const int index = combo.findText(item);
    if (index < 0)
        throw std::runtime_error("there is no item " + item.toStdString());
    combo.setCurrentIndex(index);
    Q_EMIT combo.activated(index);
    waitUntilDrawn();
}

void Driver::trigger(const char* action) {
    auto* found = m_window.findChild<QAction*>(action);
    if (!found)
        throw std::runtime_error(std::string("no action is called ") + action);
    found->trigger();
}

void Driver::run(const char* action) {
    trigger(action);
    waitUntilIdle();
}

void Driver::press(const QString& shortcut) {
    QTest::keySequence(m_window.focusWidget() ? m_window.focusWidget() : &m_window, QKeySequence(shortcut));
    waitUntilDrawn();
}

QString Driver::exportTo(const std::string& path, const QString& choice) {
    press("Ctrl+E");
    const auto& dialog = widget<QDialog>({});
    const auto buttons = dialog.findChildren<QRadioButton*>();
    const auto button = std::ranges::find_if(
        buttons, [&](const QRadioButton* each) { return each->text().startsWith(choice); });
    if (button == buttons.end())
        throw std::runtime_error("the dialog does not offer " + choice.toStdString());
    (*button)->click();
    type("path", QString::fromStdString(path));
    waitUntilIdle();
    m_window.activateWindow();
    waitUntil([&] { return m_window.isActiveWindow(); }, "the dialog to close");
    return banner();
}

QPoint Driver::pixelOfCell(int64_t row, int64_t column) {
    const QPointF centre = canvas().pixelsOf({row, column, 1, 1}).center();
    return {static_cast<int>(centre.x()), static_cast<int>(centre.y())};
}

void Driver::hover(int64_t row, int64_t column) {
    moveMouse(canvas(), pixelOfCell(row, column), Qt::NoButton);
    waitUntilDrawn();
}

void Driver::dragOver(const CellRect& cells) {
    const QPoint end = pixelOfCell(cells.row + cells.rows - 1, cells.column + cells.columns - 1);
    QTest::mousePress(&canvas(), Qt::LeftButton, {}, pixelOfCell(cells.row, cells.column));
    moveMouse(canvas(), end, Qt::LeftButton);
    QTest::mouseRelease(&canvas(), Qt::LeftButton, {}, end);
    canvas().setFocus();
    waitUntilDrawn();
}

QImage Driver::canvasImage() {
    return canvas().grab().toImage();
}

QRgb Driver::colourOfCell(int64_t row, int64_t column) {
    // Off the centre, where a number may stand.
    const QRectF cell = canvas().pixelsOf({row, column, 1, 1});
    const QPointF inside = cell.height() > 24 ? QPointF(cell.center().x(), cell.top() + 3) : cell.center();
    return canvasImage().pixel(static_cast<int>(inside.x()), static_cast<int>(inside.y()));
}

QString Driver::view() {
    const auto& tabs = widget<QTabBar>("views");
    return tabs.tabText(tabs.currentIndex());
}

QString Driver::label(const QString& name) {
    return widget<QLabel>(name).text();
}

QString Driver::text(const QString& boxName) {
    return widget<QLineEdit>(boxName).text();
}

QString Driver::banner() {
    const auto* banner = m_window.findChild<QWidget*>("banner");
    return banner->isVisible() ? banner->findChild<QLabel*>()->text() : QString();
}

QString Driver::inspector() {
    return m_window.findChild<ui::Inspector*>()->text().simplified();
}

QStringList Driver::treeRows() {
    const auto& tree = widget<QTreeView>("tree");
    QStringList rows;
    for (QModelIndex row = tree.model()->index(0, 0); row.isValid(); row = tree.indexBelow(row)) {
        QStringList cells;
        for (int column = 0; column < tree.model()->columnCount(); ++column)
            cells << row.siblingAtColumn(column).data().toString();
        cells.removeAll(QString());
        rows << cells.join(" | ");
    }
    return rows;
}

int64_t countOf(const QImage& image, QRgb colour) {
    const QImage plain = image.convertToFormat(QImage::Format_RGB32);
    const auto* pixels = reinterpret_cast<const QRgb*>(plain.constBits());
    return std::count(pixels, pixels + plain.sizeInBytes() / 4, colour);
}

} // namespace tg::test
