#include "ui/widgets/theme.h"

#include "core/render/colours/colour_map.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/style.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingReply>
#include <QDBusVariant>
#include <QPainter>

namespace tg::ui {
namespace {

constexpr auto portalService = "org.freedesktop.portal.Desktop";
constexpr auto portalPath = "/org/freedesktop/portal/desktop";
constexpr auto portalInterface = "org.freedesktop.portal.Settings";
constexpr auto appearanceGroup = "org.freedesktop.appearance";
constexpr auto schemeKey = "color-scheme";

QPalette paletteFor(bool dark) {
    const auto pick = [dark](QRgb whenLight, QRgb whenDark) { return QColor(dark ? whenDark : whenLight); };
    QPalette palette(pick(0xffffff, 0x363a41), pick(0xf3f4f7, 0x2a2d32));
    palette.setColor(QPalette::Base, pick(0xffffff, 0x1e2024));
    palette.setColor(QPalette::AlternateBase, pick(0xf6f7f9, 0x25282d));
    palette.setColor(QPalette::Highlight, pick(0x2f6fd6, 0x3b78d8));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, pick(0x2461c4, 0x7db0ff));
    palette.setColor(QPalette::PlaceholderText, pick(0x656b75, 0x9ba1ab));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, pick(0x1c1f24, 0xe4e6ea));
        palette.setColor(QPalette::Disabled, role, pick(0xa3a8b0, 0x6b7079));
    }
    return palette;
}

} // namespace

Theme::Theme(QObject* parent) : QObject(parent), m_system(QApplication::palette()) {
    installStyle();
    if (!QApplication::desktopSettingsAware() || qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS"))
        return;
    qRegisterMetaType<QDBusVariant>(); // Without it, Qt 6.4 silently fails to find the slot.
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect(portalService, portalPath, portalInterface, "SettingChanged", this,
                SLOT(portalSettingChanged(QString, QString, QDBusVariant)));
    QDBusMessage read = QDBusMessage::createMethodCall(portalService, portalPath, portalInterface, "Read");
    read << appearanceGroup << schemeKey;
    auto* watcher = new QDBusPendingCallWatcher(bus.asyncCall(read), this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [this, watcher] {
        // Read wraps the value in one variant more than the signal does.
        if (const QDBusPendingReply<QDBusVariant> reply = *watcher; reply.isValid())
            portalSettingChanged(appearanceGroup, schemeKey, reply.value().variant().value<QDBusVariant>());
    });
}

void Theme::choose(const QString& name) {
    m_chosen = name;
    const bool followsSystem = name == u"system";
    const bool dark = followsSystem ? m_desktopIsDark || isDark(m_system) : name == u"dark";
    // Outside KDE, Qt 6.4's "system" palette is only its style's default.
    const bool hasOwnColours =
        isDark(m_system) || qEnvironmentVariable("XDG_CURRENT_DESKTOP").contains("KDE");
    QPalette palette =
        followsSystem && hasOwnColours && dark == isDark(m_system) ? m_system : paletteFor(dark);
    palette.setColor(errorRole, errorColour(palette));
    QApplication::setPalette(palette);
}

void Theme::portalSettingChanged(const QString& group, const QString& key, const QDBusVariant& value) {
    if (group == appearanceGroup && key == schemeKey) {
        constexpr uint prefersDark = 1;
        m_desktopIsDark = value.variant().toUInt() == prefersDark;
        choose(m_chosen);
    }
}

bool isDark(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128;
}

QColor errorColour(const QPalette& palette) {
    return isDark(palette) ? QColor(0xff8a80) : QColor(0xb3261e);
}

QPixmap logo(int size, qreal pixelRatio) {
    QPixmap pixmap(QSize(size, size) * pixelRatio);
    pixmap.setDevicePixelRatio(pixelRatio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(size / 4.0, size / 4.0);
    painter.setPen(Qt::NoPen);
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column) {
            painter.setBrush(QColor(coloursOf(ColourMap::Viridis)[(column + 3 - row) * 36 + 36]));
            painter.drawRoundedRect(QRectF(column + 0.06, row + 0.06, 0.88, 0.88), 0.18, 0.18);
        }
    }
    return pixmap;
}

} // namespace tg::ui
