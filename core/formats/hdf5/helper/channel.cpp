#include "core/formats/hdf5/helper/channel.h"

#include <algorithm>
#include <cstring>

namespace tg::hdf5 {
namespace {

using Length = int32_t;

} // namespace

os::Blocking Channel::blocking() const {
    return m_wait ? os::Blocking::No : os::Blocking::Yes;
}

size_t Channel::moved(int64_t result, os::Direction direction) const {
    if (result > 0)
        return result;
    if (result == 0 || errno != EAGAIN)
        throw BrokenChannel{};
    m_wait(direction);
    return 0;
}

void Channel::send(const google::protobuf::MessageLite& message, std::optional<int> descriptor) const {
    std::string frame(sizeof(Length), '\0');
    if (!message.AppendToString(&frame))
        fail(ErrorKind::OverLimit, "it is over the limit of 2 GiB for one chunk");
    const auto length = static_cast<Length>(frame.size() - sizeof(Length));
    std::memcpy(frame.data(), &length, sizeof length);

    for (size_t done = 0; done < frame.size();)
        done += moved(os::send(m_socket, std::string_view(frame).substr(done), blocking(),
                               done == 0 ? descriptor : std::nullopt),
                      os::Direction::Sending);
}

void Channel::fill(std::span<std::byte> out, os::Descriptor& arrival) const {
    while (!out.empty())
        out = out.subspan(moved(os::receive(m_socket, out, blocking(), &arrival), os::Direction::Receiving));
}

os::Descriptor Channel::receive(google::protobuf::MessageLite& message) const {
    os::Descriptor arrival;
    Length length = 0;
    fill(std::as_writable_bytes(std::span(&length, 1)), arrival);
    if (length < 0)
        throw BrokenChannel{};
    std::string body(length, '\0');
    fill(std::as_writable_bytes(std::span(body)), arrival);
    if (!message.ParseFromString(body))
        throw BrokenChannel{};
    return arrival;
}

void pack(const Error& error, wire::Failure* failure) {
    failure->set_kind(static_cast<int>(error.kind()));
    failure->set_message(error.message());
}

Error unpack(const wire::Failure& failure) {
    const auto kind =
        static_cast<ErrorKind>(std::clamp(failure.kind(), 0, static_cast<int>(ErrorKind::Internal)));
    // The helper's memory has a cap of its own, which only a file can make it reach.
    return {kind == ErrorKind::OutOfMemory ? ErrorKind::OverLimit : kind, failure.message()};
}

} // namespace tg::hdf5
