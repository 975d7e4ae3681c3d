#include "tests/ui/walk/walker.h"

#include "ui/state/view_flags.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QContextMenuEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QPointer>
#include <QTabBar>
#include <QTest>

#include <filesystem>

namespace tg::test {
namespace {

/// Any other dialog is closed untouched, since it might lead to a network.
bool isSafe(const QWidget& dialog) {
    return dialog.objectName() == "axisLabels" || dialog.objectName() == "companion" ||
           std::ranges::any_of(std::array{"tg::ui::ExportDialog", "tg::ui::FigureDialog",
                                          "tg::ui::BatchesDialog", "tg::ui::SampleExportDialog"},
                               [&](const char* name) { return dialog.inherits(name); });
}

QString nameOf(const QWidget& widget) {
    return QStringList{widget.metaObject()->className(), widget.objectName(), widget.accessibleName(),
                       widget.inherits("QAbstractButton") ? widget.property("text").toString() : QString()}
        .join(u' ')
        .simplified();
}

void addActions(const QWidget& holder, QList<QAction*>& found) {
    for (QAction* action : holder.actions()) {
        if (!action->isEnabled() || action->isSeparator())
            continue;
        if (QMenu* menu = action->menu()) {
            Q_EMIT menu->aboutToShow();
            addActions(*menu, found);
        } else {
            found << action;
        }
    }
}

QList<QDialog*> openDialogs(const QWidget& window) {
    QList<QDialog*> dialogs = window.findChildren<QDialog*>();
    dialogs.removeIf([](const QDialog* dialog) { return !dialog->isVisible(); });
    return dialogs;
}

} // namespace

Walker::Walker(ui::MainWindow& window, const Scratch& scratch, QStringList locations,
               std::vector<Scene> scenes, uint64_t seed, WalkLog& log)
    : m_window(window), m_scratch(scratch), m_locations(std::move(locations)), m_scenes(std::move(scenes)),
      m_random(seed), m_log(log) {
    for (const char* name : {"openUrl", "datasets", "connectToVineyard", "exportToVineyard"}) {
        const auto* action = window.findChild<QAction*>(name);
        if (!action || !disconnect(action, &QAction::triggered, nullptr, nullptr))
            throw std::runtime_error(std::string("cannot disarm the action ") + name);
    }
    std::filesystem::create_directory(scratch.path("out"));
    ui::Settings::setExportFolder(QString::fromStdString(scratch.path("out")));
}

Walker::~Walker() {
    for (const auto& [path, bytes] : m_originals)
        writeFile(path, bytes);
}

void Walker::walk(int steps) {
    m_stepsLeft = steps;
    QTimer::singleShot(0, this, &Walker::next);
    m_loop.exec();
    QTest::qWait(20); // For the step that is already set, which ends the chain.
}

void Walker::next() {
    if (!m_loop.isRunning())
        return;
    // Set before the step, so that the walk goes on inside a dialog's own event loop.
    QTimer::singleShot(m_random.oneIn(10) ? 15 : 0, this, &Walker::next);
    if (m_stepsLeft-- > 0)
        step();
    else if (!closeADialog())
        m_loop.quit();
}

bool Walker::closeADialog() {
    QWidget* top = QApplication::activePopupWidget();
    top = top ? top : QApplication::activeModalWidget();
    top = top ? top : openDialogs(m_window).value(0);
    if (top)
        top->close();
    return top != nullptr;
}

void Walker::step() {
    if (QWidget* popup = QApplication::activePopupWidget())
        return answerPopup(*popup);
    if (QWidget* dialog = QApplication::activeModalWidget())
        return useDialog(*dialog);
    if (const QList<QDialog*> dialogs = openDialogs(m_window); !dialogs.isEmpty() && m_random.oneIn(2))
        return useDialog(*anyOf(dialogs));
    if (!m_window.isActiveWindow()) {
        m_window.show(); // It may have been told to quit.
        m_window.activateWindow();
    }
    // The box of Ctrl+P goes when it loses the focus.
    if (QWidget* box = m_window.focusWidget();
        box && box->objectName() == "goTo" && box->isVisible() && !m_random.oneIn(4))
        return typeIn(*box);
    const int64_t choice = m_random.below(100);
    if (choice < 4 || m_window.sources().all().empty()) {
        open();
    } else if (choice < 6) {
        changeTheFile();
    } else if (choice < 8) {
        const QPoint corner = pointIn({300, 200, 1300, 800});
        m_log.step(QString("resize to %1 x %2").arg(corner.x()).arg(corner.y()));
        m_window.resize(corner.x(), corner.y());
    } else if (choice < 11) {
        m_log.step("cancel a job"); // The status bar offers that only once a job has run for a while.
        for (const ui::JobRunner::Running& running : m_window.jobs().running()) {
            if (!running.title.isEmpty() && m_random.oneIn(2))
                running.job->cancel();
        }
    } else if (choice < 14 && m_window.currentView()) {
        giveFlags();
    } else if (choice < 32) {
        triggerAction();
    } else if (choice < 42 && m_window.focusWidget() && m_window.focusWidget()->isVisible()) {
        pressKey(*m_window.focusWidget());
    } else {
        useControl(m_window);
    }
}

void Walker::answerPopup(QWidget& popup) {
    m_log.step("answer the popup " + nameOf(popup));
    auto* list = popup.findChild<QAbstractItemView*>();
    auto* box = popup.findChild<QLineEdit*>();
    if (box && m_random.oneIn(2))
        return typeIn(*box);
    const QPointer<QWidget> target = box ? static_cast<QWidget*>(box) : list ? list : &popup;
    const Qt::Key way = anyOf({Qt::Key_Up, Qt::Key_Down, Qt::Key_Down});
    for (int64_t moves = m_random.below(9); moves > 0 && target; --moves)
        QTest::keyClick(target, way);
    if (target)
        QTest::keyClick(target, m_random.oneIn(5) ? Qt::Key_Escape : Qt::Key_Return);
}

void Walker::useDialog(QWidget& dialog) {
    if (auto* files = qobject_cast<QFileDialog*>(&dialog))
        return answerFileDialog(*files);
    if (!isSafe(dialog) || m_random.oneIn(10)) {
        m_log.step("close " + nameOf(dialog));
        dialog.close();
        return;
    }
    for (QLineEdit* path : dialog.findChildren<QLineEdit*>("path"))
        path->setReadOnly(true); // Or a stray key might lead out of the scratch folder.
    useControl(dialog);
}

void Walker::answerFileDialog(QFileDialog& dialog) {
    QString path = anyOf(m_locations);
    if (dialog.acceptMode() == QFileDialog::AcceptSave)
        path = outPath(anyOf({"", ".npz", ".csv", ".png"}));
    else if (dialog.fileMode() == QFileDialog::Directory)
        QDir().mkdir(path = outPath(""));
    else if (!QFileInfo(path).isFile())
        path.clear();
    m_log.step(QString("answer \"%1\" with %2").arg(dialog.windowTitle(), path));
    if (path.isEmpty() || m_random.oneIn(5))
        return dialog.reject();
    dialog.findChild<QLineEdit*>("fileNameEdit")->setText(path);
    static_cast<QDialog&>(dialog).accept();
}

void Walker::open() {
    if (m_random.oneIn(3)) {
        const QStringList words = anyOf(m_scenes).words;
        m_log.step("launch " + words.join(u' '));
        return launch(m_window, words);
    }
    QStringList locations{anyOf(m_locations)};
    // The first few are large or come in pairs, and so give more to do.
    if (m_random.oneIn(2))
        locations = m_locations.mid(m_random.below(13), m_random.between(1, 3));
    m_log.step("open " + locations.join(" and "));
    m_window.showSources(ui::inNaturalOrder(locations));
}

void Walker::giveFlags() {
    static const QList<std::pair<QString, QString>> flags = viewFlags();
    // Those of Copy as Command, less a feature's own.
    QStringList words = m_window.commandLine().words.mid(1);
    words.removeIf([](const QString& word) {
        return word.startsWith("--") &&
               std::ranges::count(flags, word.section(u'=', 0, 0), &std::pair<QString, QString>::first) == 0;
    });
    for (int64_t more = m_random.below(3); more > 0; --more) {
        const auto [flag, placeholder] = anyOf(flags);
        QStringList parts;
        for (const QString& part : placeholder.split(u':')) {
            QStringList items;
            for (qsizetype item = 0; item <= part.count(u','); ++item)
                items << (part == u"SOURCE" ? anyOf(m_locations) : anyText());
            parts << items.join(u',');
        }
        words << (placeholder.isEmpty() ? flag : flag + u'=' + parts.join(u':'));
    }
    m_log.step("launch " + words.join(u' '));
    attempt([&] { launch(m_window, words); });
}

void Walker::changeTheRun(const std::string& folder) {
    const std::string step = fmt::format("{}/step_{}.npz", folder, m_random.between(1, 9));
    const std::string bytes = readFile(folder + "/step_0.npz");
    const QString how = anyOf({"delete", "half write", "write", "write"});
    m_log.step(how + u' ' + QString::fromStdString(step));
    if (how == "delete")
        std::filesystem::remove(step);
    else
        writeFile(step, bytes.substr(0, how == "write" ? bytes.size() : bytes.size() / 2));
}

void Walker::changeTheFile() {
    const std::string path = m_window.shown().location.text();
    if (path == m_scratch.path("run"))
        return changeTheRun(path);
    if (!path.starts_with(m_scratch.path()) ||
        (!m_originals.contains(path) && !std::filesystem::is_regular_file(path)))
        return;
    if (!m_originals.contains(path))
        m_originals[path] = readFile(path);
    const std::string& bytes = m_originals[path];
    const QString how = anyOf({"cut", "delete", "replace", "rewrite", "rewrite"});
    m_log.step(how + " the file on show");
    if (how == "delete")
        std::filesystem::remove(path);
    else if (how == "replace")
        std::filesystem::rename(m_scratch.write("replacement", bytes), path);
    else
        writeFile(path, how == "cut" ? bytes.substr(0, m_random.below(std::ssize(bytes) + 1)) : bytes);
}

void Walker::triggerAction() {
    QList<QAction*> actions;
    addActions(*m_window.menuBar(), actions);
    QAction* action = anyOf(actions);
    m_log.step("trigger " + action->text());
    action->trigger();
}

void Walker::useControl(QWidget& surface) {
    QList<QWidget*> controls;
    for (QWidget* widget : surface.findChildren<QWidget*>()) {
        const bool isControl = widget->focusPolicy() != Qt::NoFocus || widget->inherits("QAbstractButton") ||
                               widget->inherits("QAbstractSlider") || widget->inherits("QHeaderView") ||
                               widget->hasMouseTracking();
        if (!isControl || !widget->isVisible() || !widget->isEnabled() || widget->window() != &surface ||
            widget->size().isEmpty() || widget->inherits("QMenuBar"))
            continue;
        // There is more to do with a tree, a plot or the tabs than with a button.
        const bool isRich = widget->width() * widget->height() > 40'000 || widget->inherits("QTabBar");
        controls.insert(controls.size(), isRich ? 5 : 1, widget);
    }
    if (!controls.isEmpty())
        useWidget(*anyOf(controls));
}

void Walker::useWidget(QWidget& widget) {
    const QPointer<QWidget> alive = &widget;
    if (widget.focusPolicy() != Qt::NoFocus)
        widget.setFocus(Qt::MouseFocusReason);
    if (!alive || !widget.isVisible())
        return;
    auto* area = qobject_cast<QAbstractScrollArea*>(&widget);
    const auto* tabs = qobject_cast<QTabBar*>(&widget);
    if (qobject_cast<QLineEdit*>(&widget) && !m_random.oneIn(5)) {
        typeIn(widget);
    } else if (m_random.oneIn(5)) {
        pressKey(widget);
    } else if (qobject_cast<QAbstractButton*>(&widget)) {
        m_log.step("click " + nameOf(widget));
        static_cast<QAbstractButton&>(widget).click();
    } else if (tabs && tabs->count() > 0) {
        point(widget, tabs->tabRect(static_cast<int>(m_random.below(tabs->count()))).center());
    } else {
        QWidget& target = area ? *area->viewport() : widget;
        // A list's rows are at its top.
        const int height = area && m_random.oneIn(2) ? std::min(160, target.height()) : target.height();
        point(target, pointIn({0, 0, target.width(), height}));
    }
}

void Walker::typeIn(QWidget& box) {
    const QPointer<QLineEdit> edit = static_cast<QLineEdit*>(&box);
    const QString text = textFor(box);
    const bool enters = !m_random.oneIn(4);
    m_log.step(QString("type \"%1\"%2 in %3").arg(text, enters ? " and Enter" : "", nameOf(box)));
    if (edit->isReadOnly()) {
        edit->setText(box.objectName() == "path" ? text : edit->text());
    } else {
        edit->selectAll();
        edit->insert(text);
    }
    if (edit && enters)
        QTest::keyClick(edit, Qt::Key_Return);
}

QString Walker::textFor(const QWidget& box) {
    if (box.objectName() == "path")
        return outPath(anyOf(
            {".npy", ".npz", ".csv", ".png", ".pdf", ".h5", ".hpt", ".idx", ".safetensors", ".parquet"}));

    if (box.objectName() == "slice" && m_window.currentView() && !m_random.oneIn(6))
        return QString::fromStdString(randomSlice(m_window.state().slicing().shape(), m_random).text);
    if (box.objectName() == "where" && !m_random.oneIn(6))
        return anyOf({"index < 40", "label == 1", "label != pred", "loss > 1", "score > 100", "not excluded",
                      "index < 0"});
    if (box.objectName() == "goTo" && m_random.oneIn(2))
        return anyOf({"export", "close", "view", "next", "compare", "data"});
    if (box.objectName() == "shape")
        return anyOf({"-1", "-1, 2", "2, -1, 3", "1, 1, -1, 1", "-1, 4, 5", "2, 2, 2, -1", "()", "0, -1"});
    return anyText();
}

QString Walker::anyText() {
    return anyOf({"",
                  "0",
                  "1",
                  "2",
                  "3",
                  "-1",
                  "0.5",
                  "17",
                  "1e308",
                  "-1e308",
                  "1e-320",
                  "nan",
                  "inf",
                  "9223372036854775807",
                  "-9223372036854775808",
                  "a",
                  "loss",
                  "label",
                  "e",
                  "t 1",
                  "::-1",
                  "<b>&",
                  "é"});
}

void Walker::point(QWidget& widget, QPoint from) {
    const QPointer<QWidget> alive = &widget;
    const QString how =
        anyOf({"click", "click", "click", "double-click", "drag", "drag", "wheel", "hover", "right-click"});
    const auto keys = anyOf<Qt::KeyboardModifiers>({{}, {}, {}, {}, Qt::ShiftModifier, Qt::ControlModifier});
    const QPoint to = how == "drag" ? pointIn(widget.rect().adjusted(-30, -30, 30, 30)) : from;
    m_log.step(QString("%1 (%2, %3) to (%4, %5) with keys %6 in %7")
                   .arg(how)
                   .arg(from.x())
                   .arg(from.y())
                   .arg(to.x())
                   .arg(to.y())
                   .arg(keys.toInt() >> 25)
                   .arg(nameOf(widget.objectName().startsWith("qt_") ? *widget.parentWidget() : widget)));
    const auto send = [&](QEvent::Type type, QPoint at, Qt::MouseButton button, Qt::MouseButtons held) {
        if (!alive || !widget.isVisible())
            return;
        QMouseEvent event(type, at, widget.mapToGlobal(at), button, held, keys);
        QApplication::sendEvent(&widget, &event);
    };
    send(QEvent::MouseMove, from, Qt::NoButton, {});
    if (how == "wheel" && alive) {
        const QPoint turn(0, static_cast<int>(m_random.between(-6, 12)) * 120);
        QWheelEvent wheel(from, widget.mapToGlobal(from), {}, turn, {}, keys, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&widget, &wheel);
    }
    if (how == "right-click") {
        send(QEvent::MouseButtonPress, from, Qt::RightButton, Qt::RightButton);
        send(QEvent::MouseButtonRelease, from, Qt::RightButton, {});
    }
    if (how == "right-click" && alive && widget.isVisible()) {
        QContextMenuEvent menu(QContextMenuEvent::Mouse, from, widget.mapToGlobal(from));
        QApplication::sendEvent(&widget, &menu);
    }
    if (how == "wheel" || how == "hover" || how == "right-click")
        return;
    send(QEvent::MouseButtonPress, from, Qt::LeftButton, Qt::LeftButton);
    if (how == "drag") {
        for (const QPoint at : {(from + to) / 2, to})
            send(QEvent::MouseMove, at, Qt::NoButton, Qt::LeftButton);
    } else if (how == "double-click") {
        send(QEvent::MouseButtonRelease, to, Qt::LeftButton, {});
        send(QEvent::MouseButtonDblClick, to, Qt::LeftButton, Qt::LeftButton);
    }
    send(QEvent::MouseButtonRelease, to, Qt::LeftButton, {});
}

void Walker::pressKey(QWidget& widget) {
    const QKeyCombination key = QKeySequence(
        anyOf({"Up",   "Down",   "Down", "Left", "Right",  "Right",  "Shift+Down", "Shift+Right", "Ctrl+Down",
               "PgUp", "PgDown", "Home", "End",  "Return", "Space",  "Esc",        "Tab",         "Backspace",
               "+",    "-",      "0",    "*",    "S",      "Ctrl+A", "Ctrl+C",     "Alt+Left",    "Alt+Right",
               "X",    "T",      "L",    "H",    "Ctrl+Z", "Ctrl+V", "Ctrl+P"}))[0];
    m_log.step(QString("press %1 in %2").arg(QKeySequence(key).toString(), nameOf(widget)));
    QTest::keyClick(&widget, key.key(), key.keyboardModifiers());
}

QString Walker::outPath(const QString& extension) {
    return QString::fromStdString(m_scratch.path("out/")) + QString::number(m_stepsLeft) + extension;
}

QPoint Walker::pointIn(const QRect& area) {
    const auto along = [&](int length) { return static_cast<int>(m_random.below(std::max(1, length))); };
    return area.topLeft() + QPoint{along(area.width()), along(area.height())};
}

} // namespace tg::test
