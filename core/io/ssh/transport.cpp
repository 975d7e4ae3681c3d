#include "core/io/ssh/transport.h"

#include "core/io/bytes/file_source.h"
#include "core/os/socket.h"
#include "core/text/text.h"

#include <QFile>
#include <QStandardPaths>

namespace tg::ssh {
namespace {

os::TiedProcess::Command commandFor(const Destination& destination, Prompts prompts) {
    const QString program = QStandardPaths::findExecutable(u"ssh"_qs);
    if (program.isEmpty())
        fail(ErrorKind::Unsupported, "the program ssh is not on the PATH; install openssh-client");
    os::TiedProcess::Command command{.sharesTerminal = prompts == Prompts::Terminal};
    std::vector<std::string>& words = command.words;
    words.push_back(QFile::encodeName(program).toStdString());
    // These come before the user's configuration, which may be meant for a shell. A master that runs is
    // used, but this ssh must not become one, which would outlive us or take others down with it.
    for (const char* option : {"ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "Tunnel=no",
                               "PermitLocalCommand=no", "RemoteCommand=none", "RequestTTY=no", "StdinNull=no",
                               "ForkAfterAuthentication=no", "ControlMaster=no"})
        words.push_back(std::string("-o") + option);
    if (prompts == Prompts::Nowhere) {
        words.emplace_back("-oBatchMode=yes");
        // The ssh for a jump host does not get the option.
        command.variables.emplace_back("SSH_ASKPASS_REQUIRE=never");
    }
    if (prompts == Prompts::Askpass) // Otherwise ssh uses it only where DISPLAY is set.
        command.variables.emplace_back("SSH_ASKPASS_REQUIRE=force");
    if (destination.port != 0)
        words.insert(words.end(), {"-p", std::to_string(destination.port)});
    if (!destination.user.empty())
        words.insert(words.end(), {"-l", destination.user});
    words.insert(words.end(), {"-s", "--", destination.host, "sftp"});
    return command;
}

/// A banner or a long warning may come before the cause.
std::string lastLinesOf(const std::string& text) {
    constexpr int mostLines = 3;
    constexpr size_t longestLine = 300;
    const QByteArrayList lines = QByteArray::fromStdString(text).split('\n');
    std::string last;
    int count = 0;
    for (auto line = lines.rbegin(); line != lines.rend() && count < mostLines; ++line) {
        const std::string words = line->trimmed().toStdString();
        if (!words.empty() && !words.starts_with("debug"))
            last.insert(0, printable(words.substr(0, longestLine)) + (count++ > 0 ? " " : ""));
    }
    return last.substr(0, last.find_last_not_of('.') + 1);
}

} // namespace

Transport::Transport(const Destination& destination, Prompts prompts) {
    if (const int code = m_process.start(commandFor(destination, prompts)))
        fail(ErrorKind::Io, "cannot start ssh: {}", systemReason(code));
}

void Transport::send(std::string_view packet) {
    {
        const std::scoped_lock lock(m_outboxMutex);
        m_outbox += counted(packet);
    }
    flush();
}

bool Transport::flush() {
    const std::scoped_lock lock(m_outboxMutex);
    if (m_outbox.empty())
        return true;
    // If ssh has gone, receiving finds that out.
    const int64_t sent = os::send(m_process.socket(), m_outbox, os::Blocking::No);
    m_outbox.erase(0, sent >= 0 ? sent : errno == EAGAIN ? 0 : m_outbox.size());
    return m_outbox.empty();
}

std::optional<Bytes> Transport::receive() {
    const bool isFlushed = flush();
    if (fill(m_head, m_headFilled)) {
        if (m_packet.size() == 0) {
            checkHead();
            m_packet = Bytes::allocate(static_cast<int64_t>(numberIn({reinterpret_cast<char*>(&m_head), 4})));
        }
        if (fill(m_packet.writable(), m_packetFilled)) {
            m_headFilled = m_packetFilled = 0;
            m_hasSpokenSftp = true;
            return std::exchange(m_packet, {});
        }
    }
    m_process.wait(!m_errorsHaveEnded, !isFlushed, std::chrono::milliseconds(10));
    collectErrors();
    return std::nullopt;
}

bool Transport::fill(std::span<uint8_t> out, size_t& filled) {
    while (filled < out.size()) {
        const int64_t count =
            os::receive(m_process.socket(), std::as_writable_bytes(out.subspan(filled)), os::Blocking::No);
        if (count < 0 && errno == EAGAIN)
            return false;
        if (count <= 0) {
            // ssh may close its output before it says why.
            const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
            for (; !m_errorsHaveEnded && std::chrono::steady_clock::now() < deadline; collectErrors())
                os::becomesReady(m_process.errorSocket(), os::Direction::Receiving,
                                 std::chrono::milliseconds(10));
            throw giveUp(m_hasSpokenSftp ? "the ssh connection was lost" : "cannot start SFTP over ssh");
        }
        filled += count;
        m_lastHeard = std::chrono::steady_clock::now();
    }
    return true;
}

void Transport::checkHead() {
    std::string text(m_head.begin(), m_head.end());
    const uint64_t length = numberIn(text);
    if (length > 0 && length <= longestPacket)
        return;
    if (m_hasSpokenSftp)
        fail(ErrorKind::Io, "the server sent a malformed SFTP reply: a packet claims to have {} bytes",
             length);
    std::array<char, 76> more{};
    const int64_t count =
        os::receive(m_process.socket(), std::as_writable_bytes(std::span(more)), os::Blocking::No);
    text.append(more.data(), std::max<int64_t>(count, 0));
    fail(ErrorKind::Io,
         "the server printed {} where SFTP should begin; a login script there, such as .bashrc, must print "
         "nothing unless the shell is interactive",
         inQuotes(QByteArray(text.c_str()).trimmed().toStdString()));
}

void Transport::collectErrors() {
    constexpr size_t mostKept = 8 * KiB;
    std::array<char, mostKept> part;
    const int64_t count =
        os::receive(m_process.errorSocket(), std::as_writable_bytes(std::span(part)), os::Blocking::No);
    m_errorsHaveEnded = count == 0 || (count < 0 && errno != EAGAIN);
    m_errorText.append(part.data(), std::max<int64_t>(count, 0));
    m_errorText.erase(0, m_errorText.size() - std::min(m_errorText.size(), mostKept));
}

ConnectionLost Transport::giveUp(const std::string& summary) {
    m_process.end();
    const std::string words = lastLinesOf(m_errorText);
    return ConnectionLost(words.empty() ? summary : summary + ": " + words);
}

} // namespace tg::ssh
