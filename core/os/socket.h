#pragma once

#include "core/os/file.h"

#include <vector>

namespace tg::os {

/// Where a server listens, in the system's own form.
struct Endpoint {
    int family = 0;
    std::string address;
};

inline constexpr size_t longestSocketPath = 107;

/// `path` is at most `longestSocketPath` long.
Endpoint endpointAt(const std::string& path);

struct HostLookup {
    std::vector<Endpoint> endpoints;
    std::string failure; ///< Why there are none.
};
HostLookup lookUpHost(const std::string& host, int port);

/// A stream on which no call blocks, and which sends small messages at once.
Descriptor newSocket(const Endpoint& endpoint);
/// 0, or an `errno` value. After EINPROGRESS, wait until it can send and ask `connectionError`.
int connect(int socket, const Endpoint& endpoint);
int connectionError(int socket);

enum class Direction { Receiving, Sending };
enum class Blocking { No, Yes };

bool becomesReady(int socket, Direction direction, std::chrono::milliseconds within);

/// These give the count of bytes moved, 0 if the peer has hung up, or -1. EAGAIN means "not yet".
/// A descriptor travels with the bytes, on a local socket only.
int64_t send(int socket, std::string_view bytes, Blocking blocking, std::optional<int> descriptor = {});
int64_t receive(int socket, std::span<std::byte> out, Blocking blocking, Descriptor* descriptor = nullptr);
void finishSending(int socket);

} // namespace tg::os
