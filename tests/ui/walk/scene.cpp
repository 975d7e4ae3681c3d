#include "tests/ui/walk/scene.h"

#include "ui/shell/main_window.h"
#include "ui/state/view_flags.h"
#include "ui/support/text.h"

#include <QCommandLineParser>
#include <QRegularExpression>

namespace tg::test {

void launch(ui::MainWindow& window, const QStringList& words) {
    QCommandLineParser parser;
    ui::declareViewFlags(parser);
    if (!parser.parse(QStringList{"tensorglass"} + words))
        fail(ErrorKind::Usage, "{}", parser.errorText().toStdString());
    std::vector<Location> locations;
    std::ranges::transform(parser.positionalArguments(), std::back_inserter(locations), ui::toLocation);
    window.showSources(locations, ui::readViewFlags(parser), ui::readInterpretation(parser));
}

QList<std::pair<QString, QString>> viewFlags() {
    QCommandLineParser parser;
    ui::declareViewFlags(parser);
    QList<std::pair<QString, QString>> flags;
    for (const auto& match :
         QRegularExpression(R"((?m)^  (--[\w-]+)(?: <(\S+)>)?)").globalMatch(parser.helpText()))
        flags.emplaceBack(match.captured(1), match.captured(2));
    return flags;
}

} // namespace tg::test
