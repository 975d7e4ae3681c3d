#include "ui/support/text.h"

#include "core/text/text.h"

#include <QLabel>
#include <QToolButton>

namespace tg::ui {

QString shownText(std::string_view text) {
    return QString::fromStdString(printable(text));
}

QString sentenceOf(const Error& error) {
    QString text = shownText(error.message());
    // A message may begin with a path or a name, whose case must stay.
    const QString firstWord = text.section(u' ', 0, 0);
    if (!firstWord.isEmpty() && std::ranges::all_of(firstWord, [](QChar c) { return c.isLetter(); }))
        text[0] = text[0].toUpper();
    return text + u'.';
}

QString plainToolTip(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString plainActionText(const QString& text) {
    return QString(text).replace(u'&', "&&");
}

QLabel* plainLabel(const QString& text, QWidget* parent) {
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* quietLabel(const QString& text, QWidget* parent) {
    QLabel* label = plainLabel(text, parent);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QToolButton* toolButton(const QString& text, const QString& help, bool checkable) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(help);
    button->setAccessibleName(help);
    button->setCheckable(checkable);
    button->setAutoRaise(true);
    return button;
}

} // namespace tg::ui
