#pragma once

#include "ui/sources/open_sources.h"

#include <QVariant>

namespace tg::ui {

// How each kind of row in the source tree looks, by Qt::ItemDataRole.

QVariant sourceCell(const OpenSource& source, int role);
QVariant entryCell(const Entry& entry, int column, int role);
QVariant noteCell(const std::string& text, int role);

} // namespace tg::ui
