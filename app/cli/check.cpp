#include "core/analysis/scan/check.h"

#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/io/bytes/files_read.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg::cli {
namespace {

class Check final : public Command {
public:
    Description describe() const override {
        return {"check", "Decode every chunk, and name each damaged array (exit status 1 if there is one)",
                "  tensorglass-cli check model.hpt"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        arguments.flag("--json", m_json,
                       R"(Print {"checked", "damaged": [{"name", "error"}], "unchecked": [...]})");
    }

    ExitStatus run(Job& job) override {
        FilesRead files;
        const FilesRead::Recorder recorder(files, job);
        const SourcePtr source = m_source.open(job);
        const CheckReport report = checkSource(*source, job);
        files.requireSameBytes(job);
        const Coverage coverage{report.unchecked, source->passedOver()};
        if (m_json) {
            JsonMembers members{{"checked", std::to_string(report.arrays)},
                                {"damaged", asJson(report.damaged)},
                                {"unchecked", asJson(report.unchecked)}};
            std::ranges::copy(membersOf(coverage), std::back_inserter(members));
            printLine(jsonObject(members));
        } else {
            for (const auto& finding : report.damaged)
                printLine(printable(finding.error.message()));
            for (const auto& finding : report.unchecked)
                printLine("not checked: " + printable(finding.error.message()));
            printPassedOver(coverage);
            printLine(fmt::format("{}: {} found{}", formatCount(report.arrays, "array"),
                                  report.damaged.empty() ? "no faults"
                                                         : formatCount(std::ssize(report.damaged), "fault"),
                                  coverage.isWhole() ? "" : " in what was read"));
        }
        printWarnings(*source, job);
        for (const auto& [array, error] : report.unchecked) {
            // Damage elsewhere is an answer, unless the machine kept us from looking.
            if (error.kind() != ErrorKind::Unsupported && error.kind() != ErrorKind::OverLimit)
                throw error;
        }
        if (!report.damaged.empty())
            return ExitStatus::Found;
        if (!coverage.isWhole())
            fail(ErrorKind::Unsupported, "not everything was read: {}", describeUnread(coverage.unread));
        return ExitStatus::Success;
    }

private:
    SourceArguments m_source;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> checkCommand() {
    return std::make_unique<Check>();
}

} // namespace tg::cli
