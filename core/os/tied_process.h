#pragma once

#include "core/os/file.h"

#include <future>
#include <thread>
#include <vector>

namespace tg::os {

/// Another's program, which cannot outlive this process, however that ends. Its standard input and output
/// are one socket, and its standard error is another.
class TiedProcess {
public:
    struct Command {
        std::vector<std::string> words;     ///< The first is the program's path. No shell reads them.
        std::vector<std::string> variables; ///< Each as "NAME=value", in place of ours of that name.
        /// Otherwise it gets a session of its own, in which it cannot reach the terminal.
        bool sharesTerminal = false;
    };

    TiedProcess() = default;
    ~TiedProcess() { end(); }
    TiedProcess(const TiedProcess&) = delete;
    TiedProcess& operator=(const TiedProcess&) = delete;

    /// 0, or an `errno` value.
    int start(Command command);
    int socket() const { return m_socket.number(); }
    int errorSocket() const { return m_errorSocket.number(); }
    /// Until it has written to `socket`, or to `errorSocket` or has room for input, if those are wanted.
    void wait(bool wantsErrors, bool wantsRoom, std::chrono::milliseconds within) const;
    /// Asks it to stop, so that it can restore the terminal, and kills it if it does not.
    void end();

private:
    Descriptor m_socket;
    Descriptor m_errorSocket;
    int m_id = 0;
    bool m_leadsGroup = false;
    std::thread m_parent;
    std::future<void> m_exit;
};

/// Whether this process has a terminal and is in its foreground, so that a child could ask there.
bool isInForeground();

} // namespace tg::os
