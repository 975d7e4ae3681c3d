#pragma once

#include "core/work/job.h"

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
