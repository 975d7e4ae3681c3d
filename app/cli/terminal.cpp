#include "app/cli/terminal.h"

#include "core/base/error.h"
#include "core/io/bytes/file_source.h"
#include "core/os/this_process.h"
#include "core/text/text.h"

#include <algorithm>
#include <csignal>

namespace tg::cli {
namespace {

std::atomic<Job*> interruptible{nullptr};
std::mutex screenMutex;
bool progressIsShown = false;

void interrupt(int signal) {
    std::signal(signal, SIG_DFL);
    if (Job* job = interruptible)
        job->cancel();
}

/// The caller holds screenMutex.
void eraseProgress() {
    if (std::exchange(progressIsShown, false))
        std::fputs("\r\x1b[K", stderr);
}

void reportProgress(const std::stop_token& stop, const Job& job) {
    constexpr int barWidth = 30;
    std::condition_variable_any never;
    std::unique_lock lock(screenMutex);
    while (
        !never.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) {
        if (const double progress = job.progress(); progress >= 0) {
            const std::string bar(static_cast<size_t>(progress * barWidth), '#');
            std::fputs(fmt::format("\r[{:<{}}] {:3.0f} %", bar, barWidth, progress * 100).c_str(), stderr);
            progressIsShown = true;
        }
    }
    eraseProgress();
}

} // namespace

void printLine(std::string_view line) {
    const std::scoped_lock lock(screenMutex);
    eraseProgress();
    if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size() || std::fputc('\n', stdout) == EOF ||
        std::fflush(stdout) != 0)
        fail(ErrorKind::Io, "cannot write to standard output: {}", systemReason(errno));
}

void printDiagnostic(std::string_view sentence) {
    const std::scoped_lock lock(screenMutex);
    eraseProgress();
    std::fputs(fmt::format("tensorglass-cli: {}\n", printable(sentence)).c_str(), stderr);
}

void printTable(const std::vector<std::vector<std::string>>& rows) {
    std::vector<size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], characterCount(printable(row[column])));
    }
    std::string text;
    for (const auto& row : rows) {
        text += text.empty() ? "" : "\n";
        for (size_t column = 0; column < row.size(); ++column) {
            const std::string cell = printable(row[column]);
            text += cell;
            if (column + 1 < row.size())
                text.append(widths[column] - characterCount(cell) + 2, ' ');
        }
    }
    if (!rows.empty())
        printLine(text);
}

JobMonitor::JobMonitor(Job& job) {
    interruptible = &job;
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
        if (std::signal(signal, interrupt) == SIG_IGN) // As under nohup.
            std::signal(signal, SIG_IGN);
    }
    if (os::isStandardErrorATerminal()) // The job matters more than its progress, if no thread can start.
        capture([&] { m_reporter = std::jthread(reportProgress, std::cref(job)); });
}

JobMonitor::~JobMonitor() {
    interruptible = nullptr;
}

} // namespace tg::cli
