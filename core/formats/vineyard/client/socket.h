#pragma once

#include "core/formats/vineyard/client/address.h"
#include "core/os/socket.h"

#include <chrono>
#include <span>

namespace tg {
class Job;
}

namespace tg::vineyard {

/// A stream that waits on the calling thread until its job is cancelled or its patience ends.
/// Qt's sockets will not do: they read ahead, and so lose the descriptors that follow a message.
class Socket {
public:
    Socket(const Address& address, std::chrono::seconds patience, const Job& job);

    /// How long the server may stay silent.
    void setPatience(std::chrono::seconds patience) { m_patience = patience; }

    void send(std::string_view bytes, const Job& job);
    void finishSending();
    /// Fills `out`.
    void receive(std::span<uint8_t> out, const Job& job);
    os::Descriptor receiveDescriptor(const Job& job);

private:
    void connectToPath(const std::string& path, const Job& job);
    void connectToHost(const Address& address, const Job& job);
    void fill(std::span<std::byte> out, os::Descriptor* arrival, const Job& job);
    /// Judges what a call to send or receive gave, waits if it would have blocked, and says how many
    /// bytes moved.
    size_t moved(int64_t result, os::Direction direction, const Job& job);
    bool becomesReady(os::Direction direction, const Job& job);

    os::Descriptor m_descriptor;
    std::chrono::seconds m_patience;
};

} // namespace tg::vineyard
