#pragma once

#include "core/array/shape.h"
#include "core/base/error.h"
#include "core/os/socket.h"

#include <hdf5/messages.pb.h>

#include <functional>
#include <optional>

// The helper is built from this too, so it uses no Qt.
namespace tg::hdf5 {

/// The other process has gone, or sent nonsense.
struct BrokenChannel {};

/// One end of the socket between the program and the helper. It carries whole messages.
class Channel {
public:
    /// If there is a `wait`, it is called in place of blocking.
    explicit Channel(int socket, std::function<void(os::Direction)> wait = {})
        : m_socket(socket), m_wait(std::move(wait)) {}

    void send(const google::protobuf::MessageLite& message, std::optional<int> descriptor = {}) const;
    /// Gives the descriptor that came with the message, if any.
    os::Descriptor receive(google::protobuf::MessageLite& message) const;

private:
    os::Blocking blocking() const;
    /// Judges what a call to send or receive gave, and says how many bytes moved.
    size_t moved(int64_t result, os::Direction direction) const;
    void fill(std::span<std::byte> out, os::Descriptor& arrival) const;

    int m_socket;
    std::function<void(os::Direction)> m_wait;
};

void pack(const Error& error, wire::Failure* failure);
Error unpack(const wire::Failure& failure);

inline Shape toShape(const google::protobuf::RepeatedField<int64_t>& lengths) {
    return {lengths.begin(), lengths.end()};
}

} // namespace tg::hdf5
