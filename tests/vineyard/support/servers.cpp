#include "tests/vineyard/support/servers.h"

#include "core/text/json_text.h"

#include <QDeadlineTimer>
#include <QFile>
#include <QJsonDocument>
#include <QLocalSocket>
#include <QNetworkInterface>
#include <QTcpSocket>
#include <QThread>
#include <fmt/core.h>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

namespace tg::test {
namespace {

constexpr int patience = 60'000;
const std::string interpreter = TENSORGLASS_ROOT "/build/venv-test/bin/python";

void launch(QProcess& process, const std::string& program, const std::vector<std::string>& arguments) {
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(argument);
    // Those of the user's own stores must not reach the tests.
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const QString& name : environment.keys()) {
        if (name.startsWith("VINEYARD") || name.startsWith("ETCD") ||
            name.endsWith("_proxy", Qt::CaseInsensitive))
            environment.remove(name);
    }
    environment.insert("MY_HOST_NAME", "127.0.0.1");
    process.setProcessEnvironment(environment);
    process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
    process.start(QString::fromStdString(program), words);
    if (!process.waitForStarted(patience))
        throw std::runtime_error("cannot start " + program + "; ./dev test installs it");
}

/// The namespace is ours alone, so every port in it is free.
int newPort() {
    if (const std::string reason = whyNoPorts(); !reason.empty())
        throw std::runtime_error(reason);
    static int last = 9700;
    return ++last;
}

bool listens(int port) {
    QTcpSocket socket;
    socket.connectToHost(QHostAddress::LocalHost, port);
    return socket.waitForConnected();
}

bool listens(const std::string& path) {
    QLocalSocket socket;
    socket.connectToServer(QString::fromStdString(path));
    return socket.waitForConnected();
}

} // namespace

std::string python(const std::string& code) {
    static QProcess* const peer = [] { // Never destroyed, as it would outlive the application.
        auto* process = new QProcess;
        process->setProcessChannelMode(QProcess::ForwardedErrorChannel);
        launch(*process, interpreter, {TENSORGLASS_ROOT "/tests/vineyard/support/peer.py"});
        return process;
    }();
    peer->write(QByteArray::fromStdString(jsonString(code) + "\n"));
    while (!peer->canReadLine()) {
        if (!peer->waitForReadyRead(patience))
            throw std::runtime_error("Python did not answer to: " + code);
    }
    const QJsonDocument answer = QJsonDocument::fromJson(peer->readLine());
    if (answer["failure"] != "")
        throw std::runtime_error(code + "\n" + answer["failure"].toString().toStdString());
    return answer["output"].toString().toStdString();
}

std::string whyNoPorts() {
    const auto leadsOut = [](const QNetworkInterface& interface) {
        return interface.flags().testFlag(QNetworkInterface::IsUp) &&
               !interface.flags().testFlag(QNetworkInterface::IsLoopBack);
    };
    if (qEnvironmentVariableIsSet("TENSORGLASS_ISOLATED") &&
        std::ranges::none_of(QNetworkInterface::allInterfaces(), leadsOut))
        return {};
    return "vineyardd's RPC port binds every interface, and there is no network namespace to hold it: " +
           qEnvironmentVariable("TENSORGLASS_NOT_ISOLATED", "run this through tests/vineyard/isolated.sh")
               .toStdString();
}

int64_t loopbackBytes() {
    const std::string table = readFile("/proc/net/dev");
    return std::stoll(table.substr(table.find(" lo:") + 4));
}

bool eventually(const std::function<bool()>& holds) {
    for (const QDeadlineTimer deadline(patience); !holds(); QThread::msleep(10)) {
        if (deadline.hasExpired())
            return false;
    }
    return true;
}

void Daemon::start(const std::string& program, const std::vector<std::string>& arguments,
                   const std::function<bool()>& isReady) {
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardOutputFile(QString::fromStdString(m_scratch.path("log")));
    launch(m_process, program, arguments);
    if (!eventually([&] { return m_process.waitForFinished(0) || isReady(); }) ||
        m_process.state() != QProcess::Running)
        throw std::runtime_error(program + " did not come up:\n" + readFile(m_scratch.path("log")));
}

void Daemon::kill() {
    m_process.kill();
    m_process.waitForFinished(patience);
}

void Daemon::freeze() {
    signal(SIGSTOP);
    // A signal is not yet a stop: one of its threads could still answer.
    siginfo_t stopped{};
    waitid(P_PID, static_cast<id_t>(m_process.processId()), &stopped, WSTOPPED | WEXITED | WNOWAIT);
}

void Daemon::signal(int number) const {
    if (m_process.state() == QProcess::Running)
        ::kill(static_cast<pid_t>(m_process.processId()), number);
}

Etcd::Etcd() {
    const int port = newPort();
    m_endpoint = fmt::format("http://127.0.0.1:{}", port);
    const std::string peers = fmt::format("http://127.0.0.1:{}", newPort());
    start(
        QFile::exists("/usr/bin/etcd") ? "/usr/bin/etcd" : TENSORGLASS_ROOT "/build/etcd/usr/bin/etcd",
        {"--data-dir=" + scratch().path("data"), "--listen-client-urls=" + m_endpoint,
         "--advertise-client-urls=" + m_endpoint, "--listen-peer-urls=" + peers,
         "--initial-advertise-peer-urls=" + peers, "--initial-cluster=default=" + peers},
        [&] { return readFile(scratch().path("log")).find("serving insecure client") != std::string::npos; });
}

Vineyardd::Vineyardd(ServerOptions options)
    : m_options(std::move(options)), m_port(m_options.rpc ? newPort() : 0) {
    restart();
}

void Vineyardd::restart() {
    kill();
    std::vector<std::string> arguments{"-m",
                                       "vineyard",
                                       "--socket=" + socket(),
                                       "--size=" + m_options.size,
                                       m_options.rpc ? fmt::format("--rpc_socket_port={}", m_port)
                                                     : "--rpc=false",
                                       m_options.etcd ? "--meta=etcd" : "--meta=local"};
    if (m_options.etcd)
        arguments.push_back("--etcd_endpoint=" + m_options.etcd->endpoint());
    if (m_options.spills)
        arguments.push_back("--spill_path=" + scratch().path("spill"));
    start(interpreter, arguments, [&] { return listens(socket()) && (!m_options.rpc || listens(m_port)); });

    // Python keeps one client for each path, so each life of the server gets a path of its own.
    static int lives = 0;
    m_client = fmt::format("client{}", ++lives);
    QFile::link(QString::fromStdString(socket()), QString::fromStdString(scratch().path(m_client)));
    python(fmt::format("{} = connect({})", m_client, jsonString(scratch().path(m_client))));
}

std::string Vineyardd::run(const std::string& code) const {
    return python(fmt::format("c, path = {}, {}\n{}", m_client, jsonString(socket()), code));
}

int64_t Vineyardd::status(const std::string& figure) const {
    return std::stoll(run(fmt::format("print(c.status.{})", figure)));
}

} // namespace tg::test
