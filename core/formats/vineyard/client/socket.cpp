#include "core/formats/vineyard/client/socket.h"

#include "core/base/error.h"
#include "core/io/bytes/file_source.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QDeadlineTimer>

#include <thread>

namespace tg::vineyard {
namespace {

constexpr std::chrono::milliseconds cancelInterval{10};

[[noreturn]] void failToConnect(int code) {
    if (code == ENOENT || code == ECONNREFUSED)
        fail(ErrorKind::Io, "no Vineyard server is listening there ({})", systemReason(code));
    fail(ErrorKind::Io, "cannot connect to the server: {}", systemReason(code));
}

} // namespace

Socket::Socket(const Address& address, std::chrono::seconds patience, const Job& job) : m_patience(patience) {
    job.checkCancelled();
    if (address.isIpc())
        connectToPath(address.path, job);
    else
        connectToHost(address, job);
}

void Socket::connectToPath(const std::string& path, const Job& job) {
    if (path.size() > os::longestSocketPath)
        fail(ErrorKind::OverLimit, "a socket's path is limited to {} bytes", os::longestSocketPath);
    const os::Endpoint endpoint = os::endpointAt(path);
    m_descriptor = os::newSocket(endpoint);
    if (!m_descriptor)
        failToConnect(errno);
    const QDeadlineTimer deadline(m_patience);
    while (const int code = os::connect(m_descriptor.number(), endpoint)) {
        if (code != EAGAIN) // The server's queue is full, which cannot be polled for.
            failToConnect(code);
        if (deadline.hasExpired())
            failToConnect(ETIMEDOUT);
        job.checkCancelled();
        std::this_thread::sleep_for(cancelInterval);
    }
}

void Socket::connectToHost(const Address& address, const Job& job) {
    const os::HostLookup lookup = os::lookUpHost(address.host, address.port);
    if (lookup.endpoints.empty())
        fail(ErrorKind::Io, "cannot find the host {}: {}", inQuotes(address.host), lookup.failure);
    int code = 0;
    for (const os::Endpoint& endpoint : lookup.endpoints) {
        m_descriptor = os::newSocket(endpoint);
        code = m_descriptor ? os::connect(m_descriptor.number(), endpoint) : errno;
        if (code == EINPROGRESS)
            code = becomesReady(os::Direction::Sending, job) ? os::connectionError(m_descriptor.number())
                                                             : ETIMEDOUT;
        if (code == 0)
            return;
    }
    failToConnect(code);
}

bool Socket::becomesReady(os::Direction direction, const Job& job) {
    const QDeadlineTimer deadline(m_patience);
    while (!os::becomesReady(m_descriptor.number(), direction, cancelInterval)) {
        job.checkCancelled();
        if (deadline.hasExpired())
            return false;
    }
    return true;
}

size_t Socket::moved(int64_t result, os::Direction direction, const Job& job) {
    if (result > 0)
        return result;
    if (result == 0 || errno != EAGAIN)
        fail(ErrorKind::Io, "the connection to the server was lost ({})",
             result == 0 ? "it hung up" : systemReason(errno));
    if (!becomesReady(direction, job))
        fail(ErrorKind::Io, "the server has not answered for {} seconds", m_patience.count());
    return 0;
}

void Socket::send(std::string_view bytes, const Job& job) {
    while (!bytes.empty())
        bytes.remove_prefix(
            moved(os::send(m_descriptor.number(), bytes, os::Blocking::No), os::Direction::Sending, job));
}

void Socket::finishSending() {
    os::finishSending(m_descriptor.number());
}

void Socket::receive(std::span<uint8_t> out, const Job& job) {
    fill(std::as_writable_bytes(out), nullptr, job);
}

os::Descriptor Socket::receiveDescriptor(const Job& job) {
    std::byte filler{};
    os::Descriptor arrival;
    fill({&filler, 1}, &arrival, job);
    if (!arrival)
        fail(ErrorKind::Io, "the server's shared memory did not arrive; a forwarded socket cannot carry it");
    return arrival;
}

void Socket::fill(std::span<std::byte> out, os::Descriptor* arrival, const Job& job) {
    while (!out.empty())
        out = out.subspan(moved(os::receive(m_descriptor.number(), out, os::Blocking::No, arrival),
                                os::Direction::Receiving, job));
}

} // namespace tg::vineyard
