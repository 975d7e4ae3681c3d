#pragma once

#include "core/base/error.h"

#include <QString>

class QLabel;
class QToolButton;
class QWidget;

namespace tg::ui {

/// Core's text for a widget, with control characters escaped.
QString shownText(std::string_view text);
/// An error as a sentence, with its full stop.
QString sentenceOf(const Error& error);
/// Qt renders a tooltip that looks like markup, and treats & in a menu or button as a shortcut.
QString plainToolTip(const QString& text);
QString plainActionText(const QString& text);

/// A label that never takes its text for markup.
QLabel* plainLabel(const QString& text = {}, QWidget* parent = nullptr);
/// The same in a quieter colour, for hints.
QLabel* quietLabel(const QString& text = {}, QWidget* parent = nullptr);
/// A flat button whose `help` is its tooltip and accessible name.
QToolButton* toolButton(const QString& text, const QString& help, bool checkable = false);

} // namespace tg::ui
