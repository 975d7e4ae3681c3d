#include "core/io/http/wait_listener.h"

#include <QTime>
#include <fmt/core.h>

#include <mutex>
#include <vector>

namespace tg::http {
namespace {

std::mutex listenersMutex;
constinit std::vector<WaitListener*> listeners;

} // namespace

WaitListener::WaitListener(std::function<void(const std::string&)> tell) : m_tell(std::move(tell)) {
    const std::scoped_lock lock(listenersMutex);
    listeners.push_back(this);
}

WaitListener::~WaitListener() {
    const std::scoped_lock lock(listenersMutex);
    std::erase(listeners, this);
}

void WaitListener::announce(const std::string& reason, std::chrono::milliseconds length) {
    constexpr std::chrono::seconds noticeable(2);
    if (length < noticeable)
        return;
    const auto end = std::chrono::steady_clock::now() + length;
    const QTime clock = QTime::currentTime().addMSecs(static_cast<int>(length.count()));
    const std::string sentence = fmt::format("{}; waiting {} s as it asks, until {}", reason,
                                             length.count() / 1000, clock.toString().toStdString());
    const std::scoped_lock lock(listenersMutex);
    for (WaitListener* listener : listeners) {
        if (end < listener->m_toldUntil + noticeable)
            continue;
        listener->m_toldUntil = end;
        listener->m_tell(sentence);
    }
}

} // namespace tg::http
