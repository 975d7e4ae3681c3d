#include "ui/support/text.h"

#include "core/text/text.h"

#include <QFileInfo>
#include <QLocale>

#include <cmath>

namespace tg::ui {

QString shownText(std::string_view text) {
    return QString::fromStdString(printable(text));
}

Location toLocation(const QString& text) {
    return text.toStdString();
}

QString folderOf(const Location& location) {
    return QFileInfo(QString::fromStdString(location.text())).path();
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

QString withDecimalPoint(QString typed) {
    return typed.replace(QLocale().decimalPoint(), ".");
}

double typedNumber(const QString& typed) {
    bool isNumber = false;
    const double number = withDecimalPoint(typed).toDouble(&isNumber);
    return isNumber ? number : NAN;
}

QString confidenceText(float confidence) {
    if (std::isnan(confidence))
        return {};
    // Rounding up would claim a certainty that the model lacks.
    return confidence > 0.99F && confidence < 1 ? u" 0.99+"_qs : u' ' + QString::number(confidence, 'f', 2);
}

} // namespace tg::ui
