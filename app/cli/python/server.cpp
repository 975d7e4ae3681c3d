#include "app/cli/python/server.h"

#include "app/cli/coverage_report.h"
#include "app/cli/python/descriptions.h"
#include "app/cli/python/value_sender.h"
#include "app/cli/source_arguments.h"
#include "core/analysis/statistics/statistics_json.h"
#include "core/os/local_socket.h"
#include "core/samples/samples.h"
#include "core/work/runtime.h"

#include <QByteArray>

#include <thread>

namespace tg::cli {
namespace {

/// Names and paths are bytes, which JSON lacks.
std::string bytesOfHex(std::string_view hex) {
    return QByteArray::fromHex(QByteArray(hex.data(), std::ssize(hex))).toStdString();
}

/// Each request says how to open its source, so one from a worker process needs nothing to have gone before.
class ServedSources {
public:
    SourcePtr get(const Json& wanted, Job& job) {
        const std::string token(wanted.textAt("token"));
        if (const std::scoped_lock lock(m_mutex); m_open.contains(token))
            return m_open.at(token);
        SourceArguments arguments;
        arguments.location = bytesOfHex(wanted.textAt("location"));
        arguments.isRaw = wanted.boolAt("raw").value_or(false);
        arguments.isStacked = wanted.boolAt("stack").value_or(false);
        if (const std::string_view dtype = wanted.textAt("dtype"); !dtype.empty())
            arguments.dtype = dtype;
        for (const Json& path : wanted.at("names").list())
            arguments.nameFiles.push_back(bytesOfHex(path.string()));
        const SourcePtr source = arguments.open(job);
        source->index(job);
        const std::scoped_lock lock(m_mutex);
        return m_open.try_emplace(token, source).first->second;
    }

    /// All whose tokens begin so.
    void close(const std::string& start) {
        std::vector<SourcePtr> closing;
        const std::scoped_lock lock(m_mutex);
        for (auto entry = m_open.lower_bound(start); entry != m_open.end() && entry->first.starts_with(start);
             entry = m_open.erase(entry))
            closing.push_back(std::move(entry->second));
    }

private:
    std::mutex m_mutex;
    std::map<std::string, SourcePtr> m_open;
};

class PythonConnection {
public:
    PythonConnection(os::Descriptor socket, ServedSources& sources, Runtime& runtime)
        : m_socket(std::move(socket)), m_channel(m_socket.number()), m_sources(sources), m_runtime(runtime) {}

    void serve() {
        // Python hangs up when it is interrupted.
        const std::jthread watcher([this] {
            os::waitForHangUp(m_socket.number());
            const std::scoped_lock lock(m_mutex);
            m_hasHungUp = true;
            if (m_job)
                m_job->cancel();
        });
        while (capture([this] { answerOne(); })) {
        }
        os::hangUp(m_socket.number());
    }

private:
    void answerOne() {
        std::string text;
        m_channel.receive([&](int64_t length) {
            text.resize(length);
            return std::span(reinterpret_cast<uint8_t*>(text.data()), text.size());
        });
        const Json request = Json::parse(text, "the request");
        // What a small read decodes is cached, as its neighbours are likely to follow.
        const auto job = std::make_shared<Job>(
            m_runtime, request.boolAt("small").value_or(false) ? Priority::OnScreen : Priority::Background);
        if (const std::scoped_lock lock(m_mutex); (m_job = job), m_hasHungUp)
            throw os::BrokenChannel{};
        const Result<JsonMembers> members = capture([&] { return answerTo(request, *job); });
        m_channel.send(jsonObject(
            members ? *members : JsonMembers{{"error", jsonString(printable(members.error().message()))}}));
    }

    JsonMembers answerTo(const Json& request, Job& job) {
        const SourcePtr source = m_sources.get(request.at("source"), job);
        const std::string_view verb = request.textAt("do");
        ValueSender sender(m_channel, job);
        if (verb == "open")
            return {{"format", jsonString(source->format())},
                    {"attrs", attributesAsJson(source->attributes())},
                    {"unread", asJson(Coverage::of(*source, job).unread)}};
        if (verb == "list") {
            sender.sendNames(*source);
            return {};
        }
        ArrayPtr array = source->resolve(bytesOfHex(request.textAt("name")), job);
        if (const std::optional<Json> column = request.find("column"); array && column) {
            const auto place = static_cast<size_t>(column->size());
            array = array->table() && place < array->table()->columns.size()
                        ? array->table()->columns[place].values
                        : nullptr;
        }
        if (verb == "describe")
            return array ? descriptionOf(*array) : JsonMembers();
        // A source is opened anew in another process, and may have changed by then.
        if (!array || array->shape != request.at("shape").sizes() ||
            array->typeName() != request.textAt("stored"))
            fail(ErrorKind::Changed, "the source has changed since it was opened; open it again");
        if (const Error* problem = array->problem())
            throw problem->within(array->place());
        if (verb == "stats")
            return statisticsAsJson(*array, computeStatistics(*array, wholeBox(array->shape), job));
        Box box;
        for (const Json& range : request.at("box").list()) {
            const std::vector<int64_t> numbers = range.integers();
            // What does not count may be any number, and would overflow an offset.
            const int64_t count = numbers.at(2);
            box.push_back({count == 0 ? 0 : numbers[0], count <= 1 ? 1 : numbers[1], count});
        }
        if (const std::optional<Json> rows = request.find("rows"))
            array = gatheredSamples(array, rows->sizes(), m_runtime);
        sender.sendValues(array, box);
        return {};
    }

    os::Descriptor m_socket;
    os::Channel m_channel;
    ServedSources& m_sources;
    Runtime& m_runtime;
    std::mutex m_mutex;
    std::shared_ptr<Job> m_job;
    bool m_hasHungUp = false;
};

} // namespace

void servePython(int control) {
    const os::Descriptor parent = os::inherited(control);
    Runtime runtime;
    ServedSources sources;
    // "!" brings a connection. Any other message begins the tokens of sources to let go of: at once, or when
    // the socket that it brings is closed.
    for (std::array<char, 64> message{};;) {
        os::Descriptor socket;
        const int64_t length = os::receive(parent.number(), std::as_writable_bytes(std::span(message)),
                                           os::Blocking::Yes, &socket);
        if (length <= 0)
            std::_Exit(0);
        const std::string text(message.data(), length);
        if (!socket) {
            sources.close(text);
            continue;
        }
        auto serve = [&sources, &runtime, text, own = std::move(socket)]() mutable {
            if (text == "!")
                return PythonConnection(std::move(own), sources, runtime).serve();
            os::waitForHangUp(own.number());
            sources.close(text);
        };
        // Without a thread, the socket closes and that call fails.
        capture([&] { std::thread([work = std::move(serve)]() mutable { capture(work); }).detach(); });
    }
}

} // namespace tg::cli
