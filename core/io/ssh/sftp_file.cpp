#include "core/io/ssh/sftp_file.h"

#include <QScopeGuard>

#include <xxhash.h>

#include <algorithm>
#include <deque>

namespace tg::ssh {
namespace {

/// Of one file, the most that is read a second time to compare it.
constexpr int64_t mostCompared = 4 * MiB;

uint64_t hashOf(std::span<const uint8_t> bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

[[noreturn]] void failAsChanged() {
    fail(ErrorKind::Changed, "the file changed on the server while it was open; open it again");
}

} // namespace

SftpFile::SftpFile(HostPtr host, std::string path, const FileInfo& info, const HandlePtr& handle)
    : m_host(std::move(host)), m_path(std::move(path)), m_info(info),
      m_settlesAt(m_host->clock().settlesAt(info.written)), m_handle(handle) {
    m_host->keep(handle);
}

SftpFile::~SftpFile() {
    if (const HandlePtr handle = m_handle.lock())
        m_host->release(handle);
}

int64_t SftpFile::readSome(int64_t offset, std::span<uint8_t> out, Job& job) const {
    const Piece piece{offset, out.first(std::clamp<int64_t>(m_info.size - offset, 0, std::ssize(out)))};
    if (piece.out.empty())
        return 0;
    std::unique_lock lock(m_mutex);
    for (;;) {
        job.wait(m_comparingEnded, lock, [&] { return !m_isComparing; });
        m_isProven = m_isProven || (m_givenBytes == 0 && std::chrono::steady_clock::now() >= m_settlesAt);
        if (!m_isProven || m_hasGrown) {
            const bool isLittle = m_comparedBytes + m_givenBytes + std::ssize(piece.out) <= mostCompared;
            if (m_hasGrown && !isLittle)
                failAsChanged();
            m_isComparing = true;
            const auto wakeOthers = qScopeGuard([&] {
                lock.lock();
                m_isComparing = false;
                m_comparingEnded.notify_all();
            });
            lock.unlock();
            if (!m_hasGrown && (!isLittle || std::chrono::steady_clock::now() >= m_settlesAt)) {
                sleepUntil(m_settlesAt, job);
                readAndCompare({}, job);
                continue;
            }
            readAndCompare(piece, job);
            return std::ssize(piece.out);
        }
        lock.unlock();
        const std::optional<FileInfo> now = transfer({piece}, job);
        lock.lock();
        if (now != m_info && !hasGrown(now))
            failAsChanged();
        job.wait(m_comparingEnded, lock, [&] { return !m_isComparing; });
        m_hasGrown = m_hasGrown || now != m_info;
        // Once another read has seen it grow, this one too must be compared.
        if (!m_hasGrown) {
            remember(piece);
            return std::ssize(piece.out);
        }
    }
}

void SftpFile::readAndCompare(const Piece& piece, const Job& job) const {
    const bool isSettled = std::chrono::steady_clock::now() >= m_settlesAt;
    const std::optional<FileInfo> now = compare(piece, job);
    if (now != m_info && !hasGrown(now))
        failAsChanged();
    const std::scoped_lock lock(m_mutex);
    m_hasGrown = m_hasGrown || now != m_info;
    m_isProven = m_isProven || isSettled;
    m_comparedBytes += m_givenBytes + std::ssize(piece.out);
    remember(piece);
}

std::optional<FileInfo> SftpFile::compare(const Piece& piece, const Job& job) const {
    std::vector<uint8_t> again(m_givenBytes + piece.out.size());
    std::span room(again);
    std::vector<Piece> pieces{piece};
    for (const Given& part : m_given) {
        pieces.push_back({part.offset, room.first(part.length)});
        room = room.subspan(part.length);
    }
    pieces.push_back({piece.offset, room});
    const std::optional<FileInfo> now = transfer(pieces, job);
    for (size_t i = 0; i < m_given.size(); ++i) {
        if (hashOf(pieces[i + 1].out) != m_given[i].hash)
            return std::nullopt;
    }
    return std::ranges::equal(room, piece.out) ? now : std::nullopt;
}

void SftpFile::remember(const Piece& piece) const {
    m_givenBytes += std::ssize(piece.out);
    if (m_givenBytes > mostCompared)
        m_given = {};
    else if (!piece.out.empty())
        m_given.push_back({piece.offset, std::ssize(piece.out), hashOf(piece.out)});
}

HandlePtr SftpFile::handleIn(const SessionPtr& session, const Job& job) const {
    std::unique_lock lock(m_mutex);
    HandlePtr handle = m_handle.lock();
    lock.unlock();
    if (!handle || &handle->session() != session.get()) {
        const Reply reply = session->ask(PacketType::Open, m_path).get(job);
        if (reply.has(StatusCode::NoSuchFile))
            fail(ErrorKind::Changed, "the file was moved or deleted on the server while it was open");
        if (reply.type != PacketType::Handle)
            fail(ErrorKind::Io, "the file can no longer be read: {}", reply.reason());
        const auto opened = std::make_shared<const Handle>(session, reply.text);
        lock.lock();
        // Another thread may have been quicker.
        if (handle = m_handle.lock(); !handle || &handle->session() != session.get())
            m_handle = handle = opened;
        lock.unlock();
    }
    m_host->keep(handle);
    return handle;
}

std::optional<FileInfo> SftpFile::transfer(const std::vector<Piece>& pieces, const Job& job) const {
    std::optional<FileInfo> now;
    m_host->run(job, [&](const SessionPtr& session) {
        const HandlePtr handle = handleIn(session, job);
        // A server may send less than it was asked for. The rest then takes another round.
        for (std::vector<Piece> wanted = pieces; !wanted.empty();) {
            std::deque<std::pair<Piece, Pending>> asked;
            for (Piece rest : std::exchange(wanted, {})) {
                while (!rest.out.empty()) {
                    const int64_t length = std::min(std::ssize(rest.out), session->limits().readBytes);
                    asked.emplace_back(Piece{rest.offset, rest.out.first(length)},
                                       session->read(handle->name(), rest.offset, length, job));
                    rest = {rest.offset + length, rest.out.subspan(length)};
                }
            }
            // The server keeps the order of requests about one file, so this costs no round trip.
            Pending standing = session->ask(PacketType::Fstat, handle->name());
            for (; !asked.empty(); asked.pop_front()) {
                const auto [offset, out] = asked.front().first;
                const Reply reply = asked.front().second.get(job);
                const int64_t count = reply.data.size();
                if (reply.has(StatusCode::EndOfFile))
                    return now.reset();
                if (reply.type != PacketType::Data)
                    fail(ErrorKind::Io, "reading at offset {} failed: {}", offset, reply.reason());
                if (count == 0 || count > std::ssize(out))
                    fail(ErrorKind::Io, "the server sent {} bytes when asked for {}", count, out.size());
                std::copy_n(reply.data.data(), count, out.data());
                if (count < std::ssize(out))
                    wanted.push_back({offset + count, out.subspan(count)});
            }
            const Reply reply = standing.get(job);
            if (reply.type != PacketType::Attributes)
                fail(ErrorKind::Io, "the file can no longer be read: {}", reply.reason());
            now = reply.info;
        }
    });
    return now;
}

} // namespace tg::ssh
