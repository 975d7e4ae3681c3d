#include "tests/support/cli.h"

#include "tests/support/files.h"

#include <QProcess>

namespace tg::test {

CliResult runCli(const std::vector<std::string>& arguments, const std::vector<std::string>& environment) {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const std::string& entry : environment) {
        const QString text = QString::fromStdString(entry);
        variables.insert(text.section(u'=', 0, 0), text.section(u'=', 1));
    }
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(argument);

    QProcess process;
    process.setProcessEnvironment(variables);
    process.start(QString::fromStdString(program("tensorglass-cli")), words);
    const bool ended = process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

} // namespace tg::test
