#pragma once

#include <QObject>
#include <QPalette>

class QDBusVariant;

namespace tg::ui {

/// Sets the application's style and palette. Qt 6.4 follows KDE's colours but not other desktops', so for
/// "system" this also asks the desktop portal whether the user prefers dark.
class Theme : public QObject {
    Q_OBJECT

public:
    explicit Theme(QObject* parent = nullptr);

    /// "system", "light" or "dark".
    void choose(const QString& name);
    const QString& chosen() const { return m_chosen; }

private Q_SLOTS:
    void portalSettingChanged(const QString& group, const QString& key, const QDBusVariant& value);

private:
    QPalette m_system;
    QString m_chosen = "system";
    bool m_desktopIsDark = false;
};

bool isDark(const QPalette& palette);
QColor errorColour(const QPalette& palette);
/// The product's mark, drawn at any size.
QPixmap logo(int size, qreal pixelRatio = 1);

} // namespace tg::ui
