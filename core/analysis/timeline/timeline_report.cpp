#include "core/analysis/timeline/timeline_report.h"

#include "core/io/output/output_file.h"
#include "core/io/output/protected_files.h"
#include "core/text/csv_text.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

using CellState = TimelineCell::State;

struct BadRow {
    size_t step;
    size_t row;
};

/// The first step with a NaN, or with more than so many infinities.
std::optional<size_t> firstStepBeyond(const TimelineRow& row, int64_t infinities) {
    const auto bad = std::ranges::find_if(
        row.cells, [&](const TimelineCell& cell) { return cell.nan > 0 || cell.inf > infinities; });
    return bad != row.cells.end() ? std::optional<size_t>(bad - row.cells.begin()) : std::nullopt;
}

/// None for a tensor that joins the run late, so that it is news if that is infinite at once.
int64_t infinitiesAtStart(const TimelineRow& row) {
    const auto first = std::ranges::find_if(
        row.cells, [](const TimelineCell& cell) { return cell.state != CellState::Unreadable; });
    return first != row.cells.end() ? first->inf : 0;
}

std::vector<size_t> likeliestFirst(const TimelineTable& table, std::vector<BadRow>& bad) {
    std::ranges::stable_sort(bad, {}, [&](const BadRow& one) {
        const TimelineCell& cell = table.at(one.row, one.step);
        return std::tuple(one.step, table.rows[one.row]->isLog, cell.bad() == cell.count, cell.bad());
    });
    std::vector<size_t> rows(bad.size());
    std::ranges::transform(bad, rows.begin(), &BadRow::row);
    return rows;
}

void addUnread(Coverage& coverage, const TimelineTable& table, const TimelineRow& row, size_t step) {
    const Error& reason = *row.cells[step].reason;
    const std::string file = printable(table.steps[step].file);
    // A step that does not open is told of once, and not for each tensor.
    const auto isTold = [&](const Unread& one) {
        return one.error.cause() == reason.cause() && std::ranges::count(one.error.places(), file) > 0;
    };
    if (std::ranges::none_of(table.outside.unread, isTold))
        coverage.unread.push_back(
            {row.name, std::ranges::count(reason.places(), file) > 0 ? reason : reason.within(file)});
}

void describeOnset(TimelineReport& report, const TimelineTable& table, std::span<const size_t> rows) {
    const auto& [step, origins] = *report.onset;
    const TimelineCell& cell = table.at(origins.front(), step);
    const bool isNan = cell.nan > 0;
    const auto anyBefore = [&, end = static_cast<ptrdiff_t>(step)](const auto& test) {
        return std::ranges::any_of(rows, [&](size_t row) {
            return std::any_of(table.rows[row]->cells.begin(), table.rows[row]->cells.begin() + end, test);
        });
    };
    const bool followsInf = !isNan && anyBefore([](const TimelineCell& one) { return one.inf > 0; });
    const bool isSoFar = std::ranges::any_of(rows, [&, end = step + 1](size_t row) {
        return std::ranges::count(std::span(table.rows[row]->cells).first(end), CellState::Pending,
                                  &TimelineCell::state) > 0;
    });
    report.headline =
        fmt::format("First {}{}{} at {}, in {}{}", followsInf ? "new " : "", isNan ? "NaN" : "Inf",
                    isSoFar ? " so far" : "", describeStep(table.steps[step]),
                    printable(table.rows[origins.front()]->name),
                    cell.firstBad && !cell.firstBad->empty() ? formatIndex(*cell.firstBad) : "");
    // A few values that were spared, as those of a dead unit are, say nothing of where it began.
    if (origins.size() > 1 && 2 * cell.bad() > cell.count)
        report.notes.push_back(fmt::format("{} went bad at that step, too far to tell which was first.",
                                           formatCount(std::ssize(origins), "tensor")));
    else if (origins.size() > 1)
        report.notes.push_back(fmt::format("{} went bad at that step. This is the likeliest origin, with {}.",
                                           formatCount(std::ssize(origins), "tensor"),
                                           describeBadValues(cell)));
    if (const int64_t later = std::ssize(report.badRows) - std::ssize(origins); later > 0)
        report.notes.push_back(fmt::format("{} more went bad later.", formatCount(later)));
    if (step == 0)
        report.notes.emplace_back("That is the first step here, so it may have begun earlier.");
    else if (anyBefore([](const TimelineCell& one) { return one.state == CellState::Unreadable; }))
        report.notes.emplace_back("Not every step before it could be read, so it may have begun earlier.");
}

std::string figureAsCsv(double value) {
    return std::isnan(value) ? "" : formatFloat(value);
}

} // namespace

TimelineReport reportOn(const TimelineTable& table, std::span<const size_t> rows) {
    TimelineReport report{.coverage = table.outside};
    std::vector<BadRow> bad;
    std::vector<BadRow> infinite;
    bool isAnyRead = false;
    for (const size_t number : rows) {
        const TimelineRow& row = *table.rows[number];
        if (const std::optional<size_t> step = firstStepBeyond(row, infinitiesAtStart(row)))
            bad.push_back({*step, number});
        else if (const std::optional<size_t> first = firstStepBeyond(row, 0))
            infinite.push_back({*first, number});
        for (size_t step = 0; step < row.cells.size(); ++step) {
            isAnyRead = isAnyRead || row.cells[step].wasRead();
            report.pending += row.cells[step].state == CellState::Pending ? 1 : 0;
            if (row.cells[step].state == CellState::Unreadable)
                addUnread(report.coverage, table, row, step);
        }
    }
    if (bad.empty())
        std::swap(bad, infinite);
    report.badRows = likeliestFirst(table, bad);
    report.infiniteRows = likeliestFirst(table, infinite);
    if (!bad.empty()) {
        const size_t step = bad.front().step;
        const auto end = report.badRows.begin() + std::ranges::count(bad, step, &BadRow::step);
        report.onset = Onset{step, std::vector(report.badRows.begin(), end)};
        describeOnset(report, table, rows);
    } else {
        const std::string size = fmt::format("{} over {}", formatCount(std::ssize(rows), "tensor"),
                                             formatCount(std::ssize(table.steps), "step"));
        if (!isAnyRead)
            report.headline = size;
        else if (report.pending > 0 || !report.coverage.isWhole())
            report.headline = "No NaN or Inf in what was read of " + size;
        else
            report.headline = "No NaN or Inf in " + size;
    }
    if (const int64_t count = std::ssize(report.infiniteRows); count > 0)
        report.notes.push_back(fmt::format("Inf has been in {}{} from the start.",
                                           printable(table.rows[report.infiniteRows.front()]->name),
                                           count > 1 ? " and " + formatCount(count - 1) + " more" : ""));
    return report;
}

std::string describeStep(const TimelineTable::Column& step) {
    return fmt::format("step {} ({})", step.number, printable(step.file));
}

std::string describeBadValues(const TimelineCell& cell) {
    return fmt::format("{}{}{} of {}", cell.nan > 0 ? formatCount(cell.nan) + " NaN" : "",
                       cell.nan > 0 && cell.inf > 0 ? " and " : "",
                       cell.inf > 0 ? formatCount(cell.inf) + " Inf" : "", formatCount(cell.count, "value"));
}

std::string describeCell(const TimelineCell& cell) {
    std::string text = cell.state == CellState::Pending ? "not read yet" : "";
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : " · ") + part; };
    const auto brief = [](double figure) {
        return formatFloat(QByteArray::number(figure, 'g', 6).toDouble());
    };
    if (cell.reason)
        add((cell.state == CellState::Unreadable ? "not read: " : "gap: ") + cell.reason->message());
    if (cell.bad() > 0)
        add(describeBadValues(cell) +
            (cell.firstBad && !cell.firstBad->empty() ? ", first at " + formatIndex(*cell.firstBad) : ""));
    if (!std::isnan(cell.norm))
        add((cell.bad() > 0 ? "norm of the rest " : "norm ") + brief(cell.norm));
    if (!std::isnan(cell.change))
        add("change " + brief(cell.change));
    if (!std::isnan(cell.relativeChange))
        add("relative " + brief(cell.relativeChange));
    return text.empty() ? "every value is missing" : text;
}

void writeTimelineCsv(const TimelineTable& table, std::span<const size_t> rows, const std::string& path,
                      Job& job, const std::function<void()>& beforeCommit) {
    OutputFile out(path);
    requireUnprotected(path, job);
    out.write("name,step,file,norm,change,relative_change,nan,inf,first_bad,gap\n");
    for (const size_t row : rows) {
        job.checkCancelled();
        const std::string name = csvCell(table.rows[row]->name);
        std::string lines;
        for (size_t step = 0; const TimelineCell& cell : table.rows[row]->cells) {
            const auto& [file, number] = table.steps[step++];
            const std::string gap = cell.state == CellState::Pending ? "not read yet" : "";
            lines += fmt::format("{},{},{},{},{},{},{},{},{}\n", name, number, csvCell(file),
                                 figureAsCsv(cell.norm), figureAsCsv(cell.change),
                                 figureAsCsv(cell.relativeChange),
                                 cell.wasRead() ? fmt::format("{},{}", cell.nan, cell.inf) : ",",
                                 cell.firstBad ? csvCell(formatIndex(*cell.firstBad)) : "",
                                 cell.reason ? csvCell(cell.reason->message()) : gap);
        }
        out.write(lines);
    }
    for (const Unread& problem : table.outside.unread)
        out.write(",,,,,,,,," + csvCell(problem.error.message()) + '\n');
    if (beforeCommit)
        beforeCommit();
    job.checkCancelled();
    out.commit();
}

} // namespace tg
