#include "core/analysis/timeline/timeline.h"

#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/analysis/timeline/timeline_report.h"
#include "core/io/bytes/files_read.h"
#include "core/text/text.h"

#include <algorithm>
#include <numeric>

namespace tg::cli {
namespace {

std::string shortFigure(double value) {
    return std::isnan(value) ? "-" : fmt::format("{:.6g}", value);
}

std::string indexOrNull(const TimelineCell& cell) {
    return cell.firstBad ? formatIndex(*cell.firstBad) : "null";
}

std::string timelineRowAsJson(const TimelineRow& row) {
    JsonMembers members{{"name", jsonString(row.name)}};
    if (!row.parameter.empty())
        members.emplace_back("parameter", jsonString(row.parameter));
    const auto add = [&](const char* key, const std::function<std::string(const TimelineCell&)>& textOf) {
        std::vector<std::string> items(row.cells.size());
        std::ranges::transform(row.cells, items.begin(), textOf);
        members.emplace_back(key, jsonArray(items));
    };
    using Cell = const TimelineCell&;
    add("norm", [](Cell cell) { return jsonNumber(cell.norm); });
    add("change", [](Cell cell) { return jsonNumber(cell.change); });
    add("relative_change", [](Cell cell) { return jsonNumber(cell.relativeChange); });
    add("nan", [](Cell cell) { return cell.wasRead() ? std::to_string(cell.nan) : "null"; });
    add("inf", [](Cell cell) { return cell.wasRead() ? std::to_string(cell.inf) : "null"; });
    add("first_bad", indexOrNull);
    add("gap", [](Cell cell) { return cell.reason ? jsonString(cell.reason->message()) : "null"; });
    return jsonObject(members);
}

std::string onsetAsJson(const TimelineTable& table, const Onset& onset) {
    std::vector<std::string> arrays;
    for (const size_t row : onset.rows) {
        const TimelineCell& cell = table.at(row, onset.step);
        arrays.push_back(jsonObject({{"name", jsonString(table.rows[row]->name)},
                                     {"index", indexOrNull(cell)},
                                     {"nan", std::to_string(cell.nan)},
                                     {"inf", std::to_string(cell.inf)},
                                     {"count", std::to_string(cell.count)}}));
    }
    return jsonObject({{"step", std::to_string(table.steps[onset.step].number)},
                       {"file", jsonString(table.steps[onset.step].file)},
                       {"position", std::to_string(onset.step)},
                       {"arrays", jsonArray(arrays)}});
}

void printTimelineJson(const TimelineTable& table, const TimelineReport& report) {
    std::vector<std::string> steps;
    for (const auto& [file, number] : table.steps)
        steps.push_back(jsonObject({{"step", std::to_string(number)}, {"file", jsonString(file)}}));
    JsonPrinter json;
    json.open('{');
    json.members(
        {{"onset", report.onset ? onsetAsJson(table, *report.onset) : "null"}, {"steps", jsonArray(steps)}});
    json.key("arrays");
    json.open('[');
    for (const auto& row : table.rows)
        json.value(timelineRowAsJson(*row));
    json.close(']');
    json.members(membersOf(report.coverage));
    json.close('}');
    json.finish();
}

void printEveryStep(const TimelineTable& table) {
    std::vector<std::vector<std::string>> lines{{"name", "step", "norm", "change", "relative", "nan", "inf"}};
    for (const auto& row : table.rows) {
        for (size_t step = 0; const TimelineCell& cell : row->cells) {
            lines.push_back({row->name, std::to_string(table.steps[step++].number), shortFigure(cell.norm),
                             shortFigure(cell.change), shortFigure(cell.relativeChange),
                             cell.wasRead() ? std::to_string(cell.nan) : "-",
                             cell.wasRead() ? std::to_string(cell.inf) : "-"});
            if (cell.reason)
                lines.back().push_back("gap: " + cell.reason->message());
            else if (cell.firstBad && !cell.firstBad->empty())
                lines.back().push_back("first at " + formatIndex(*cell.firstBad));
        }
    }
    printTable(lines);
}

void printEveryTensor(const TimelineTable& table) {
    std::vector<std::vector<std::string>> lines{
        {"name", "first norm", "last norm", "largest change", "at step", "gaps", "bad from"}};
    for (const auto& row : table.rows) {
        const std::vector<TimelineCell>& cells = row->cells;
        const auto numberOf = [&](auto cell) {
            return cell != cells.end() ? std::to_string(table.steps[cell - cells.begin()].number) : "-";
        };
        const auto isMeasured = [](const TimelineCell& cell) { return !cell.reason; };
        const auto first = std::ranges::find_if(cells, isMeasured);
        const auto last = std::find_if(cells.rbegin(), cells.rend(), isMeasured);
        const auto largest = std::ranges::max_element(
            cells, {}, [](const TimelineCell& cell) { return std::isnan(cell.change) ? -1 : cell.change; });
        const bool hasMoved = largest != cells.end() && largest->change > 0;
        lines.push_back({row->title(), shortFigure(first != cells.end() ? first->norm : NAN),
                         shortFigure(last != cells.rend() ? last->norm : NAN),
                         shortFigure(largest != cells.end() ? largest->change : NAN),
                         numberOf(hasMoved ? largest : cells.end()),
                         std::to_string(std::ssize(cells) - std::ranges::count_if(cells, isMeasured)),
                         numberOf(std::ranges::find_if(cells, &TimelineCell::bad))});
    }
    printTable(lines);
}

class TimelineCommand final : public Command {
public:
    Description describe() const override {
        return {"timeline",
                "Follow each tensor through a folder of checkpoints, and say where NaN or Inf began (exit "
                "status 1 if there is any)",
                "  tensorglass-cli timeline run\n"
                "  tensorglass-cli timeline run model/fc1.weight          (a line for each step)\n"
                "  tensorglass-cli timeline ssh://gpu-box/data/run -o timeline.csv"};
    }

    void declare(Arguments& arguments) override {
        arguments.required("FOLDER", "", m_source.location, "A folder of like files, one for each step");
        arguments.repeated("ARRAY", "", m_names, "Arrays or groups to follow (default: all)");
        m_source.declareInterpretation(arguments);
        arguments.flag("--json", m_json,
                       R"(Print {"onset", "steps", "arrays": [{"name", "norm", "change", "nan", ...}]})");
        arguments.optional("-o,--output", "OUT.csv", m_output, "Write a line for each tensor and step");
    }

    ExitStatus run(Job& job) override {
        if (m_output && !m_output->ends_with(".csv"))
            fail(ErrorKind::Usage, "the timeline is written as CSV, so the name after -o must end in .csv");
        FilesRead files;
        const FilesRead::Recorder recorder(files, job);
        m_source.isStacked = true;
        const SourcePtr source = m_source.open(job);
        Timeline timeline(*source, m_names, job);
        timeline.run(job);
        files.requireSameBytes(job);

        const TimelineTable table = timeline.table();
        std::vector<size_t> rows(table.rows.size());
        std::iota(rows.begin(), rows.end(), 0);
        const TimelineReport report = reportOn(table, rows);
        if (m_output)
            writeTimelineCsv(table, rows, *m_output, job);
        if (m_json)
            printTimelineJson(table, report);
        else
            printPlain(table, report);
        printWarnings(*source, job);
        return conclude(report.coverage, report.onset ? Verdict::Found : Verdict::AllClear);
    }

private:
    void printPlain(const TimelineTable& table, const TimelineReport& report) const {
        if (!m_output)
            m_names.empty() ? printEveryTensor(table) : printEveryStep(table);
        printPassedOver(report.coverage);
        printLine(report.headline + '.');
        for (const std::string& note : report.notes)
            printLine(note);
    }

    SourceArguments m_source;
    std::vector<std::string> m_names;
    std::optional<std::string> m_output;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> timelineCommand() {
    return std::make_unique<TimelineCommand>();
}

} // namespace tg::cli
