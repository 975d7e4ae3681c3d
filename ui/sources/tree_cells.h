#pragma once

#include "ui/sources/badges.h"
#include "ui/sources/open_sources.h"

#include <QVariant>

namespace tg::ui {

/// The one badge that is no sign of a fault.
inline const QString constantBadge = QStringLiteral("const");

// How each kind of row in the source tree looks, by Qt::ItemDataRole.

QVariant sourceCell(const OpenSource& source, const std::optional<Totals>& totals, const Badge& badge,
                    int role);
QVariant entryCell(const Entry& entry, const Badge& badge, int column, int role);
QVariant noteCell(const std::string& text, int role);

} // namespace tg::ui
