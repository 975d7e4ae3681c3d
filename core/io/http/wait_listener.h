#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace tg::http {

/// While it lives, it is told when a server has asked us to wait for so long that a user would wonder.
class WaitListener {
public:
    /// `tell` gets a sentence, on the thread that is about to wait.
    explicit WaitListener(std::function<void(const std::string&)> tell);
    ~WaitListener();
    WaitListener(const WaitListener&) = delete;
    WaitListener& operator=(const WaitListener&) = delete;

    /// Several threads that wait for the same moment make one announcement.
    static void announce(const std::string& reason, std::chrono::milliseconds length);

private:
    std::function<void(const std::string&)> m_tell;
    std::chrono::steady_clock::time_point m_toldUntil;
};

} // namespace tg::http
