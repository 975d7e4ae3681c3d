#include "core/formats/hdf5/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace tg::hdf5 {
namespace {

using Length = int32_t;

struct alignas(cmsghdr) Control {
    std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

} // namespace

int Channel::flags() const {
    return m_wait ? MSG_DONTWAIT : 0;
}

size_t Channel::moved(ssize_t result, short event) const {
    if (result > 0)
        return result;
    if (result == 0 || (errno != EAGAIN && errno != EINTR))
        throw BrokenChannel{};
    if (m_wait)
        m_wait(event);
    return 0;
}

void Channel::send(const google::protobuf::MessageLite& message, std::optional<int> descriptor) const {
    std::string frame(sizeof(Length), '\0');
    if (!message.AppendToString(&frame))
        fail(ErrorKind::OverLimit, "it is over the limit of 2 GiB for one chunk");
    const auto length = static_cast<Length>(frame.size() - sizeof(Length));
    std::memcpy(frame.data(), &length, sizeof length);

    for (size_t done = 0; done < frame.size();) {
        iovec data{frame.data() + done, frame.size() - done};
        msghdr header{.msg_iov = &data, .msg_iovlen = 1};
        Control control;
        if (descriptor && done == 0) {
            header.msg_control = control.bytes.data();
            header.msg_controllen = control.bytes.size();
            cmsghdr* rights = CMSG_FIRSTHDR(&header);
            rights->cmsg_len = CMSG_LEN(sizeof(int));
            rights->cmsg_level = SOL_SOCKET;
            rights->cmsg_type = SCM_RIGHTS;
            std::memcpy(CMSG_DATA(rights), &*descriptor, sizeof(int));
        }
        done += moved(::sendmsg(m_socket, &header, flags() | MSG_NOSIGNAL), POLLOUT);
    }
}

void Channel::fill(char* out, size_t size, std::optional<int>& descriptor) const {
    for (size_t done = 0; done < size;) {
        iovec data{out + done, size - done};
        Control control;
        msghdr header{.msg_iov = &data,
                      .msg_iovlen = 1,
                      .msg_control = control.bytes.data(),
                      .msg_controllen = control.bytes.size()};
        done += moved(::recvmsg(m_socket, &header, flags() | MSG_CMSG_CLOEXEC), POLLIN);
        if (const cmsghdr* rights = CMSG_FIRSTHDR(&header); rights && rights->cmsg_type == SCM_RIGHTS)
            std::memcpy(&descriptor.emplace(), CMSG_DATA(rights), sizeof(int));
    }
}

std::optional<int> Channel::receive(google::protobuf::MessageLite& message) const {
    std::optional<int> descriptor;
    Length length = 0;
    fill(reinterpret_cast<char*>(&length), sizeof length, descriptor);
    if (length < 0)
        throw BrokenChannel{};
    std::string body(length, '\0');
    fill(body.data(), body.size(), descriptor);
    if (!message.ParseFromString(body))
        throw BrokenChannel{};
    return descriptor;
}

void pack(const Error& error, wire::Failure* failure) {
    failure->set_kind(static_cast<int>(error.kind()));
    failure->set_message(error.message());
}

Error unpack(const wire::Failure& failure) {
    return {static_cast<ErrorKind>(std::clamp(failure.kind(), 0, static_cast<int>(ErrorKind::Internal))),
            failure.message()};
}

} // namespace tg::hdf5
