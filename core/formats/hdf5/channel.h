#pragma once

#include "core/array/error.h"
#include "core/array/shape.h"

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
    /// If there is a `wait`, it is called in place of blocking, with the event to poll for.
    explicit Channel(int socket, std::function<void(short)> wait = {})
        : m_socket(socket), m_wait(std::move(wait)) {}

    void send(const google::protobuf::MessageLite& message, std::optional<int> descriptor = {}) const;
    /// Gives the descriptor that came with the message, for the caller to close.
    std::optional<int> receive(google::protobuf::MessageLite& message) const;

private:
    int flags() const;
    /// Judges what a call to send or receive gave, and says how many bytes moved.
    size_t moved(ssize_t result, short event) const;
    void fill(char* out, size_t size, std::optional<int>& descriptor) const;

    int m_socket;
    std::function<void(short)> m_wait;
};

void pack(const Error& error, wire::Failure* failure);
Error unpack(const wire::Failure& failure);

inline Shape toShape(const google::protobuf::RepeatedField<int64_t>& lengths) {
    return {lengths.begin(), lengths.end()};
}

} // namespace tg::hdf5
