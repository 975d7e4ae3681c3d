#pragma once

#include "core/os/socket.h"

namespace tg::os {

/// The other process has gone, or sent nonsense.
struct BrokenChannel {};

/// One end of the socket between the program and a helper. It carries whole frames.
class Channel {
public:
    /// If there is a `wait`, it is called in place of blocking.
    explicit Channel(int socket, std::function<void(Direction)> wait = {})
        : m_socket(socket), m_wait(std::move(wait)) {}

    void send(std::string_view frame, std::optional<int> descriptor = {}) const;
    /// Fills the room that `allocate` gives for the frame's length. Gives the descriptor that came with it.
    Descriptor receive(const std::function<std::span<uint8_t>(int64_t)>& allocate) const;

private:
    Blocking blocking() const { return m_wait ? Blocking::No : Blocking::Yes; }
    /// Judges what a call to send or receive gave, and says how many bytes moved.
    size_t moved(int64_t result, Direction direction) const;

    int m_socket;
    std::function<void(Direction)> m_wait;
};

} // namespace tg::os
