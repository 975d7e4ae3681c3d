#pragma once

#include "core/os/file.h"

namespace tg::os {

struct ProcessExit {
    enum class Kind {
        Exited,
        OutOfTime, ///< See `limitProcessorTime`.
        Killed,
        Crashed,
    };
    Kind kind = Kind::Exited;
    int code = 0; ///< The exit status, or else the signal.
};

/// A program that has a socket to this one as its standard input, and whose output is dropped.
class ChildProcess {
public:
    ChildProcess() = default;
    ~ChildProcess() { end(); }
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// 0, or an `errno` value.
    int start(std::string program);
    int socket() const { return m_socket.number(); }
    /// Kills it if it still runs.
    ProcessExit end();

private:
    Descriptor m_socket;
    int m_id = 0;
    ProcessExit m_ending;
};

/// In such a child, its end of the socket.
inline constexpr int parentSocket = 0;

} // namespace tg::os
