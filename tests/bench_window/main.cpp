// bench-window NAME FILE works the real window, and prints a line of JSON for each thing that it measures.
#include "core/os/this_process.h"
#include "tests/bench_window/session.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>

int main(int argc, char** argv) {
    tg::os::configureProcess();
    using namespace tg::bench;
    const QApplication application(argc, argv);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    const std::map<QString, void (*)(Session&, const tg::Location&)> uses{
        {"open", openFile},         {"planes", stepThroughPlanes}, {"play", playPlanes},
        {"gallery", scrollGallery}, {"expand", expandLastGroup},   {"tree", browseTree},
        {"watch-map", watchMap},    {"work-map", workMap},         {"thumbnails", browseThumbnails}};
    const auto outcome = tg::capture([&] {
        Session session;
        uses.at(QApplication::arguments().value(1))(session,
                                                    QApplication::arguments().value(2).toStdString());
    });
    if (!outcome)
        fmt::print(stderr, "bench-window: {}\n", outcome.error().message());
    return outcome ? 0 : 2;
}
