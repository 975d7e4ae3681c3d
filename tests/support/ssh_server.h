#pragma once

#include "tests/support/files.h"

#include <QProcess>

namespace tg::test {

/// A real sshd on loopback: see ssh_server.py. While it lives, the ssh on the PATH reaches only this server,
/// and has no SSH_ASKPASS.
class SshServer {
public:
    SshServer();
    ~SshServer();
    SshServer(const SshServer&) = delete;
    SshServer& operator=(const SshServer&) = delete;

    /// An alias that no other server of this process has had.
    const std::string& host() const { return m_host; }
    int port() const { return m_port; }
    /// Of an absolute path, or one that begins with "/~".
    std::string address(const std::string& path) const { return "ssh://" + m_host + path; }

    /// Writes a file in the home folder that is dated an hour ago, and gives its address.
    std::string writeOld(const std::string& name, std::string_view bytes) const;
    /// Puts lines before the others in ssh's configuration.
    void configure(const std::string& lines) const;
    /// The process number of each ssh that has been started.
    std::vector<int> logins() const;

    Scratch home;
    /// Keys, "config", "sshd_config", and the "faults" and "requests" of sftp_relay.py.
    Scratch settings;

private:
    QProcess m_process;
    std::string m_host;
    int m_port = 0;
};

} // namespace tg::test
