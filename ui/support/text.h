#pragma once

#include "core/base/error.h"
#include "core/base/location.h"

#include <QString>

namespace tg::ui {

/// Core's text for a widget, with control characters escaped.
QString shownText(std::string_view text);
/// Of what a user has typed, dropped or picked.
Location toLocation(const QString& text);
/// The folder that holds it, for a file dialog to start in.
QString folderOf(const Location& location);
/// An error as a sentence, with its full stop.
QString sentenceOf(const Error& error);
/// Qt renders a tooltip that looks like markup, and treats & in a menu or button as a shortcut.
QString plainToolTip(const QString& text);
QString plainActionText(const QString& text);

/// Numbers are shown as Python writes them, but the user's own decimal mark may be typed too.
QString withDecimalPoint(QString typed);
/// NaN if it is not a number.
double typedNumber(const QString& typed);

/// After a prediction, with a space before it. Empty for NaN.
QString confidenceText(float confidence);

} // namespace tg::ui
