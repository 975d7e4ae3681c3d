#pragma once

#include <QColor>

class QFontMetrics;
class QPalette;
class QPushButton;

namespace tg::ui {

/// Has the application draw its controls flat, in the colours of its palette, on every desktop.
void installStyle();

/// Fills a button with the accent colour, as the default button of a dialog is.
void markAsPrimary(QPushButton& button, bool isPrimary = true);
/// That of a button, a text box and a list of choices alike.
int controlHeight(const QFontMetrics& metrics);
/// `base`, with a `share` of `tint` in it.
QColor mixed(const QColor& base, const QColor& tint, float share);
/// For the lines between panels, and around lists.
QColor dividerColour(const QPalette& palette);

} // namespace tg::ui
