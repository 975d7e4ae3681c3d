#include "tests/support/mirror.h"

#include "tests/support/files.h"
#include "tests/support/mirror_faults.h"

#include <QNetworkProxy>
#include <QRegularExpression>
#include <QTcpServer>
#include <QTcpSocket>
#include <QUrl>
#include <fmt/core.h>

#include <filesystem>

namespace tg::test {
namespace {

constexpr int pollMilliseconds = 10;

class Listener final : public QTcpServer {
public:
    std::function<void(qintptr)> accept;

protected:
    void incomingConnection(qintptr descriptor) override { accept(descriptor); }
};

MirrorRequest requestIn(const QString& head) {
    const auto field = [&](const char* pattern) {
        return QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption).match(head);
    };
    const auto range = field(R"(\nrange: bytes=(\d+)-(\d+)?)");
    return {head.section(u' ', 1, 1).toStdString(), range.captured(1).toLongLong(),
            range.hasCaptured(2) ? std::optional<int64_t>(range.captured(2).toLongLong()) : std::nullopt,
            field(R"(\nauthorization: ([^\r]*))").captured(1).toStdString()};
}

void applyRange(MirrorReply& reply, const MirrorRequest& request) {
    if (reply.status != 200 || !reply.honoursRange || (request.from == 0 && !request.last))
        return;
    const int64_t size = std::ssize(reply.body);
    const int64_t last = std::min(request.last.value_or(size), size - 1);
    reply.status = request.from < size ? 206 : 416;
    reply.headers += request.from < size
                         ? fmt::format("Content-Range: bytes {}-{}/{}\r\n", request.from, last, size)
                         : fmt::format("Content-Range: bytes */{}\r\n", size);
    reply.body = request.from < size ? reply.body.substr(request.from, last + 1 - request.from) : "";
}

/// The head, and as much of the body as comes before any break.
std::string onTheWire(const MirrorReply& reply) {
    if (reply.status == noAnswer)
        return {};
    std::string length = fmt::format("Content-Length: {}\r\n", reply.body.size());
    std::string body = reply.body.substr(0, reply.breaksAfter);
    if (reply.headers.find(inChunks) != std::string::npos) {
        length.clear();
        body = fmt::format("{:x}\r\n{}{}", reply.body.size(), body,
                           body.size() == reply.body.size() ? "\r\n0\r\n\r\n" : "");
    }
    return fmt::format("HTTP/1.1 {} Status\r\n{}{}\r\n", reply.status, length, reply.headers) + body;
}

} // namespace

Mirror::Mirror(Answer answer)
    : m_answer(std::move(answer)), m_thread([this](const std::stop_token& stop) { listen(stop); }) {
    m_port.wait(-1);
    if (m_port == 0)
        throw std::runtime_error("cannot listen on loopback");
}

Mirror::Mirror() : Mirror([](const MirrorRequest& request, size_t) { return fashionReply(request); }) {}

std::string Mirror::url() const {
    return fmt::format("http://127.0.0.1:{}", port());
}

std::vector<MirrorRequest> Mirror::requests() const {
    const std::scoped_lock lock(m_mutex);
    return m_requests;
}

void Mirror::listen(const std::stop_token& stop) {
    std::vector<std::jthread> servers;
    Listener listener;
    listener.accept = [&](qintptr descriptor) {
        ++m_connections;
        servers.emplace_back([this, descriptor, stop] { serve(descriptor, stop); });
    };
    listener.setProxy(QNetworkProxy::NoProxy);
    m_port = listener.listen(QHostAddress::LocalHost) ? listener.serverPort() : 0;
    m_port.notify_all();
    while (!stop.stop_requested())
        listener.waitForNewConnection(pollMilliseconds);
}

MirrorReply Mirror::answer(const MirrorRequest& request) {
    std::unique_lock lock(m_mutex);
    const size_t earlier = m_requests.size();
    m_requests.push_back(request);
    lock.unlock();
    MirrorReply reply = m_answer(request, earlier);
    applyRange(reply, request);
    m_bytesSent += static_cast<int64_t>(std::min(reply.body.size(), reply.breaksAfter));
    return reply;
}

void Mirror::serve(intptr_t descriptor, const std::stop_token& stop) {
    QTcpSocket socket;
    socket.setSocketDescriptor(descriptor);
    socket.setSocketOption(QAbstractSocket::LowDelayOption, 1);
    const auto isOpen = [&] {
        return !stop.stop_requested() && socket.state() == QTcpSocket::ConnectedState;
    };
    for (QString head; isOpen();) {
        socket.waitForReadyRead(pollMilliseconds);
        head += QString::fromLatin1(socket.readAll());
        if (!head.contains(u"\r\n\r\n"))
            continue;
        const MirrorReply reply = answer(requestIn(std::exchange(head, {})));
        const bool breaks = reply.breaksAfter < reply.body.size() || reply.status == noAnswer;
        socket.write(QByteArray::fromStdString(onTheWire(reply)));
        while (socket.bytesToWrite() > 0 && isOpen())
            socket.waitForBytesWritten(pollMilliseconds);
        if (!breaks)
            continue;
        while (reply.stalls && isOpen())
            socket.waitForReadyRead(pollMilliseconds);
        return;
    }
}

Mirror::Answer servingFolder(std::string folder) {
    return [folder = std::move(folder)](const MirrorRequest& request, size_t) {
        const std::string path = folder + QUrl(QString::fromStdString(request.target)).path().toStdString();
        return std::filesystem::is_regular_file(path) ? MirrorReply{readFile(path)}
                                                      : MirrorReply{.status = 404};
    };
}

MirrorReply fashionReply(const MirrorRequest& request) {
    const std::string path = fashionMnist(std::filesystem::path(request.target).filename());
    return std::filesystem::is_regular_file(path) ? MirrorReply{readFile(path)} : MirrorReply{.status = 404};
}

} // namespace tg::test
