#pragma once

#include "core/os/file.h"

#include <QStringList>

namespace tg::ui {

/// Where the running window is found. Each user, display and version has its own, so a window only ever hears
/// from programs that speak as it does.
class WindowSocket {
public:
    WindowSocket();
    ~WindowSocket();
    WindowSocket(const WindowSocket&) = delete;
    WindowSocket& operator=(const WindowSocket&) = delete;

    /// Makes this process the window that others join, unless there is one.
    bool claim();
    /// Negative unless `claim` has succeeded.
    int listener() const { return m_listener.number(); }

    /// These give false if there is no window to take it. This process may then have become that.
    bool handOver(const os::Descriptor& requests, const os::Descriptor& replies);
    /// It waits until the window has the sources open.
    bool open(const QStringList& locations, const QStringList& flags);

private:
    os::Descriptor connectOrClaim();

    os::Descriptor m_folder;
    std::string m_name;
    os::Descriptor m_lock;
    os::Descriptor m_listener;
};

} // namespace tg::ui
