#include "tests/support/ssh_server.h"

#include "core/io/ssh/host.h"

#include <filesystem>
#include <fstream>
#include <iterator>

namespace tg::test {
namespace {

const QByteArray& usualPath() {
    static const QByteArray path = qgetenv("PATH");
    return path;
}

} // namespace

SshServer::SshServer() {
    static int count = 0;
    m_host = fmt::format("test-server-{}", ++count);
    m_process.start("/usr/bin/python3",
                    {"-IS", QString::fromStdString(fixture("../support/ssh_server.py")),
                     QString::fromStdString(settings.path()), "--home", QString::fromStdString(home.path())});
    while (!m_process.canReadLine()) {
        if (!m_process.waitForReadyRead(60'000))
            throw std::runtime_error("sshd did not start: " + m_process.readAllStandardError().toStdString());
    }
    m_port = m_process.readLine().trimmed().toInt();
    qputenv("PATH", QByteArray::fromStdString(settings.path("bin")) + ':' + usualPath());
    qunsetenv("SSH_ASKPASS");
}

SshServer::~SshServer() {
    ssh::Host::disconnectAll();
    // A poll that comes late must not find the user's own ssh.
    static const Scratch refusing;
    std::filesystem::permissions(refusing.write("ssh", "#!/bin/sh\nexit 255\n"),
                                 std::filesystem::perms::owner_all);
    qputenv("PATH", QByteArray::fromStdString(refusing.path()) + ':' + usualPath());
    m_process.closeWriteChannel();
    m_process.waitForFinished();
}

std::string SshServer::writeOld(const std::string& name, std::string_view bytes) const {
    const auto date = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
    std::filesystem::last_write_time(home.write(name, bytes), date);
    return address("/~/" + name);
}

void SshServer::configure(const std::string& lines) const {
    settings.write("config", lines + '\n' + readFile(settings.path("config")));
}

std::vector<int> SshServer::logins() const {
    std::ifstream numbers(settings.path("logins"));
    return {std::istream_iterator<int>(numbers), {}};
}

} // namespace tg::test
