#include "app/window/bundled_qt.h"
#include "app/window/link.h"
#include "app/window/screenshot.h"
#include "app/window/window_socket.h"
#include "core/io/output/output_file.h"
#include "core/os/local_socket.h"
#include "core/os/this_process.h"
#include "core/samples/curation/edit_store.h"
#include "core/text/text.h"
#include "ui/shell/main_window.h"
#include "ui/shell/session/last_session.h"
#include "ui/state/view_flags.h"
#include "ui/support/text.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QLoggingCategory>
#include <QSettings>
#include <QSocketNotifier>
#include <QTemporaryDir>

namespace tg::ui {
namespace {

constexpr int failure = 2;

void declareOptions(QCommandLineParser& parser, const Features& features) {
    parser.setApplicationDescription(
        "Shows the arrays in tensor files and datasets. For scripts, see tensorglass-cli.");
    parser.addPositionalArgument("SOURCE", "Files, folders or addresses to open. The first is shown.",
                                 "[SOURCE...]");
    declareViewFlags(parser);
    for (const auto& feature : features)
        feature->declareFlags(parser);
    parser.addOptions({
        {"screenshot", "Save the window once its picture is fully drawn, and exit.", "OUT.png"},
        {"sample", "Open the built-in sample."},
        {"new-window", "Open a window of its own, though one is running."},
        {"reuse-window", "Open the sources in the running window, if there is one, and exit. At a shell's "
                         "prompt, this is the default."},
        {"names", "A JSON, YAML or text file that holds the names of features.", "FILE"},
        {"theme", "system, light or dark, for this run.", "THEME"},
        {"memory", "The memory budget, such as 256MiB (default: 512MiB).", "SIZE"},
        {"threads", "How many threads decode (default: one for each core).", "N"},
        {{"h", "help"}, "Print this help."},
        {"version", "Print the version."},
    });
    // Python's `show` and `snapshot` give the descriptors of a Link.
    for (const char* name : {"link", "link-offscreen"}) {
        QCommandLineOption option(name, {}, "REQUESTS,REPLIES");
        option.setFlags(QCommandLineOption::HiddenFromHelp);
        parser.addOption(option);
    }
}

WindowOptions windowOptions(const QCommandLineParser& parser) {
    WindowOptions options{
        parseResources(
            parser.isSet("memory") ? std::optional(parser.value("memory").toStdString()) : std::nullopt,
            parser.isSet("threads") ? std::optional(parser.value("threads").toLongLong()) : std::nullopt),
        parser.values("names")};
    if (parser.isSet("theme") && !QStringList{"system", "light", "dark"}.contains(parser.value("theme")))
        fail(ErrorKind::Usage, "--theme must be system, light or dark");
    return options;
}

std::vector<Location> locationsIn(const QCommandLineParser& parser) {
    std::vector<Location> locations;
    std::ranges::transform(parser.positionalArguments(), std::back_inserter(locations), toLocation);
    const bool hasViewFlags = std::ranges::any_of(
        parser.optionNames(), [](const QString& name) { return !name.endsWith(u"-window"); });
    // A shell's `step_*` puts step_1000 first, by no choice of the user's. Flags refer to the first as given.
    if (std::ranges::is_sorted(locations))
        std::ranges::sort(locations.begin() + (hasViewFlags && !locations.empty() ? 1 : 0), locations.end(),
                          naturallyBefore, &Location::text);
    if (parser.isSet("sample"))
        std::ranges::copy(sampleLocations(), std::back_inserter(locations));
    return locations;
}

/// The flags for the running window, if the sources are to go there.
std::optional<QStringList> flagsForJoining(const QCommandLineParser& parser,
                                           const std::vector<Location>& locations) {
    if (parser.isSet("new-window") && parser.isSet("reuse-window"))
        fail(ErrorKind::Usage, "give --new-window or --reuse-window, not both");
    // A script may be waiting for the window to close. An address may need this process's tokens.
    if ((!parser.isSet("reuse-window") && !os::isTypedAtPrompt()) || locations.empty() ||
        !std::ranges::all_of(locations, &Location::isPath))
        return std::nullopt;
    QStringList flags;
    for (const QString& name : parser.optionNames()) {
        if (name == u"array" || name == u"slice" || name == u"view")
            flags << "--" + name + "=" + parser.value(name);
        else if (name != u"reuse-window")
            return std::nullopt;
    }
    return flags;
}

/// Saves it even if it shows an error, which is then thrown.
void saveScreenshot(MainWindow& window, const std::string& path) {
    // Several times running, since laying out can start another read.
    QEventLoop loop;
    QTimer poll;
    int quietPolls = 0;
    QObject::connect(&poll, &QTimer::timeout, &loop, [&] {
        quietPolls = window.isDrawn() ? quietPolls + 1 : 0;
        if (quietPolls == 3)
            loop.quit();
    });
    poll.start(3);
    loop.exec();

    const QPixmap picture = window.grab();
    for (const JobRunner::Running& running : window.jobs().running())
        running.job->cancel();
    OutputFile out(path);
    out.write(pngOfScreen(picture.toImage()));
    out.commit();
    if (const std::optional<Error> error = window.error())
        throw *error;
}

/// Gives false if the running window has taken the work.
bool needsOwnWindow(const QCommandLineParser& parser, WindowSocket& socket,
                    const std::array<os::Descriptor, 2>& link) {
    if (parser.isSet("link"))
        return !socket.handOver(link[0], link[1]);
    const std::vector<Location> locations = locationsIn(parser);
    QStringList paths;
    for (const Location& location : locations)
        paths << QString::fromStdString(OpenSources::normalised(location).text());
    if (const std::optional<QStringList> flags = flagsForJoining(parser, locations);
        flags && socket.open(paths, *flags))
        return false;
    socket.claim();
    return true;
}

std::array<os::Descriptor, 2> linkIn(const QCommandLineParser& parser) {
    const QStringList numbers = (parser.value("link") + parser.value("link-offscreen")).split(u',');
    if (numbers.size() != 2)
        return {os::Descriptor(), os::Descriptor()};
    return {os::inherited(numbers[0].toInt()), os::inherited(numbers[1].toInt())};
}

/// Serves other processes until the window closes. Off screen, that is when Python has its picture.
int runLinked(MainWindow& window, std::optional<WindowSocket>& socket, std::array<os::Descriptor, 2> link) {
    Picks picks(window);
    auto links = std::make_unique<QObject>();
    if (socket && socket->listener() >= 0)
        acceptLinks(socket->listener(), window, picks, links.get());
    // Python never writes there, so this is its hanging up. It does so also when it is interrupted.
    if (!socket)
        QObject::connect(new QSocketNotifier(link[1].number(), QSocketNotifier::Read, links.get()),
                         &QSocketNotifier::activated, qApp, [] { QCoreApplication::exit(); });
    if (link[0])
        new Link(window, picks, std::move(link[0]), std::move(link[1]), links.get());
    const int status = QApplication::exec();
    // At once, so that nobody joins a window that is waiting for its jobs to end.
    links.reset();
    socket.reset();
    return status;
}

int run(int argc, char** argv) {
    QCommandLineParser parser;
    Features features = allFeatures();
    declareOptions(parser, features);
    {
        // Help and mistakes need no display.
        const QCoreApplication plain(argc, argv);
        if (!parser.parse(QCoreApplication::arguments()))
            fail(ErrorKind::Usage, "{} See --help.", parser.errorText().toStdString());
        if (parser.isSet("help") || parser.isSet("version")) {
            std::fputs(parser.isSet("help") ? qUtf8Printable(parser.helpText())
                                            : "tensorglass " TENSORGLASS_VERSION "\n",
                       stdout);
            return 0;
        }
    }
    const WindowOptions options = windowOptions(parser);
    const ShowAs firstView = readViewFlags(parser);
    const Interpretation interpretation = readInterpretation(parser);
    for (const auto& feature : features)
        feature->readFlags(parser);
    const bool isScreenshot = parser.isSet("screenshot") || parser.isSet("link-offscreen");
    if (parser.isSet("link-offscreen"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                            qEnvironmentVariableIsEmpty)) {
        if (!isScreenshot)
            fail(ErrorKind::Usage,
                 "there is no display to open a window on; use --screenshot or tensorglass-cli");
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }

    std::array<os::Descriptor, 2> link = linkIn(parser);
    std::optional<WindowSocket> socket;
    if (!isScreenshot && !needsOwnWindow(parser, socket.emplace(), link))
        return 0;
    if (isScreenshot) // The offscreen platform complains of what it lacks.
        QLoggingCategory::setFilterRules("default.warning=false");

    // A screenshot neither depends on the user's settings and edits, nor changes them.
    std::optional<QTemporaryDir> scratch;
    if (isScreenshot)
        scratch.emplace();
    if (isScreenshot && qEnvironmentVariableIsEmpty(editsFolderVariable))
        qputenv(editsFolderVariable, QFile::encodeName(scratch->filePath("edits")));

    prepareBundledQt();
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("tensorglass");
    QApplication::setApplicationName("tensorglass");
    QApplication::setDesktopFileName("org.tensorglass.Tensorglass");
    QApplication::setWindowIcon(QIcon(":/icons/tensorglass.png"));
    if (isScreenshot)
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, scratch->path());

    MainWindow window(options, std::move(features));
    if (parser.isSet("theme"))
        window.theme().choose(parser.value("theme"));
    const bool isDeferred = std::ranges::any_of(window.features(), &Feature::defersFirstView);
    window.showSources(locationsIn(parser), isDeferred ? ShowAs{firstView.array} : firstView, interpretation);
    if (isScreenshot)
        window.resize(MainWindow::usualSize);
    else
        window.fitToScreen();
    window.show();
    for (const auto& feature : window.features())
        feature->start(firstView);
    if (!isScreenshot && !parser.isSet("link") && window.sources().all().empty())
        window.findChild<LastSession*>()->restoreAtLaunch();
    if (!parser.isSet("screenshot"))
        return runLinked(window, socket, std::move(link));
    saveScreenshot(window, parser.value("screenshot").toStdString());
    return 0;
}

} // namespace
} // namespace tg::ui

int main(int argc, char** argv) {
    tg::os::configureProcess();
    const auto status = tg::capture([&] { return tg::ui::run(argc, argv); });
    if (!status)
        std::fputs(fmt::format("tensorglass: {}\n", tg::printable(status.error().message())).c_str(), stderr);
    return status ? *status : tg::ui::failure;
}
