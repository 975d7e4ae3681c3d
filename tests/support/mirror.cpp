#include "tests/support/mirror.h"

#include "tests/support/files.h"

#include <QNetworkProxy>
#include <QRegularExpression>
#include <QTcpServer>
#include <QTcpSocket>
#include <fmt/core.h>

#include <filesystem>

namespace tg::test {
namespace {

constexpr int pollMilliseconds = 10;

std::string wireForm(MirrorReply reply, int64_t from) {
    const int64_t size = std::ssize(reply.body);
    if (reply.status == 200 && reply.honoursRange && from > 0) {
        reply.status = from < size ? 206 : 416;
        reply.headers +=
            from < size ? fmt::format("Content-Range: bytes {}-{}/{}\r\n", from, size - 1, size) : "";
        reply.body.erase(0, from);
    }
    return fmt::format("HTTP/1.1 {} Status\r\nContent-Length: {}\r\nConnection: close\r\n{}\r\n",
                       reply.status, reply.body.size(), reply.headers) +
           reply.body.substr(0, reply.breaksAfter);
}

} // namespace

Mirror::Mirror(Answer answer)
    : m_answer(std::move(answer)), m_thread([this](const std::stop_token& stop) { serve(stop); }) {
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

void Mirror::serve(const std::stop_token& stop) {
    const QRegularExpression range(QStringLiteral(R"((?i)\nrange: bytes=(\d+)-)"));
    QTcpServer server;
    server.setProxy(QNetworkProxy::NoProxy);
    m_port = server.listen(QHostAddress::LocalHost) ? server.serverPort() : 0;
    m_port.notify_all();
    while (!stop.stop_requested()) {
        if (!server.hasPendingConnections() && !server.waitForNewConnection(pollMilliseconds))
            continue;
        const std::unique_ptr<QTcpSocket> socket(server.nextPendingConnection());
        const auto isOpen = [&] {
            return !stop.stop_requested() && socket->state() == QTcpSocket::ConnectedState;
        };
        QString head;
        while (!head.contains(u"\r\n\r\n") && isOpen()) {
            socket->waitForReadyRead(pollMilliseconds);
            head += QString::fromLatin1(socket->readAll());
        }
        if (!isOpen())
            continue;
        const MirrorRequest request{head.section(u' ', 1, 1).toStdString(),
                                    range.match(head).captured(1).toLongLong()};
        const size_t earlier = requests().size();
        {
            const std::scoped_lock lock(m_mutex);
            m_requests.push_back(request);
        }
        const MirrorReply reply = m_answer(request, earlier);
        socket->write(QByteArray::fromStdString(wireForm(reply, request.from)));
        while (socket->bytesToWrite() > 0 && isOpen())
            socket->waitForBytesWritten(pollMilliseconds);
        // Qt may drop the bytes that arrive together with a break, so let the client take them first.
        if (static_cast<size_t>(reply.breaksAfter) < reply.body.size())
            socket->waitForReadyRead(200);
        while (reply.stalls && isOpen())
            socket->waitForReadyRead(pollMilliseconds);
    }
}

MirrorReply fashionReply(const MirrorRequest& request) {
    const std::string path = fashionMnist(std::filesystem::path(request.target).filename());
    return std::filesystem::is_regular_file(path) ? MirrorReply{readFile(path)} : MirrorReply{.status = 404};
}

} // namespace tg::test
