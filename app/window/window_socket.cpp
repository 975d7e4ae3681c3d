#include "app/window/window_socket.h"

#include "core/io/bytes/temporary_file.h"
#include "core/os/local_socket.h"
#include "core/os/socket.h"
#include "core/text/json_text.h"

#include <QCryptographicHash>
#include <QSysInfo>

#include <thread>

namespace tg::ui {
namespace {

using namespace std::chrono_literals;

/// Raise it with any change to the messages of a Link.
constexpr int messagesVersion = 1;

os::Descriptor folderOfSockets() {
    const std::string runtime = qgetenv("XDG_RUNTIME_DIR").toStdString();
    os::Descriptor folder =
        runtime.empty() ? os::Descriptor() : os::openPrivateFolder(runtime + "/tensorglass");
    return folder ? std::move(folder)
                  : os::openPrivateFolder(temporaryFolder() + "/tensorglass-" + os::userNumber());
}

std::string nameOfSocket() {
    QByteArray place = QSysInfo::machineHostName().toUtf8();
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        place += '\n' + qgetenv(variable);
    return fmt::format(
        "window-{}-{}-{}", TENSORGLASS_VERSION, messagesVersion,
        QCryptographicHash::hash(place, QCryptographicHash::Sha256).first(8).toHex().toStdString());
}

std::string wordsAsJson(const QStringList& words) {
    std::vector<std::string> items;
    for (const QString& word : words)
        items.push_back(jsonString(word.toStdString()));
    return jsonArray(items);
}

} // namespace

WindowSocket::WindowSocket() : m_folder(folderOfSockets()), m_name(nameOfSocket()) {}

WindowSocket::~WindowSocket() {
    if (m_listener)
        os::removeFrom(m_folder.number(), m_name);
}

bool WindowSocket::claim() {
    // The lock goes with its process, so whoever gets it knows that a socket which is there is stale.
    if (!m_lock && (m_lock = os::lockFileIn(m_folder.number(), m_name + ".lock")))
        m_listener = os::listenIn(m_folder.number(), m_name);
    return static_cast<bool>(m_lock);
}

os::Descriptor WindowSocket::connectOrClaim() {
    // A window that has the lock may be about to listen, or to quit.
    for (int attempts = 0; m_folder && attempts < 100 && !claim(); ++attempts) {
        if (os::Descriptor socket = os::connectIn(m_folder.number(), m_name))
            return socket;
        std::this_thread::sleep_for(10ms);
    }
    return os::Descriptor();
}

bool WindowSocket::handOver(const os::Descriptor& requests, const os::Descriptor& replies) {
    const os::Descriptor socket = connectOrClaim();
    return socket &&
           os::send(socket.number(), R"({"do": "reply here"})", os::Blocking::No, replies.number()) > 0 &&
           os::send(socket.number(), R"({"do": "listen here"})", os::Blocking::No, requests.number()) > 0;
}

bool WindowSocket::open(const QStringList& locations, const QStringList& flags) {
    const os::Descriptor socket = connectOrClaim();
    std::array<std::byte, 256> message{};
    const auto hears = [&](std::chrono::milliseconds within) {
        return os::becomesReady(socket.number(), os::Direction::Receiving, within) &&
               os::receive(socket.number(), message, os::Blocking::No) > 0;
    };
    const auto says = [&](const JsonMembers& members) {
        return os::send(socket.number(), jsonObject(members), os::Blocking::No) > 0;
    };
    // A window that is stopped gets nothing to open when it wakes.
    if (!socket || !says({{"do", jsonString("greet")}}) || !hears(3s) ||
        !says({{"do", jsonString("open")},
               {"locations", wordsAsJson(locations)},
               {"flags", wordsAsJson(flags)},
               {"id", "1"}}))
        return false;
    hears(3s);
    return true;
}

} // namespace tg::ui
