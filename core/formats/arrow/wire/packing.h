#pragma once

#include "core/os/channel.h"

#include <cstring>
#include <tuple>

// Messages as bytes. A message is a struct whose `members` ties them all. Arrow's libraries bring their own
// protobuf, which rules out ours. Both ends are of one build, and the helper has no Qt.
namespace tg::columnar {

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

/// Each value begins at a multiple of 8 bytes, so that a list can be used where it lies.
class Packer {
public:
    template <typename T> void put(const T& value) {
        if constexpr (Plain<T>) {
            const auto number = static_cast<int64_t>(value);
            append(&number, sizeof number);
        } else if constexpr (requires { value.size(); }) {
            put(value.size());
            if constexpr (Plain<typename T::value_type>) {
                append(value.data(), value.size() * sizeof(typename T::value_type));
            } else {
                for (const auto& item : value)
                    put(item);
            }
        } else {
            std::apply([this](const auto&... member) { (put(member), ...); },
                       const_cast<T&>(value).members());
        }
    }
    std::string frame() && { return std::move(m_frame); }

private:
    void append(const void* bytes, size_t size) {
        // Room for the padding, so that a large list is not copied again for it.
        if (const size_t wanted = m_frame.size() + size + 8; wanted > m_frame.capacity())
            m_frame.reserve(std::max(wanted, 2 * m_frame.capacity()));
        m_frame.append(static_cast<const char*>(bytes), size).append(-size % 8, '\0');
    }

    std::string m_frame;
};

template <typename... Parts> std::string packed(const Parts&... parts) {
    Packer packer;
    (packer.put(parts), ...);
    return std::move(packer).frame();
}

/// Throws BrokenChannel for a frame that does not hold what is asked for. A span points into the frame.
class Unpacker {
public:
    explicit Unpacker(std::string_view frame) : m_rest(frame) {}

    template <typename T> T take() {
        T value{};
        get(value);
        return value;
    }

private:
    template <typename T> void get(T& value) {
        if constexpr (Plain<T>) {
            value = static_cast<T>(*items<int64_t>(1));
        } else if constexpr (requires { value.size(); }) {
            const auto count = take<size_t>();
            if constexpr (Plain<typename T::value_type>) {
                const auto* first = items<typename T::value_type>(count);
                value = T(first, first + count);
            } else {
                while (value.size() < count)
                    get(value.emplace_back());
            }
        } else {
            std::apply([this](auto&... member) { (get(member), ...); }, value.members());
        }
    }

    template <typename T> const T* items(size_t count) {
        if (count > m_rest.size() / 8 * 8 / sizeof(T))
            throw os::BrokenChannel{};
        const auto* first = reinterpret_cast<const T*>(m_rest.data());
        m_rest.remove_prefix((count * sizeof(T) + 7) / 8 * 8);
        return first;
    }

    std::string_view m_rest;
};

} // namespace tg::columnar
