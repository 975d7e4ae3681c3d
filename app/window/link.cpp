#include "app/window/link.h"

#include "app/window/screenshot.h"
#include "core/analysis/statistics/statistics_json.h"
#include "core/base/memory_location.h"
#include "core/engine/cells.h"
#include "core/os/local_socket.h"
#include "core/os/sealed_memory.h"
#include "core/os/socket.h"
#include "ui/support/text.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QDeadlineTimer>

namespace tg::ui {
namespace {

QStringList wordsOf(const Json& list) {
    QStringList words;
    for (const Json& word : list.list())
        words << QString::fromUtf8(word.string());
    return words;
}

Location locationOf(const Json& request) {
    const std::string source(request.textAt("source"));
    return request.find("path") ? OpenSources::normalised(QByteArray::fromHex(source.c_str()).toStdString())
                                : locationInMemory(source);
}

/// Or a loop that gives no name would fill the memory.
void closeOldestUnnamed(OpenSources& sources) {
    constexpr int kept = 16;
    // By their keys, as two may swap places when Python takes back the frames that are waiting.
    std::set<std::string> unnamed;
    for (const OpenSource& open : sources.all()) {
        if (isUnnamedInMemory(open.location))
            unnamed.insert(open.location.text());
    }
    if (std::ssize(unnamed) > kept)
        sources.close(*unnamed.begin());
}

struct ViewRequest {
    Destination destination = ShowArray{};
    std::optional<Interpretation> interpretation;
};

ViewRequest viewRequestOf(const QStringList& flags) {
    if (flags.isEmpty())
        return {};
    QCommandLineParser parser;
    declareViewFlags(parser);
    if (!parser.parse(QStringList{"tensorglass"} + flags))
        fail(ErrorKind::Usage, "{}", parser.errorText().chopped(1).toStdString());
    return {readViewFlags(parser), readInterpretation(parser)};
}

/// Of the array on show, or of each column if that is a table.
std::string statisticsOfShown(const ArrayPtr& shown, Job& job) {
    std::vector<ArrayPtr> arrays;
    for (const ColumnSlice& column :
         shown->table() ? columnsIn(*shown, Slice::all(shown->shape)) : std::vector{ColumnSlice{shown}})
        arrays.push_back(column.values);
    std::vector<std::string> objects;
    for (const ArrayPtr& array : arrays) {
        const Result<Statistics> figures = attempt([&] { return sharedStatistics(array, job); });
        objects.push_back(jsonObject(figures
                                         ? statisticsAsJson(*array, *figures)
                                         : JsonMembers{{"name", jsonString(array->name)},
                                                       {"error", jsonString(figures.error().message())}}));
    }
    return jsonArray(objects);
}

} // namespace

Link::Link(MainWindow& window, Picks& picks, os::Descriptor requests, os::Descriptor replies, QObject* owner)
    : QObject(owner), m_window(window), m_picks(picks), m_replies(std::move(replies)), m_work(window.jobs()) {
    m_poll.setTimerType(Qt::PreciseTimer);
    connect(&window.sources(), &OpenSources::closed, this, [this](const Location& location) {
        m_flags.erase(location);
        m_faults.erase(location);
    });
    listenTo(std::move(requests));
}

void Link::listenTo(os::Descriptor requests) {
    // The old one may be what has led here.
    if (m_notifier)
        m_notifier.release()->deleteLater();
    m_requests = std::move(requests);
    m_notifier = std::make_unique<QSocketNotifier>(m_requests.number(), QSocketNotifier::Read);
    connect(m_notifier.get(), &QSocketNotifier::activated, this, &Link::takeMessage);
    if (m_replies)
        send({});
}

void Link::takeMessage() {
    // No socket takes a longer one, unless its buffer has been enlarged.
    std::string text(256 * KiB, '\0');
    os::Descriptor attachment;
    const int64_t length = os::receive(m_requests.number(), std::as_writable_bytes(std::span(text)),
                                       os::Blocking::No, &attachment);
    // The sender has taken it back.
    if (length < 0 && errno == EAGAIN)
        return;
    m_notifier->setEnabled(false);
    const Result<Json> request =
        attempt([&] { return Json::parse(text.substr(0, std::max<int64_t>(length, 0)), "the request"); });
    if (!request)
        return deleteLater();
    if (const Result<Done> begun = capture([&] { act(*request, std::move(attachment)); }); !begun)
        finish(*request, begun.error());
}

void Link::act(const Json& request, os::Descriptor attachment) {
    const std::string_view verb = request.textAt("do");
    if (verb == "show")
        return show(request, std::move(attachment));
    if (verb == "open")
        return open(request);
    if (verb == "selection")
        return sendSelection(request);
    if (verb == "screenshot")
        return sendScreenshot(request);
    if (verb == "close")
        return close(request);
    if (verb == "reply here")
        m_replies = std::move(attachment);
    else if (verb == "listen here" && attachment)
        listenTo(std::move(attachment));
    else if (verb == "greet")
        send({});
    else
        fail(ErrorKind::Usage, "the window knows no request {}", inQuotes(verb));
    finish(request, JsonMembers());
}

void Link::show(const Json& request, os::Descriptor memory) {
    const Location location = locationOf(request);
    OpenSources& sources = m_window.sources();
    const QStringList flags = wordsOf(request.at("flags"));
    const bool isNew = !sources.find(location);
    // Flags that come with every frame must not undo what the user has done since the first.
    const bool hasOtherFlags = std::exchange(m_flags[location], flags) != flags && !flags.isEmpty();
    const bool comesForward = isNew || hasOtherFlags || !isInMemory(location);
    const Result<ViewRequest> view = attempt([&] { return viewRequestOf(flags); });
    const ViewRequest wanted = view && (isNew || hasOtherFlags) ? *view : ViewRequest();
    if (isInMemory(location))
        sources.supply(location, openerOfSharedMemory(memory), wanted.interpretation);
    else
        sources.open(location, wanted.interpretation);
    if (comesForward) {
        m_window.showSource(location, wanted.destination);
        m_window.raise();
    }
    closeOldestUnnamed(sources);
    m_faults.erase(location);
    if (!view) {
        m_faults.emplace(location, view.error());
        m_window.notify(sentenceOf(view.error()), true);
    }
    // Were each frame to cancel the drawing of the last, none might be seen.
    const auto isTaken = [this, location, isNew] {
        const OpenSource* open = m_window.sources().find(location);
        return !open ||
               (!open->isOpening() && (isNew || m_window.shown().location != location || m_window.isDrawn()));
    };
    once(
        isTaken, [this, request] { finish(request, JsonMembers()); }, 1000);
}

void Link::open(const Json& request) {
    std::vector<Location> locations;
    std::ranges::transform(wordsOf(request.at("locations")), std::back_inserter(locations), toLocation);
    const ViewRequest view = viewRequestOf(wordsOf(request.at("flags")));
    m_window.showSources(locations, view.destination, view.interpretation);
    m_window.setWindowState(m_window.windowState() & ~Qt::WindowMinimized);
    m_window.raise();
    m_window.activateWindow();
    once([this] { return std::ranges::none_of(m_window.sources().all(), &OpenSource::isOpening); },
         [this, request] { finish(request, JsonMembers()); });
}

const OpenSource& Link::sourceOf(const Json& request) const {
    const OpenSource* open = m_window.sources().find(locationOf(request));
    if (!open)
        fail(ErrorKind::Usage, "{} has been closed", inQuotes(request.textAt("name")));
    if (open->error && !open->isOpening())
        throw *open->error;
    return *open;
}

void Link::sendSelection(const Json& request) {
    const auto isSettled = [this, location = sourceOf(request).location] {
        const OpenSource* open = m_window.sources().find(location);
        return !open || (!open->isOpening() && !m_window.samples().isBusy());
    };
    const auto answer = [this, request] {
        const OpenSource& open = sourceOf(request);
        m_work.start(
            {},
            [pick = m_picks.of(open.location), source = open.source](Job& job) {
                return jsonObject(pick.asJson(*source, job));
            },
            [this, request](const Result<std::string>& text) {
                text ? finish(request, JsonMembers(), *text) : finish(request, text.error());
            });
    };
    // Flags may select something, once the picture has been drawn. A map may take minutes for that.
    const auto isReady = [=, this, patience = QDeadlineTimer(2000)] {
        return isSettled() && (m_window.isDrawn() || m_window.shown().location != locationOf(request) ||
                               patience.hasExpired());
    };
    once(isReady, [=, this] {
        if (const Result<Done> begun = attempt(answer); !begun)
            finish(request, begun.error());
    });
}

void Link::sendScreenshot(const Json& request) {
    const Location location = sourceOf(request).location;
    if (m_window.shown().location != location)
        m_window.showSource(location);
    // The histogram begins only after a pause.
    const auto isAtRest = [this, pause = QDeadlineTimer(0), hasBegun = false]() mutable {
        if (!std::exchange(hasBegun, true) || !m_window.jobs().running().empty() || !m_window.isDrawn())
            pause.setRemainingTime(150);
        return pause.hasExpired();
    };
    const auto grab = [this, request, location](JsonMembers members) {
        const std::optional<Error> error =
            m_faults.contains(location) ? m_faults.at(location) : m_window.error();
        if (error)
            members.emplace_back("error", jsonString(printable(error->message())));
        m_work.start(
            {Priority::Background},
            [picture = m_window.grab().toImage()](Job&) { return pngOfScreen(picture); },
            [=, this](const Result<std::string>& png) {
                png ? finish(request, members, *png) : finish(request, png.error());
            });
    };
    once([this] { return m_window.isDrawn(); },
         [=, this] {
             const ArrayPtr shown = m_window.shown().array;
             if (!request.boolAt("statistics").value_or(false) || !shown)
                 return grab({});
             // The inspector is waiting for the same pass.
             m_work.start(
                 {Priority::Background}, [shown](Job& job) { return statisticsOfShown(shown, job); },
                 [=, this](const Result<std::string>& figures) {
                     once(
                         isAtRest,
                         [=] {
                             grab({{"statistics", figures ? *figures : "[]"}});
                         },
                         3000);
                 });
         });
}

void Link::close(const Json& request) {
    m_window.sources().close(locationOf(request));
    const bool quits = m_window.sources().all().empty() && m_window.close();
    finish(request, JsonMembers{{"quits", quits ? "true" : "false"}});
}

void Link::once(std::function<bool()> holds, std::function<void()> next, int longest) {
    m_poll.disconnect();
    connect(&m_poll, &QTimer::timeout, this,
            [this, holds = std::move(holds), next = std::move(next), deadline = QDeadlineTimer(longest),
             quietPolls = 0]() mutable {
                quietPolls = holds() ? quietPolls + 1 : 0;
                if (quietPolls < 3 && !deadline.hasExpired())
                    return;
                m_poll.stop();
                // It may wait again, which ends this connection.
                QTimer::singleShot(0, this, next);
            });
    m_poll.start(1);
}

void Link::finish(const Json& request, const Result<JsonMembers>& answer, std::string_view payload) {
    if (const std::optional<Json> id = request.find("id")) {
        JsonMembers members =
            answer ? *answer : JsonMembers{{"error", jsonString(printable(answer.error().message()))}};
        members.emplace_back("id", jsonString(id->text()));
        send(members, payload);
    } else if (!answer) {
        m_window.notify(sentenceOf(answer.error()), true);
    }
    m_notifier->setEnabled(true);
}

/// All of it goes in shared memory, so that sending never waits for the reader: a line of JSON, and the
/// payload.
void Link::send(const JsonMembers& members, std::string_view payload) const {
    const os::Descriptor memory = os::sealedMemoryOf(jsonObject(members).append("\n").append(payload));
    os::send((m_replies ? m_replies : m_requests).number(), "!", os::Blocking::No,
             memory ? std::optional(memory.number()) : std::nullopt);
}

void acceptLinks(int listener, MainWindow& window, Picks& picks, QObject* owner) {
    QObject::connect(new QSocketNotifier(listener, QSocketNotifier::Read, owner), &QSocketNotifier::activated,
                     owner, [=, &window, &picks] {
                         if (os::Descriptor socket = os::acceptOwnUser(listener))
                             new Link(window, picks, std::move(socket), os::Descriptor(), owner);
                     });
}

} // namespace tg::ui
