#pragma once

#include "tests/ui/driver.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QTest>

namespace tg::test {

/// Gives the entries of the menu that is open.
inline QStringList menuEntries() {
    QStringList texts;
    if (const auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget())) {
        for (const QAction* entry : menu->actions())
            texts << entry->text().remove(u'&');
    }
    texts.removeAll(QString());
    return texts;
}

/// As a desktop sends it: the menu takes the release.
inline QStringList rightClick(Driver& user, QWidget& widget, const QPoint& point) {
    const QPoint global = widget.mapToGlobal(point);
    QMouseEvent press(QEvent::MouseButtonPress, point, global, Qt::RightButton, Qt::RightButton, {});
    QApplication::sendEvent(&widget, &press);
    QContextMenuEvent request(QContextMenuEvent::Mouse, point, global);
    QApplication::sendEvent(&widget, &request);
    user.waitUntilDrawn();
    return menuEntries();
}

/// Gives the clipboard's text afterwards.
inline QString pickEntry(Driver& user, const QString& text) {
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    for (QAction* entry : menu ? menu->actions() : QList<QAction*>()) {
        if (entry->text().remove(u'&') != text)
            continue;
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(entry).center());
        user.window().activateWindow();
        user.waitUntilDrawn();
        return QApplication::clipboard()->text();
    }
    throw std::runtime_error((text + " is not among " + menuEntries().join(", ")).toStdString());
}

/// Through the window, so that each click goes to whatever is under the pointer by then.
inline void doubleClick(Driver& user, const QWidget& widget, const QPoint& point) {
    QTest::mouseDClick(user.window().windowHandle(), Qt::LeftButton, {}, widget.mapTo(&user.window(), point));
    user.waitUntilDrawn();
}

} // namespace tg::test
