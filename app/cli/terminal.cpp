#include "app/cli/terminal.h"

#include "core/base/error.h"
#include "core/base/limits.h"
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

constexpr size_t pieceBytes = 64 * KiB;

void writeOut(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        fail(ErrorKind::Io, "cannot write to standard output: {}", systemReason(errno));
}

/// Cuts `text` between characters. Escaping all of a long text at once would take several times its size.
template <typename Visitor> void forEachPiece(std::string_view text, const Visitor& visit) {
    while (!text.empty()) {
        size_t length = std::min(pieceBytes, text.size());
        while (length < std::min(pieceBytes + 3, text.size()) && (text[length] & 0xc0) == 0x80)
            ++length;
        visit(text.substr(0, length));
        text.remove_prefix(length);
    }
}

} // namespace

Printer::Printer() : m_lock(screenMutex) {
    eraseProgress();
}

void Printer::add(std::string_view text) {
    if (m_pending.size() + text.size() <= pieceBytes) {
        m_pending += text;
        return;
    }
    writeOut(m_pending);
    m_pending.clear();
    writeOut(text);
}

void Printer::finish() {
    writeOut(std::exchange(m_pending, {}) + '\n');
}

void JsonPrinter::separate() {
    if (std::exchange(m_followsValue, false))
        m_printer.add(", ");
}

void JsonPrinter::open(char bracket) {
    separate();
    m_printer.add({&bracket, 1});
}

void JsonPrinter::close(char bracket) {
    m_printer.add({&bracket, 1});
    m_followsValue = true;
}

void JsonPrinter::key(std::string_view name) {
    string(name);
    m_printer.add(": ");
    m_followsValue = false;
}

void JsonPrinter::string(std::string_view text) {
    open('"');
    forEachPiece(text, [&](std::string_view piece) {
        if (needsNoEscapes(piece))
            return m_printer.add(piece);
        const std::string quoted = jsonString(piece);
        m_printer.add(std::string_view(quoted).substr(1, quoted.size() - 2));
    });
    close('"');
}

void JsonPrinter::value(std::string_view json) {
    separate();
    m_printer.add(json);
    m_followsValue = true;
}

void JsonPrinter::members(const JsonMembers& members) {
    for (const JsonMember& member : members) {
        key(member.key);
        m_printer.add(member.value);
        m_followsValue = true;
    }
}

void printLine(std::string_view line) {
    Printer printer;
    printer.add(line);
    printer.finish();
}

void printDiagnostic(std::string_view sentence) {
    const std::scoped_lock lock(screenMutex);
    eraseProgress();
    std::fputs(fmt::format("tensorglass-cli: {}\n", printable(sentence)).c_str(), stderr);
}

void printTable(const std::vector<std::vector<std::string>>& rows) {
    printTable([&](const RowVisitor& visit) { std::ranges::for_each(rows, visit); });
}

void printTable(const std::function<void(const RowVisitor&)>& forEachRow) {
    std::vector<size_t> widths;
    forEachRow([&](const std::vector<std::string>& row) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t column = 0; column < row.size(); ++column) {
            size_t width = 0;
            forEachPiece(row[column],
                         [&](std::string_view piece) { width += characterCount(printable(piece)); });
            widths[column] = std::max(widths[column], width);
        }
    });
    if (widths.empty())
        return;
    Printer printer;
    bool isFirst = true;
    forEachRow([&](const std::vector<std::string>& row) {
        printer.add(std::exchange(isFirst, false) ? "" : "\n");
        for (size_t column = 0; column < row.size(); ++column) {
            size_t padding = widths[column] + 2;
            forEachPiece(row[column], [&](std::string_view piece) {
                const std::string shown = printable(piece);
                printer.add(shown);
                padding -= characterCount(shown);
            });
            static const std::string spaces(256, ' ');
            for (; column + 1 < row.size() && padding > 0; padding -= std::min(padding, spaces.size()))
                printer.add(std::string_view(spaces).substr(0, padding));
        }
    });
    printer.finish();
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
