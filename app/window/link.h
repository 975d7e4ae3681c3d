#pragma once

#include "app/window/picks.h"
#include "core/os/file.h"
#include "core/text/json.h"

#include <QSocketNotifier>

namespace tg::ui {

/// Does what another process asks of the window: Python, or a later launch. Each message is a JSON object,
/// and may bring a descriptor. app/python/tensorglass/_window.py is the other side.
///
/// It takes the next message only when it is done with the last. Until then the sender can take a frame back,
/// and put a newer one in its place.
class Link : public QObject {
public:
    /// It deletes itself once the other side has gone. Without `replies`, it answers on `requests`.
    Link(MainWindow& window, Picks& picks, os::Descriptor requests, os::Descriptor replies, QObject* owner);

private:
    void listenTo(os::Descriptor requests);
    void takeMessage();
    void act(const Json& request, os::Descriptor attachment);
    void show(const Json& request, os::Descriptor memory);
    void open(const Json& request);
    void sendSelection(const Json& request);
    void sendScreenshot(const Json& request);
    void close(const Json& request);

    /// Throws Usage unless it is open.
    const OpenSource& sourceOf(const Json& request) const;
    /// Several times running, since laying out can start another read. It gives up waiting after `longest`.
    void once(std::function<bool()> holds, std::function<void()> next, int longest = -1);
    /// Ends the work on a request, with an answer if it has an id.
    void finish(const Json& request, const Result<JsonMembers>& answer, std::string_view payload = {});
    void send(const JsonMembers& members, std::string_view payload = {}) const;

    MainWindow& m_window;
    Picks& m_picks;
    os::Descriptor m_requests;
    os::Descriptor m_replies;
    std::unique_ptr<QSocketNotifier> m_notifier;
    QTimer m_poll;
    LatestJob m_work;
    /// By source: the flags that it was last given, and what was wrong with them.
    std::map<Location, QStringList> m_flags;
    std::map<Location, Error> m_faults;
};

/// Makes a Link for each process that connects to the window's socket.
void acceptLinks(int listener, MainWindow& window, Picks& picks, QObject* owner);

} // namespace tg::ui
