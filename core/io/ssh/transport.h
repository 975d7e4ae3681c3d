#pragma once

#include "core/base/error.h"
#include "core/io/ssh/address.h"
#include "core/io/ssh/packets.h"
#include "core/os/tied_process.h"

#include <mutex>

namespace tg::ssh {

/// Where ssh may ask for a password, a passphrase or trust in a new host key.
enum class Prompts { Nowhere, Askpass, Terminal };

/// The connection has ended or fallen silent, so another may do better.
struct ConnectionLost : Error {
    explicit ConnectionLost(const std::string& cause) : Error(ErrorKind::Io, cause) {}
};

/// The user's ssh, running the server's SFTP subsystem, as a way to move packets. No call blocks for long.
/// `send` may be called from any thread, and the others from one at a time.
class Transport {
public:
    Transport(const Destination& destination, Prompts prompts);

    /// What ssh has no room for now is sent during `receive`.
    void send(std::string_view packet);
    /// The next packet, if it arrives whole in the next few milliseconds. Throws ConnectionLost with what ssh
    /// had to say, or Io if what comes is not SFTP.
    std::optional<Bytes> receive();
    /// When a byte last came from the server.
    std::chrono::steady_clock::time_point lastHeard() const { return m_lastHeard; }
    /// Ends ssh. The error has `summary`, and then its last words.
    ConnectionLost giveUp(const std::string& summary);

private:
    /// Whether all has gone.
    bool flush();
    /// Whether `out` is full now. `filled` counts its bytes from call to call.
    bool fill(std::span<uint8_t> out, size_t& filled);
    void collectErrors();
    void checkHead();

    os::TiedProcess m_process;
    std::mutex m_outboxMutex;
    std::string m_outbox;

    std::array<uint8_t, 4> m_head{};
    size_t m_headFilled = 0;
    Bytes m_packet;
    size_t m_packetFilled = 0;
    bool m_hasSpokenSftp = false;
    std::chrono::steady_clock::time_point m_lastHeard = std::chrono::steady_clock::now();

    std::string m_errorText; ///< The end of what ssh has written to standard error.
    bool m_errorsHaveEnded = false;
};

} // namespace tg::ssh
