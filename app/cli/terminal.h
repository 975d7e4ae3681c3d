#pragma once

#include "core/text/json_text.h"
#include "core/work/job.h"

#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace tg::cli {

/// To standard output. Throws if that cannot be written.
void printLine(std::string_view line);
/// One line to standard error, after the program's name.
void printDiagnostic(std::string_view sentence);
/// Aligns the cells in columns, and makes them printable.
void printTable(const std::vector<std::vector<std::string>>& rows);
using RowVisitor = std::function<void(const std::vector<std::string>&)>;
/// The same for rows that would fill the memory. It asks for all of them twice.
void printTable(const std::function<void(const RowVisitor&)>& forEachRow);

/// Writes to standard output in pieces, so that a long answer is never in memory whole. Nothing else may
/// print while it lives.
class Printer {
public:
    Printer();
    void add(std::string_view text);
    /// Ends the last line. Throws if standard output cannot be written.
    void finish();

private:
    std::unique_lock<std::mutex> m_lock;
    std::string m_pending;
};

/// Prints one line of JSON in the same way, and puts in the commas.
class JsonPrinter {
public:
    void open(char bracket);
    void close(char bracket);
    void key(std::string_view name);
    void string(std::string_view text);
    /// It is JSON already.
    void value(std::string_view json);
    void members(const JsonMembers& members);
    void finish() { m_printer.finish(); }

private:
    void separate();

    Printer m_printer;
    bool m_followsValue = false;
};

/// While it lives, shows the job's progress if standard error is a terminal, and turns Ctrl+C
/// into cancellation, so that temporary files are removed. A second Ctrl+C ends the process.
class JobMonitor {
public:
    explicit JobMonitor(Job& job);
    ~JobMonitor();
    JobMonitor(const JobMonitor&) = delete;
    JobMonitor& operator=(const JobMonitor&) = delete;

private:
    std::jthread m_reporter;
};

} // namespace tg::cli
