#include "core/io/ssh/host.h"
#include "tests/core/ssh/ssh_fixture.h"
#include "tests/support/cli.h"

#include <csignal>
#include <future>

namespace tg::test {
namespace {

using namespace std::chrono_literals;

/// One that has ended, but that nobody has reaped, does not count.
bool isRunning(int process) {
    std::string status;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status);
    return !status.empty() && status.find(") Z ") == status.npos;
}

TEST_F(Ssh, SaysWhySshFailed) {
    const std::string address = server.writeOld("a", "");
    const auto refusalWith = [&](const std::string& name, const std::string& text) {
        const std::string usual = readFile(server.settings.path(name));
        server.settings.write(name, text);
        const Error error = refusalOf(address);
        server.settings.write(name, usual);
        return error;
    };
    EXPECT_THAT(refusalWith("known_hosts", ""), isError(ErrorKind::Io, "Host key verification failed"));
    EXPECT_THAT(refusalWith("known_hosts", "test-server " + readFile(server.settings.path("key.pub"))),
                isError(ErrorKind::Io, "has changed"));
    EXPECT_THAT(refusalWith("authorized_keys", ""), isError(ErrorKind::Io, "Permission denied (publickey)"));
    EXPECT_THAT(
        refusalWith("sshd_config", replaced(readFile(server.settings.path("sshd_config")), "Subsystem", "#")),
        isError(ErrorKind::Io, "subsystem request failed"));
    server.settings.write("faults", "greeting");
    EXPECT_THAT(refusalOf(address), isError(ErrorKind::Io, R"(printed 'Welcome to \x1b[1mthe cluster')"));
    EXPECT_TRUE(std::ranges::none_of(server.logins(), isRunning));
}

TEST_F(Ssh, UsesTheAddressButNoCommandOrForwarding) {
    const std::string mark = server.settings.path("ran");
    server.configure(
        fmt::format("PermitLocalCommand yes\nLocalCommand touch {0}\nRemoteCommand touch {0}\n"
                    "RequestTTY force\nStdinNull yes\nSessionType none\nForkAfterAuthentication yes\n"
                    "ExitOnForwardFailure yes\nRemoteForward {0} {0}\nLocalForward {0} {0}\n"
                    "ControlMaster auto\nControlPath {0}\n",
                    mark));
    server.writeOld("a", "bytes");
    EXPECT_EQ(contentsAt(fmt::format("ssh://127.0.0.1:{}/~/a", server.port())), "bytes");
    EXPECT_FALSE(std::filesystem::exists(mark));
    EXPECT_THAT(refusalOf("ssh://no-such-user@" + server.host()), isError(ErrorKind::Io, "no-such-user@"));
}

TEST_F(Ssh, GoesThroughAJumpHost) {
    const std::string settings = readFile(server.settings.path("sshd_config"));
    server.settings.write("sshd_config", replaced(settings, "DisableForwarding yes",
                                                  fmt::format("PermitOpen 127.0.0.1:{}", server.port())));
    server.configure(fmt::format("Host {}\nProxyJump gate", server.host()));
    EXPECT_EQ(contentsAt(server.writeOld("a", "bytes")), "bytes");
    const std::string log = readFile(server.settings.path("sshd.log"));
    EXPECT_NE(log.find("Accepted publickey"), log.rfind("Accepted publickey"));
}

TEST_F(Ssh, AsksThroughAskpassOnlyForTheUser) {
    const std::string asked = server.settings.path("asked");
    const std::string askpass =
        server.settings.write("askpass", "#!/bin/sh\nprintf . >>" + asked + "\necho yes\n");
    std::filesystem::permissions(askpass, std::filesystem::perms::owner_all);
    qputenv("SSH_ASKPASS", askpass.c_str());
    server.configure("UserKnownHostsFile /dev/null");
    const std::string address = server.writeOld("a", "bytes");
    qputenv("SSH_ASKPASS_REQUIRE", "never");
    EXPECT_THAT(refusalOf(address), isError(ErrorKind::Io, "nowhere to ask"));
    qunsetenv("SSH_ASKPASS_REQUIRE");
    EXPECT_EQ(contentsAt(address), "bytes");
    EXPECT_EQ(readFile(asked), ".");

    ::kill(server.logins().at(1), SIGKILL);
    for (int poll = 0; poll < 3; ++poll)
        EXPECT_THAT(errorOf([&] { sshScheme.digest(address, job); }),
                    isError(ErrorKind::Io, "open it again"));
    EXPECT_THAT(refusalOf(address), isError(ErrorKind::Io, "open it again"));
    EXPECT_EQ(readFile(asked), ".");
    EXPECT_EQ(server.logins().size(), 3U);
    TestJob onScreen({.threads = 1}, Priority::OnScreen);
    EXPECT_NE(sshScheme.digest(address, onScreen), 0U);
    EXPECT_EQ(contentsAt(address), "bytes");
    EXPECT_EQ(readFile(asked), "..");
}

TEST_F(Ssh, OpenFilesOutlastALostOrSilentConnection) {
    ssh::Host::at({.host = server.host()}, {.silence = 2s});
    const std::string bytes = noise(MiB);
    const ByteSourcePtr file = fileAt(server.writeOld("a", bytes));
    const ByteSourcePtr other = fileAt(server.writeOld("b", bytes));
    other->peek(0, 8, job);
    int64_t offset = 0;
    for (const int signal : {SIGKILL, SIGSTOP}) {
        const int process = server.logins().back();
        ::kill(process, signal);
        offset += 300 * KiB;
        EXPECT_EQ(file->peek(offset, 8, job), bytes.substr(offset, 8));
        EXPECT_FALSE(isRunning(process));
    }
    server.home.write("b", noise(MiB, 2));
    EXPECT_THAT(errorOf([&] { other->peek(offset, 8, job); }), isError(ErrorKind::Changed));
}

TEST_F(Ssh, AWaitCanBeCancelledAndALoginTimesOut) {
    ssh::Host::at({.host = "mute-" + server.host()}, {.login = 200ms});
    server.configure("Host mute-*\nProxyCommand sleep 60");
    EXPECT_THAT(refusalOf("ssh://mute-" + server.host()), isError(ErrorKind::Io, "has not answered"));

    const std::string bytes = noise(MiB);
    const ByteSourcePtr file = fileAt(server.writeOld("a", bytes));
    ::kill(server.logins().back(), SIGSTOP);
    TestJob cancelled;
    auto reading = std::async([&] { return errorOf([&] { file->peek(0, MiB, cancelled); }); });
    EXPECT_EQ(reading.wait_for(100ms), std::future_status::timeout);
    cancelled.cancel();
    EXPECT_THAT(reading.get(), isError(ErrorKind::Cancelled));
    ::kill(server.logins().back(), SIGCONT);
    EXPECT_TRUE(file->peek(0, MiB, job) == bytes);
    EXPECT_EQ(server.logins().size(), 2U);
}

TEST_F(Ssh, EndsWhenItIsNoLongerUsed) {
    ssh::Host::at({.host = server.host()}, {.linger = 40ms});
    ByteSourcePtr file = fileAt(server.writeOld("a", "bytes"));
    std::this_thread::sleep_for(200ms);
    const int process = server.logins().back();
    EXPECT_TRUE(isRunning(process));
    file.reset();
    EXPECT_TRUE(soon([&] { return !isRunning(process); }));
}

TEST_F(Ssh, EndsWithTheCommandHoweverThatEnds) {
    const std::string address =
        server.writeOld("a.npy", npyFile(blockOf<uint8_t>(DType::UInt8, {2}, {17, 19})));
    const CliResult shown = runCli({"show", address});
    EXPECT_EQ(shown.status, 0) << shown.err;
    EXPECT_THAT(shown.out, testing::HasSubstr("19"));
    EXPECT_FALSE(isRunning(server.logins().at(0)));
    const CliResult refused = runCli({"ls", replaced(address, "://", "://ann:secret@")});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, testing::Not(testing::HasSubstr("secret")));

    // This ssh waits for a greeting, and so would not notice that its input has closed.
    server.configure("ProxyCommand sh -c 'cat >/dev/null; :'");
    QProcess command;
    command.start(QString::fromStdString(program("tensorglass-cli")),
                  {"ls", QString::fromStdString(address)});
    ASSERT_TRUE(soon([&] { return server.logins().size() == 2; }));
    command.kill();
    command.waitForFinished();
    EXPECT_TRUE(soon([&] { return !isRunning(server.logins()[1]); }));
}

} // namespace
} // namespace tg::test
