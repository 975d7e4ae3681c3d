#include "ui/state/open_sources.h"

#include "core/base/memory_location.h"
#include "ui/support/text.h"

#include <QRegularExpression>

namespace tg::ui {
namespace {

/// Hugging Face's cache names a snapshot by its commit. This gives "owner/name", and the way on from there.
QString nameInHubCache(const QString& location) {
    static const QRegularExpression snapshot(
        QStringLiteral(R"((?:^|/)(?:models|datasets|spaces)--([^/]+)/snapshots/[^/]+(.*?)/*\z)"));
    const QRegularExpressionMatch match = snapshot.match(location);
    if (!match.hasMatch() || match.captured(2).contains("/.."))
        return {};
    return match.captured(1).replace("--", "/") + match.captured(2);
}

} // namespace

QString OpenSource::title() const {
    if (isInMemory(location))
        return shownText(titleInMemory(location));
    const QString shown = QString::fromStdString(location.text());
    QString name = nameInHubCache(shown);
    if (name.isEmpty())
        name = shown.section(u'/', -1, -1, QString::SectionSkipEmpty);
    return shownText((name.isEmpty() ? shown : name).toStdString());
}

} // namespace tg::ui
