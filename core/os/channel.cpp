#include "core/os/channel.h"

#include <cerrno>

namespace tg::os {

size_t Channel::moved(int64_t result, Direction direction) const {
    if (result > 0)
        return result;
    if (result == 0 || errno != EAGAIN)
        throw BrokenChannel{};
    m_wait(direction);
    return 0;
}

void Channel::send(std::string_view frame, std::optional<int> descriptor) const {
    const int64_t length = std::ssize(frame);
    const std::string_view head(reinterpret_cast<const char*>(&length), sizeof length);
    for (std::string_view rest : {head, frame}) {
        while (!rest.empty()) {
            const size_t count = moved(os::send(m_socket, rest, blocking(), descriptor), Direction::Sending);
            rest.remove_prefix(count);
            if (count > 0)
                descriptor.reset();
        }
    }
}

Descriptor Channel::receive(const std::function<std::span<uint8_t>(int64_t)>& allocate) const {
    constexpr int64_t longestFrame = int64_t{8} << 30;
    Descriptor arrival;
    const auto fill = [&](std::span<std::byte> out) {
        while (!out.empty())
            out = out.subspan(moved(os::receive(m_socket, out, blocking(), &arrival), Direction::Receiving));
    };
    int64_t length = 0;
    fill(std::as_writable_bytes(std::span(&length, 1)));
    if (length < 0 || length > longestFrame)
        throw BrokenChannel{};
    fill(std::as_writable_bytes(allocate(length)));
    return arrival;
}

} // namespace tg::os
