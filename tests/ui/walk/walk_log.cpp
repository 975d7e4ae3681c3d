#include "tests/ui/walk/walk_log.h"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <unistd.h>

// Null unless a sanitizer is linked, which ends the process without a signal.
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*)());

namespace tg::test {
namespace {

constexpr std::array fatalSignals{SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
std::array<struct sigaction, NSIG> earlierActions;
std::atomic<WalkLog*> current;

void printCurrent() {
    if (const WalkLog* log = current.exchange(nullptr))
        log->print();
}

/// The signal comes again once this returns.
void onFatalSignal(int number) {
    printCurrent();
    sigaction(number, &earlierActions[number], nullptr);
}

void onMessage(QtMsgType, const QMessageLogContext&, const QString& text) {
    // The offscreen platform tells of what it lacks.
    const bool isQts = text.startsWith("This plugin does not support");
    if (WalkLog* log = current; log && !isQts)
        log->fault("Qt says: " + text);
}

} // namespace

WalkLog::WalkLog(uint64_t seed)
    : m_text(fmt::format("The steps of TENSORGLASS_WALK_SEED={}:\n", seed)),
      m_earlierHandler(qInstallMessageHandler(onMessage)),
      m_watchdog([this](const std::stop_token& stop) { watch(stop); }) {
    current = this;
    struct sigaction action {};
    action.sa_handler = onFatalSignal;
    for (const int number : fatalSignals)
        sigaction(number, &action, &earlierActions[number]);
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(printCurrent);
}

WalkLog::~WalkLog() {
    current = nullptr;
    for (const int number : fatalSignals)
        sigaction(number, &earlierActions[number], nullptr);
    qInstallMessageHandler(m_earlierHandler);
}

void WalkLog::step(const QString& text) {
    const std::scoped_lock lock(m_mutex);
    m_text += fmt::format("{:5} {}\n", ++m_steps, text.toStdString());
}

void WalkLog::fault(const QString& text) {
    const std::scoped_lock lock(m_mutex);
    m_text += fmt::format("FAULT {}\n", text.toStdString());
    m_faults << text;
}

QStringList WalkLog::faults() const {
    const std::scoped_lock lock(m_mutex);
    return m_faults;
}

void WalkLog::print() const {
    // With no lock and no buffer, as a signal may have come in the midst of either.
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, m_text.data(), m_text.size());
}

void WalkLog::watch(const std::stop_token& stop) {
    std::condition_variable_any never;
    std::unique_lock lock(m_mutex);
    for (int seen = -1; std::exchange(seen, m_steps) != m_steps;) {
        never.wait_for(lock, stop, std::chrono::minutes(1), [] { return false; });
        if (stop.stop_requested())
            return;
    }
    m_text += "FAULT The last step hangs\n";
    std::abort();
}

} // namespace tg::test
