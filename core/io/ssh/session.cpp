#include "core/io/ssh/session.h"

#include <algorithm>
#include <deque>

namespace tg::ssh {
namespace {

/// Twice the window of ssh's channel, which keeps that full. More would only hold up the next request, since
/// replies come in order and a read cannot be taken back.
constexpr int64_t mostBytesInFlight = 4 * MiB;

} // namespace

Pending::~Pending() {
    if (!m_session)
        return;
    capture([&] {
        const std::scoped_lock lock(m_session->m_mutex);
        Session::Request& request = m_session->m_requests.at(m_id);
        request.isWanted = false;
        if (request.reply)
            m_session->deliver(*std::exchange(request.reply, std::nullopt));
    });
}

Reply Pending::get(const Job& job) {
    std::unique_lock lock(m_session->m_mutex);
    const auto request = m_session->m_requests.find(m_id);
    m_session->waitUntil([&] { return request->second.reply.has_value(); }, lock, job);
    Reply reply = std::move(*request->second.reply);
    std::exchange(m_session, nullptr)->m_requests.erase(request);
    return reply;
}

Session::Session(const Destination& destination, Prompts prompts, Patience patience, const Job& job)
    : m_transport(destination, prompts), m_longestSilence(patience.login) {
    m_transport.send(static_cast<char>(PacketType::Init) + bigEndian(protocolVersion, 4));
    std::optional<Reply> greeting;
    for (const auto began = std::chrono::steady_clock::now(); !greeting; greeting = receive(began))
        job.checkCancelled();
    if (greeting->type != PacketType::Version || greeting->id != protocolVersion)
        fail(ErrorKind::Unsupported, "the server does not speak version {} of SFTP", protocolVersion);
    m_longestSilence = patience.silence;
    const std::string limits = "limits@openssh.com";
    if (std::ranges::count(greeting->names, limits, &NamedInfo::name) > 0)
        m_limits = ServerLimits::of(ask(PacketType::Extended, limits).get(job));
}

bool Session::hasFailed() const {
    const std::scoped_lock lock(m_mutex);
    return m_failure.has_value();
}

Pending Session::ask(PacketType type, std::string_view subject) {
    constexpr uint32_t toRead = 1;
    const std::string flagsAndAttributes =
        type == PacketType::Open ? bigEndian(toRead, 4) + bigEndian(0, 4) : "";
    const std::scoped_lock lock(m_mutex);
    return {*this, send(type, counted(subject) + flagsAndAttributes, Request())};
}

Pending Session::read(const std::string& handle, int64_t offset, int64_t length, const Job& job) {
    std::unique_lock lock(m_mutex);
    // A small read, as of a header, need not wait its turn among the large ones.
    const int64_t most = length <= 64 * KiB ? mostBytesInFlight + 256 * KiB : mostBytesInFlight;
    waitUntil([&] { return m_bytesInFlight + length <= most; }, lock, job);
    return {*this, send(PacketType::Read, counted(handle) + bigEndian(offset, 8) + bigEndian(length, 4),
                        Request{.readBytes = length})};
}

void Session::close(const std::string& handle) {
    const std::scoped_lock lock(m_mutex);
    send(PacketType::Close, counted(handle), Request{.isWanted = false});
}

uint32_t Session::send(PacketType type, const std::string& fields, Request request) {
    const uint32_t id = m_nextId++;
    m_bytesInFlight += request.readBytes;
    m_requests[id] = std::move(request);
    m_transport.send(static_cast<char>(type) + bigEndian(id, 4) + fields);
    return id;
}

void Session::waitUntil(const std::function<bool()>& isReady, std::unique_lock<std::mutex>& lock,
                        const Job& job) {
    const auto began = std::chrono::steady_clock::now();
    while (!isReady()) {
        // Ctrl-C ends ssh too, which is no fault of the connection.
        job.checkCancelled();
        if (m_failure && m_isLost)
            throw ConnectionLost(m_failure->cause());
        if (m_failure)
            throw Error(*m_failure);
        if (m_isReceiving) {
            m_changed.wait_for(lock, std::chrono::milliseconds(10));
            continue;
        }
        m_isReceiving = true;
        try {
            lock.unlock();
            std::optional<Reply> reply = receive(began);
            lock.lock();
            if (reply)
                deliver(std::move(*reply));
        } catch (const Error& error) {
            if (!lock)
                lock.lock();
            m_failure = error;
            m_isLost = dynamic_cast<const ConnectionLost*>(&error) != nullptr;
        } catch (...) {
            if (!lock)
                lock.lock();
            m_failure = currentError();
        }
        m_isReceiving = false;
        m_changed.notify_all();
    }
}

std::optional<Reply> Session::receive(std::chrono::steady_clock::time_point waitBegan) {
    if (const std::optional<Bytes> packet = m_transport.receive())
        return parseReply(*packet);
    if (std::chrono::steady_clock::now() - std::max(waitBegan, m_transport.lastHeard()) > m_longestSilence)
        throw m_transport.giveUp(fmt::format("the server has not answered ssh for {:g} s",
                                             std::chrono::duration<double>(m_longestSilence).count()));
    return std::nullopt;
}

void Session::deliver(Reply reply) {
    const auto found = m_requests.find(reply.id);
    if (found == m_requests.end() || found->second.reply)
        fail(ErrorKind::Io, "the server answered an SFTP request that was not made");
    Request& request = found->second;
    m_bytesInFlight -= std::exchange(request.readBytes, 0);
    if (request.isWanted) {
        request.reply = std::move(reply);
        return;
    }
    m_requests.erase(found);
    if (reply.type == PacketType::Handle)
        send(PacketType::Close, counted(reply.text), Request{.isWanted = false});
}

Handle::~Handle() {
    capture([&] { m_session->close(m_name); });
}

std::vector<Reply> askAbout(Session& session, PacketType type, const std::vector<std::string>& paths,
                            const Job& job) {
    constexpr size_t mostInFlight = 2048;
    std::vector<Reply> replies;
    std::deque<Pending> asked;
    while (replies.size() < paths.size()) {
        while (asked.size() < mostInFlight && replies.size() + asked.size() < paths.size())
            asked.push_back(session.ask(type, paths[replies.size() + asked.size()]));
        replies.push_back(asked.front().get(job));
        asked.pop_front();
    }
    return replies;
}

} // namespace tg::ssh
